import type { ScenarioResult } from '../../server/src/protocol/report';
import type { Table } from '../../server/src/protocol/table';

/** What real dbt did with one scenario. */
export interface Recording {
  runs: { error: string | null; table: Table | null }[];
  rebuilt: Table | null;
  /** By test name, when tests were asked for. */
  tests?: Record<string, { status: string; failures: number | null; message: string | null }>;
}

/** The part of a result that we and dbt must agree on: which runs fail, and every table up to the order of its rows. */
export function comparable(result: Recording | ScenarioResult) {
  if ('reason' in result) return { undecided: result.reason };
  const sorted = (table: Table | null) =>
    table && { columns: table.columns, rows: table.rows.map((row) => JSON.stringify(row)).sort() };
  return {
    runs: result.runs.map(({ error, table }) => ({ fails: error !== null, table: sorted(table) })),
    rebuilt: sorted(result.rebuilt),
  };
}
