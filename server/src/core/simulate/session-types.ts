import type { Column, Row } from '../../protocol/table';
import type { PlainObject } from '../project/inputs';
import type { Instant } from '../time/instant';

/** A whole table. Cells are text that the column's DuckDB type can be read from. */
export interface TypedRows {
  readonly columns: readonly Column[];
  readonly rows: readonly Row[];
}

/** The clock and the command line of one `dbt run`. */
export interface RunSettings {
  readonly now: Instant;
  readonly vars?: PlainObject;
  readonly fullRefresh?: boolean;
  readonly eventTime?: { readonly start: Instant; readonly end: Instant };
}

export interface RunOutcome {
  readonly mode: 'full' | 'incremental';
  /** Why dbt or the warehouse would fail the run. */
  readonly error: string | null;
}
