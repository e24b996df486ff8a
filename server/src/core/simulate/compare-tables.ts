import type { Changes, Comparison, Drift, ReportTable } from '../../protocol/report';
import { findColumn, includesName, namesOf } from '../plan/names';
import { quoteName } from '../translate/quoting';
import { type AlignOptions, usableKey } from './align-rows';
import { comparisonOf, countDrift, driftRowsOf, noDrift } from './drift';
import type { Engine } from './engine';
import { MAX_TABLE_ROWS } from './limits';
import { fetchTable, type StoredTable } from './table-store';

type Found = Pick<Comparison, 'drift' | 'driftRows'>;

/** How one table differs from another. A table that does not exist has no rows. */
export function compareTables(
  engine: Engine,
  actual: StoredTable | undefined,
  expected: StoredTable,
  options: AlignOptions,
): Comparison {
  if (actual && (actual.isLarge || expected.isLarge)) {
    return comparisonOf(actual.content, expected.content, compareInSql(engine, actual, expected, options), options);
  }
  const content = actual?.content ?? { ...expected.content, rows: [], rowCount: 0 };
  const driftRows = driftRowsOf(content, expected.content, options);
  const drift = actual ? countDrift(driftRows) : { ...noDrift(), missing: expected.content.rowCount };
  return comparisonOf(content, expected.content, { drift, driftRows }, options);
}

export function changesBetween(
  engine: Engine,
  before: StoredTable | undefined,
  after: StoredTable | undefined,
  key: readonly string[],
): Changes {
  if (before === after) return { inserted: 0, updated: 0, deleted: 0 };
  if (!before || !after)
    return { inserted: after?.content.rowCount ?? 0, updated: 0, deleted: before?.content.rowCount ?? 0 };
  const { missing, stale, duplicated, extra } = compareTables(engine, before, after, { key }).drift;
  return { inserted: missing, updated: stale, deleted: duplicated + extra };
}

/** The rows of `before` that have no counterpart in `after`. */
export function rowsDeleted(
  engine: Engine,
  before: StoredTable,
  after: StoredTable,
  key: readonly string[],
): ReportTable {
  const { drift, driftRows } = compareTables(engine, before, after, { key });
  const rows = driftRows.flatMap(({ kind, actual }) => (actual && kind !== 'stale' ? [actual] : []));
  return { ...before.content, rows, rowCount: drift.duplicated + drift.extra };
}

const DIFFERENCES = 'hw_differences';

/**
 * SQL finds the keys under which the tables differ. Their rows are then aligned as a small table's are. Only when those
 * are too many as well do the counts come from SQL, where floats agree to nine digits and geometries must be identical.
 */
function compareInSql(engine: Engine, actual: StoredTable, expected: StoredTable, options: AlignOptions): Found {
  const key = usableKey(options.key, actual.content, expected.content);
  const names = [...namesOf(actual.columns), ...namesOf(expected.columns)]
    .filter((name, index, all) => !includesName(all.slice(0, index), name))
    .filter((name) => includesName(key, name) || !includesName(options.ignoredColumns ?? [], name));
  const hashOf = (table: StoredTable, columns: readonly string[]): string =>
    `hash(${[...columns.map((name) => comparable(name, table, table === actual ? expected : actual)), '0'].join(', ')})`;
  const identity = (table: StoredTable): string => hashOf(table, key.length > 0 ? key : names);
  const side = (table: StoredTable, isExpected: number): string =>
    `SELECT ${identity(table)} AS id, ${hashOf(table, names)} AS value, ${isExpected} AS wanted FROM ${table.name}`;
  engine.execute(`
    CREATE OR REPLACE TABLE ${DIFFERENCES} AS
    SELECT id, sum(held + wanted) AS size, sum(wanted) AS wanted, sum(greatest(wanted - held, 0)) AS lacking,
      sum(CASE WHEN wanted = 0 THEN held ELSE 0 END) AS unlike,
      sum(CASE WHEN wanted > 0 THEN greatest(held - wanted, 0) ELSE 0 END) AS copies
    FROM (
      SELECT id, sum(1 - wanted) AS held, sum(wanted) AS wanted
      FROM (${side(actual, 0)} UNION ALL ${side(expected, 1)}) GROUP BY id, value
    ) GROUP BY id HAVING lacking + unlike + copies > 0`);

  const firstIds = `SELECT id FROM (SELECT * FROM ${DIFFERENCES} ORDER BY size, id LIMIT ${MAX_TABLE_ROWS})
    QUALIFY sum(size) OVER (ORDER BY size, id) <= ${MAX_TABLE_ROWS}`;
  const rowsOf = (table: StoredTable): ReportTable =>
    fetchTable(engine, `SELECT * FROM ${table.name} WHERE ${identity(table)} IN (${firstIds})`);
  const driftRows = driftRowsOf(rowsOf(actual), rowsOf(expected), options);
  const { size, ...drift } = countInSql(engine);
  return { drift: size <= MAX_TABLE_ROWS ? countDrift(driftRows) : drift, driftRows };
}

function countInSql(engine: Engine): Drift & { size: number } {
  const paired = 'least(lacking, unlike)';
  const [counts = []] = engine.query(`
    SELECT sum(size), sum(lacking - ${paired}), sum(${paired}),
      sum(copies + CASE WHEN wanted = 1 THEN unlike - ${paired} ELSE 0 END),
      sum(CASE WHEN wanted = 1 THEN 0 ELSE unlike - ${paired} END)
    FROM ${DIFFERENCES}`).rows;
  const [size = 0, missing = 0, stale = 0, duplicated = 0, extra = 0] = counts.map(Number);
  return { size, missing, stale, duplicated, extra };
}

/** A column's value in a form that hashes alike on both sides. */
function comparable(name: string, table: StoredTable, other: StoredTable): string {
  const [own, theirs] = [findColumn(table.columns, name), findColumn(other.columns, name)];
  const value = own ? quoteName(own.name) : 'NULL';
  const types = [own ?? theirs, theirs ?? own].map((column) => column?.type ?? '').sort();
  if (types.some((type) => type === 'DOUBLE' || type === 'FLOAT') && !types.includes('VARCHAR')) {
    return `printf('%.${types.includes('FLOAT') ? 5 : 8}e', ${value}::DOUBLE + 0)`;
  }
  if (types[0] === types[1] || types.includes('VARCHAR'))
    return `${value}::${types.includes('VARCHAR') ? 'VARCHAR' : types[0]}`;
  return `coalesce(${value}, NULL::${types[0]}, NULL::${types[1]})`;
}
