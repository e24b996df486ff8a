import type { Report, ReportTable } from '../../protocol/report';
import type { Row, Table } from '../../protocol/table';
import { cellReader, columnIndex, compareRows, identityReader, Pool, sharedColumns } from './row-identity';

/** `rewritten`: the batch held the row as it already was. `ignored`: the batch held it and the write did not take it. */
export type MergeChange = 'inserted' | 'updated' | 'deleted' | 'rewritten' | 'ignored' | 'untouched';

/** One row through a run. Each side is in the column order of its own table. */
export interface MergeLine {
  change: MergeChange;
  before: Row | null;
  incoming: Row | null;
  after: Row | null;
  /** The columns in which `after` differs from `before`. */
  changedColumns: string[];
}

export interface MergeTables {
  before: Table | null;
  incoming: Table | null;
  after: Table | null;
}

const NO_TABLE: Table = { columns: [], rows: [] };

export function tableBefore(report: Report, runIndex: number): ReportTable | null {
  return report.runs[runIndex]?.givenTable ?? report.runs[runIndex - 1]?.table ?? null;
}

/** Lines up the table before a run, the incoming batch and the table after it: by key, or by value without one. */
export function mergeLines(tables: MergeTables, key: readonly string[]): MergeLine[] {
  const before = tables.before ?? NO_TABLE;
  const incoming = tables.incoming ?? NO_TABLE;
  const after = tables.after ?? NO_TABLE;
  const lines = pairBeforeAndAfter(before, after, key);
  const ignored = attachIncoming(lines, incoming, after, key).map((row) => line('ignored', { incoming: row }));

  const order = key.length > 0 ? key : [after, before, incoming].flatMap((table) => table.columns.slice(0, 3));
  const readBefore = cellReader(before.columns, order);
  const readIncoming = cellReader(incoming.columns, order);
  const readAfter = cellReader(after.columns, order);
  const position = (item: MergeLine): Row =>
    item.after ? readAfter(item.after) : item.before ? readBefore(item.before) : readIncoming(item.incoming ?? []);
  return [...lines, ...ignored]
    .map((item) => ({ item, position: position(item) }))
    .sort((left, right) => compareRows(left.position, right.position))
    .map(({ item }) => item);
}

function line(change: MergeChange, sides: Partial<MergeLine>): MergeLine {
  return { change, before: null, incoming: null, after: null, changedColumns: [], ...sides };
}

function pairBeforeAndAfter(before: Table, after: Table, key: readonly string[]): MergeLine[] {
  // A column that the run added counts as NULL before it, so that filling it in shows as an update.
  const sameRows = new Pool(before.rows, identityReader(before.columns, after.columns));
  const valuesOf = identityReader(after.columns, after.columns);
  const lines: MergeLine[] = [];
  const newRows: Row[] = [];
  for (const row of after.rows) {
    const same = sameRows.take(valuesOf(row));
    if (same) lines.push(line('untouched', { before: same, after: row }));
    else newRows.push(row);
  }

  const oldRows = new Pool(sameRows.rest(), identityReader(before.columns, key));
  const keyOf = identityReader(after.columns, key);
  const readOld = cellReader(before.columns, after.columns);
  for (const row of newRows) {
    const old = key.length > 0 ? oldRows.take(keyOf(row)) : undefined;
    if (!old) {
      lines.push(line('inserted', { after: row }));
      continue;
    }
    const oldCells = readOld(old);
    const changedColumns = after.columns.filter((_, index) => oldCells[index] !== row[index]);
    lines.push(line('updated', { before: old, after: row, changedColumns }));
  }
  return [...lines, ...oldRows.rest().map((row) => line('deleted', { before: row }))];
}

/** Puts each incoming row on the line that it wrote or was aimed at, and returns those that have none. */
function attachIncoming(lines: MergeLine[], incoming: Table, after: Table, key: readonly string[]): Row[] {
  const written = lines.filter((item) => item.change === 'inserted' || item.change === 'updated');
  const untouched = lines.filter((item) => item.change === 'untouched');
  const values = sharedColumns(incoming.columns, after.columns);
  let waiting = incoming.rows;

  const attach = (candidates: MergeLine[], names: readonly string[], change?: MergeChange): void => {
    if (names.length === 0 || names.some((name) => columnIndex(incoming.columns, name) < 0)) return;
    const identifyAfter = identityReader(after.columns, names);
    const identifyIncoming = identityReader(incoming.columns, names);
    const free = new Pool(
      candidates.filter((item) => !item.incoming),
      (item) => identifyAfter(item.after ?? []),
    );
    waiting = waiting.filter((row) => {
      const target = free.take(identifyIncoming(row));
      if (target) Object.assign(target, { incoming: row, change: change ?? target.change });
      return !target;
    });
  };
  attach(written, values);
  attach(written, key);
  attach(untouched, values, 'rewritten');
  attach(untouched, key, 'ignored');
  return waiting;
}
