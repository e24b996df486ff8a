/** A value as DuckDB casts it to text. */
export type Cell = string | null;

export type Row = Cell[];

export interface Table {
  columns: string[];
  rows: Row[];
}

export interface Column {
  name: string;
  /** A DuckDB type, such as `TIMESTAMP` or `DECIMAL(10,2)`. */
  type: string;
}
