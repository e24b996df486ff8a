import { ConfinedReader, isInside } from './confined-reader';
import { findUpward } from './find-upward';

export interface Bounds {
  /** The editor's folder that holds the project. */
  readonly workspaceDir?: string | undefined;
  /** Then nothing outside the workspace is read: neither profiles.yml nor the rest of the repository. */
  readonly isUntrusted?: boolean | undefined;
}

/** Reads within the project's folder, the editor's, or the enclosing git repository, whichever is widest. */
export function projectReader(projectDir: string, { workspaceDir, isUntrusted }: Bounds): ConfinedReader {
  const repository = isUntrusted ? undefined : findUpward(projectDir, '.git');
  const widest = [workspaceDir, repository].reduce<string>(
    (boundary, folder) => (folder !== undefined && isInside(folder, boundary) ? folder : boundary),
    projectDir,
  );
  return new ConfinedReader(projectDir, widest);
}
