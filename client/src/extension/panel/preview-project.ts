import type * as vscode from 'vscode';
import type { ProjectInputs } from '../../../../server/src/core/project/inputs';

/** What the preview needs from the dbt project that a model belongs to. Paths are relative to `root`. */
export interface PreviewProject {
  readonly root: vscode.Uri;
  /** The project as it is now, unsaved buffers and scenario files included. */
  inputs(): Promise<ProjectInputs>;
  /** Fires on every keystroke or change on disk. `text` is undefined when the file is gone. */
  readonly onDidChangeFile: vscode.Event<{ path: string; text: string | undefined }>;
  /** Fires when `inputs()` must be read again: the profile, a setting or dbt_project.yml has changed. */
  readonly onDidReload: vscode.Event<void>;
  /** Rejects for a file that is unreadable or outside the workspace. */
  readDataFile(path: string): Promise<Uint8Array>;
  /** The project at git's HEAD. Rejects, with the reason, when there is none. */
  committedInputs(): Promise<ProjectInputs>;
}
