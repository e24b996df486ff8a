import type { Range } from './positions';

/** The `highwater` section of the editor's settings. */
export interface EditorSettings {
  profilesDir?: string;
  target?: string;
  /** Whether to answer go-to-definition, which another dbt extension may do already. */
  definitions?: boolean;
  /** Whether to check models that are not open. */
  wholeProject?: boolean;
  isUntrusted?: boolean;
}

/** `project` is always the path of the folder that holds dbt_project.yml. */
export interface FileInfo {
  project: string;
  /** The file, from the project's folder. */
  path: string;
  adapter: string | null;
  /** Why profiles.yml gave no profile. */
  profileError?: string;
  /** The model that the file defines, or that the scenario in it plays. */
  model: string | null;
  kind: 'incremental' | 'model' | 'scenario' | 'other';
  incrementalOnly: Range[];
}

export interface ProjectOutline {
  project: string;
  name: string;
  models: { name: string; path: string }[];
  scenarios: string[];
}

export interface ProjectChange {
  project: string;
  /** Null when everything must be read again. A null text means that the file is gone. */
  files: { path: string; text: string | null }[] | null;
}

/** A project's inputs as JSON can carry them. */
export type SentInputs<Inputs> = Omit<Inputs, 'files'> & { files: [path: string, text: string][] };

/** What the extension asks of the server, beyond LSP. Files are given by URI. */
export interface EditorRequests<Inputs> {
  'highwater/fileInfo': { params: { uri: string }; result: FileInfo | null };
  'highwater/branch': { params: { uri: string; branch: 'full' | 'incremental' }; result: string };
  'highwater/outline': { params: Record<string, never>; result: ProjectOutline[] };
  'highwater/inputs': { params: { project: string; revision?: string }; result: SentInputs<Inputs> };
}

/** From the server, with a `ProjectChange`. */
export const PROJECT_CHANGED = 'highwater/projectChanged';

export const MAKE_INCREMENTAL_KIND = 'refactor.rewrite.incremental';
