/** Zero-based, in UTF-16 units, as in LSP. */
export interface Position {
  line: number;
  character: number;
}

export interface Range {
  start: Position;
  end: Position;
}

/** A place that a reader can be sent to. `path` is relative to the dbt project and uses forward slashes. */
export interface SourceLink {
  path: string;
  range: Range;
}

export interface SourceEdit extends SourceLink {
  text: string;
}

/** Something wrong in a file that the user gave us. */
export interface SourceProblem extends SourceLink {
  message: string;
}
