import type { SentInputs } from './editor';
import type { SourceEdit, SourceLink } from './positions';
import type { ProjectFile } from './preview';
import type { ModelVerdict } from './verdict';

export type PanelView = 'merge' | 'versus' | 'timeline' | 'sql' | 'data' | 'hazards';

export interface OpenOptions {
  /** One of the project's scenario files. Default: the model's first, or else generated data. */
  scenarioPath?: string;
  /** A scenario that has no file yet, such as a counterexample. */
  scenarioText?: string;
  view?: PanelView;
  /** Asks at once whether the uncommitted changes need a full refresh. */
  checkRefresh?: boolean;
}

/** A null text means that the file is gone. */
export interface FileChange {
  path: string;
  text: string | null;
}

/** What the webview can ask of the editor. Paths are relative to the dbt project. */
export interface EditorApi<Inputs> {
  reveal(link: SourceLink): Promise<void>;
  readDataFile(path: string): Promise<Uint8Array>;
  /** Null if the user chooses none. */
  pickDataFile(): Promise<string | null>;
  /** The project at its last commit. */
  committedInputs(): Promise<SentInputs<Inputs>>;
  /** Rejects, and changes nothing, unless the file still has the text `base`. */
  saveFile(file: ProjectFile & { base: string }): Promise<void>;
  /** Never overwrites: it gives the path that it used, which has a number if the one asked for is taken. */
  createFile(file: ProjectFile & { opens: boolean }): Promise<string>;
  applyEdits(edits: SourceEdit[]): Promise<void>;
  reportVerdict(verdict: ModelVerdict): Promise<void>;
}

/** Editor to webview. */
export type ToPanel<Inputs> =
  | { kind: 'project'; inputs: SentInputs<Inputs> }
  | ({ kind: 'open'; model: string } & OpenOptions)
  | ({ kind: 'file' } & FileChange)
  | { kind: 'unreadable-project'; message: string }
  | { kind: 'result'; id: number; value: unknown }
  | { kind: 'failure'; id: number; message: string };

/** Webview to editor. */
export type FromPanel =
  { kind: 'ready' } | { kind: 'call'; id: number; method: keyof EditorApi<unknown>; argument: unknown };

/** The addresses from which the webview fetches its worker. */
export interface PanelAssets {
  worker: string;
  sqlParser: string;
  duckdb: string;
}
