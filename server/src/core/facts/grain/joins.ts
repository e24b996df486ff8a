import { trace } from '../../sql/lineage';
import { nameOfSource } from '../../sql/query-structure';
import type { Scopes } from '../../sql/scopes';
import type { Expression, Select, Source } from '../../sql/tree';
import { conjunctsOf, descendantsOf, operandsOf, selectsOf } from '../../sql/walk';
import type { Location } from '../../text/span';
import type { ParsedBranch } from '../model-facts';
import { type FixedValues, isRank } from './fixed-values';
import { type Uniqueness, undecided, unique, weakest } from './uniqueness';

const rowMultiplier =
  /^(unnest|flatten|(pos)?explode(_outer)?|inline|arrayjoin|openjson|json_each|jsonb?_array_elements(_text)?|split_to_table|string_split|regexp_split_to_table|generate_series)$/;

/** Of the rows that FROM and WHERE give, before any grouping. */
export function joinedUniqueness(branch: ParsedBranch, select: Select, fixed: FixedValues): Uniqueness {
  const adding = select.sources.filter(({ join }) => join !== 'semi' && join !== 'anti' && join !== 'asof');
  return weakest([
    ...adding.map((source) => ofSource(branch, select, fixed, source)),
    ofSelectList(branch, select, fixed),
  ]);
}

function ofSource(branch: ParsedBranch, select: Select, fixed: FixedValues, source: Source): Uniqueness {
  const location = (): Location => branch.locate(source.span).location;
  if (source.kind === 'function') {
    const isSingledOut = fixed.columnsOf(source).length > 0 || narrowing(branch.scopes, select, source) !== 'none';
    if (isSingledOut || !rowMultiplier.test(source.name)) return undecided;
    const reason = `${source.name.toUpperCase()} makes a row for each element`;
    return { kind: 'repeats', cause: 'unnest', reason, location: location(), isEvident: true };
  }
  const rows = fixed.rowsOf(source).uniqueness;
  if (rows.kind !== 'repeats') return rows;
  const narrowed = narrowing(branch.scopes, select, source);
  if (narrowed === 'maybe-one') return undecided;
  const isEvident = rows.isEvident && (narrowed === 'none' || rows.cause === 'group' || rows.cause === 'partition');
  if (source.join === 'from') return { ...rows, isEvident };
  if (!rows.isEvident) return undecided;
  const name =
    branch.nodeOf(source)?.name ?? (source.kind === 'table' ? source.parts.at(-1)?.name : nameOfSource(source));
  const reason = `the join to ${name ? `\`${name}\`` : 'a subquery'} can match several rows, since ${rows.reason}`;
  // Only the join nearest the model is named, or the sentence would grow with the lineage.
  return {
    kind: 'repeats',
    cause: 'fan-out',
    reason: rows.cause === 'fan-out' ? rows.reason : reason,
    location: location(),
    isEvident,
  };
}

/** DuckDB, PostgreSQL and Spark can unnest in the select list. */
function ofSelectList(branch: ParsedBranch, select: Select, fixed: FixedValues): Uniqueness {
  for (const item of select.items) {
    const call = item.kind === 'item' ? item.expression : undefined;
    if (
      call?.kind !== 'call' ||
      !rowMultiplier.test(call.name) ||
      /^(flatten|string_split|generate_series)$/.test(call.name)
    )
      continue;
    if (fixed.isGiven(call)) return undecided;
    const reason = `${call.name.toUpperCase()} makes a row for each element`;
    return { kind: 'repeats', cause: 'unnest', reason, location: branch.locate(call.span).location, isEvident: true };
  }
  return unique;
}

/**
 * How far a select's conditions narrow a source beyond plain join keys. `some`: to rows with a given value.
 * `maybe-one`: by a test that people use to pick one row, such as a validity range, a flag or a correlated subquery.
 */
function narrowing(scopes: Scopes, select: Select, source: Source): 'none' | 'some' | 'maybe-one' {
  const conditions = [select.where, select.qualify, ...select.sources.map(({ on }) => on)].flatMap(conjunctsOf);
  const degrees = conditions.map((condition) => {
    const sources = sourcesIn(scopes, select, condition);
    // A filter on a rank has been weighed already, by fixing the rank.
    if (!sources.has(source) || operandsOf(condition).some((side) => trace(scopes, side).every(isRank))) return 'none';
    const isEquality = condition.kind === 'binary' && /^(=|is not distinct from)$/.test(condition.operator);
    if (sources.size > 1) return isEquality && !comparesWithExtreme(scopes, condition) ? 'none' : 'maybe-one';
    if (isEquality) return picksByValue(condition) ? 'some' : 'maybe-one';
    if (condition.kind === 'exists' || condition.kind === 'inQuery')
      return picksExtreme(scopes, condition, source) ? 'maybe-one' : 'none';
    const isFlag =
      condition.kind === 'column' || (condition.kind === 'isNull' && !condition.negated) || condition.kind === 'opaque';
    return isFlag || source.kind === 'function' ? 'maybe-one' : 'none';
  });
  return degrees.find((degree) => degree === 'maybe-one') ?? degrees.find((degree) => degree === 'some') ?? 'none';
}

function sourcesIn(scopes: Scopes, select: Select, condition: Expression): Set<Source> {
  const columns = descendantsOf(condition).flatMap((part) => (part.kind === 'column' ? scopes.candidates(part) : []));
  return new Set(
    columns.flatMap((column) =>
      column.kind === 'sourceColumn' && select.sources.includes(column.source) ? [column.source] : [],
    ),
  );
}

/** `status = 'paid'`, as opposed to `is_current = true` or `version = (select max(…))`. */
function picksByValue(condition: Expression): boolean {
  return operandsOf(condition).some((side) => side.kind === 'literal' && side.type === 'string');
}

function comparesWithExtreme(scopes: Scopes, condition: Expression): boolean {
  return operandsOf(condition).some((side) =>
    trace(scopes, side).some(({ kind }) => /^(aggregate|window|subquery)$/.test(kind)),
  );
}

/** `not exists (a newer row)` and `(id, ts) in (select id, max(ts) …)` both keep the latest version. */
function picksExtreme(scopes: Scopes, condition: Expression, source: Source): boolean {
  const parts = descendantsOf(condition);
  const nameOf = (table: Source): string | undefined => (table.kind === 'table' ? table.parts.at(-1)?.name : undefined);
  if (condition.kind === 'exists')
    return parts.some((part) => part.kind === 'table' && nameOf(part) === nameOf(source));
  if (condition.kind !== 'inQuery') return false;
  const items = selectsOf(condition.query).flatMap((inner) => inner.items);
  return items.some(
    (item) => item.kind === 'item' && trace(scopes, item.expression).some(({ kind }) => kind === 'aggregate'),
  );
}
