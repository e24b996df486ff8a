import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { collectProjectFiles } from '../core/project/collect-files';
import type { Profile, ProjectInputs, ProjectOptions } from '../core/project/inputs';
import { readProfile } from '../core/project/profile';
import { InputError } from '../core/text/input-error';
import { ConfinedReader, isInside } from './confined-reader';
import { findUpward } from './find-upward';

export interface LoadOptions extends ProjectOptions {
  readonly profilesDir?: string | undefined;
  /** The editor's folder. Files may be read from it, or from the enclosing git repository. */
  readonly workspaceDir?: string | undefined;
  /** In a workspace that the user does not trust, nothing outside it is read: neither profiles.yml nor the repository. */
  readonly isUntrusted?: boolean | undefined;
}

export interface LoadedProject {
  readonly inputs: ProjectInputs;
  readonly reader: ConfinedReader;
  /** The profiles.yml that was used. */
  readonly profilesFile: string | undefined;
  /** Why it gave no profile. */
  readonly profileError: string | undefined;
}

export function projectReader(projectDir: string, { workspaceDir, isUntrusted }: LoadOptions): ConfinedReader {
  const repository = isUntrusted ? undefined : findUpward(projectDir, '.git');
  const widest = [workspaceDir, repository].reduce<string>(
    (boundary, folder) => (folder !== undefined && isInside(folder, boundary) ? folder : boundary),
    projectDir,
  );
  return new ConfinedReader(projectDir, widest);
}

export function loadProject(projectDir: string, loadOptions: LoadOptions = {}): LoadedProject {
  if (!existsSync(join(projectDir, 'dbt_project.yml')))
    throw new InputError(`There is no dbt_project.yml in ${projectDir}.`);
  const reader = projectReader(projectDir, loadOptions);
  const files = collectProjectFiles(reader);
  const { adapter, target, vars } = loadOptions;
  const options = { adapter, target, vars };
  const profilesFile = findProfiles(reader, loadOptions);
  const outcome: { profile?: Profile; error?: string } = profilesFile
    ? readProfile(new TextDecoder().decode(readFileSync(profilesFile)), files, options)
    : {};
  return { inputs: { files, profile: outcome.profile, options }, reader, profilesFile, profileError: outcome.error };
}

/** dbt's order: the flag, the environment, the project's folder, then the home folder. */
function findProfiles(reader: ConfinedReader, { profilesDir, isUntrusted }: LoadOptions): string | undefined {
  const own = reader.locate('profiles.yml');
  if (isUntrusted) return own;
  if (profilesDir !== undefined) {
    const file = join(profilesDir, 'profiles.yml');
    if (!existsSync(file)) throw new InputError(`There is no profiles.yml in ${profilesDir}.`);
    return file;
  }
  const fromEnvironment = process.env.DBT_PROFILES_DIR && join(process.env.DBT_PROFILES_DIR, 'profiles.yml');
  return [fromEnvironment, own, join(homedir(), '.dbt', 'profiles.yml')].find((file) => file && existsSync(file));
}
