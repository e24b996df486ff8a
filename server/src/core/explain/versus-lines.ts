import type { DriftKind, DriftRow } from '../../protocol/report';
import type { Row, Table } from '../../protocol/table';
import { cellReader, compareRows, identityReader, Pool, sharedColumns } from './row-identity';

/** One row of the model's table beside its counterpart in a full refresh. */
export interface VersusLine {
  kind: DriftKind | 'equal';
  actual: Row | null;
  expected: Row | null;
  /** The columns in which a stale row differs. */
  columns: string[];
  /** An index into `driftRows`. */
  drift?: number;
}

export interface VersusTables {
  actual: Table;
  expected: Table;
  driftRows: readonly DriftRow[];
  key: readonly string[];
  ignoredColumns: readonly string[];
}

/** The drifting rows and the rows that agree, in key order. */
export function versusLines(tables: VersusTables): VersusLine[] {
  const { actual, expected, driftRows, key } = tables;
  const drifting = driftRows.map(
    (row, drift): VersusLine => ({ ...row, drift, expected: row.kind === 'duplicated' ? null : row.expected }),
  );
  const order = key.length > 0 ? key : actual.columns;
  const readActual = cellReader(actual.columns, order);
  const readExpected = cellReader(expected.columns, order);
  return [...equalLines(tables, drifting), ...drifting]
    .map((item) => ({ item, position: item.actual ? readActual(item.actual) : readExpected(item.expected ?? []) }))
    .sort((left, right) => compareRows(left.position, right.position))
    .map(({ item }) => item);
}

function equalLines(tables: VersusTables, drifting: readonly VersusLine[]): VersusLine[] {
  const { actual, expected, key, ignoredColumns } = tables;
  const compared = sharedColumns(actual.columns, expected.columns).filter((name) => !ignoredColumns.includes(name));
  let left = without(actual.rows, drifting, 'actual');
  let right = without(expected.rows, drifting, 'expected');
  const lines: VersusLine[] = [];
  // Rows can be equal without being the same text, as floats and geometries are; the key then pairs them.
  for (const names of key.length > 0 ? [compared, key] : [compared]) {
    const partners = new Pool(right, identityReader(expected.columns, names));
    const identify = identityReader(actual.columns, names);
    left = left.filter((row) => {
      const partner = partners.take(identify(row));
      if (partner) lines.push({ kind: 'equal', actual: row, expected: partner, columns: [] });
      return !partner;
    });
    right = partners.rest();
  }
  const readAsExpected = cellReader(actual.columns, expected.columns);
  const unpaired = left.map(
    (row): VersusLine => ({ kind: 'equal', actual: row, expected: readAsExpected(row), columns: [] }),
  );
  return [...lines, ...unpaired];
}

function without(rows: readonly Row[], lines: readonly VersusLine[], side: 'actual' | 'expected'): Row[] {
  const pool = new Pool(rows, (row) => JSON.stringify(row));
  for (const line of lines) pool.take(JSON.stringify(line[side]));
  return pool.rest();
}
