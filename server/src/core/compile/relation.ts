/** Where a node lives in the warehouse. Names are as written, without quotes. */
export interface Relation {
  readonly database: string | undefined;
  readonly schema: string | undefined;
  readonly identifier: string;
  /** The names that `sql` holds, in order. An ephemeral model has one, that of its CTE. */
  readonly parts: readonly string[];
  /** As `ref` prints it, with the adapter's quoting. */
  readonly sql: string;
}
