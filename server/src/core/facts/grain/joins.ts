import { trace } from '../../sql/lineage';
import { nameOfSource } from '../../sql/query-structure';
import type { Scopes } from '../../sql/scopes';
import type { Expression, Query, Select, Source } from '../../sql/tree';
import { conjunctsOf, descendantsOf, operandsOf, selectsOf, tablesIn } from '../../sql/walk';
import type { Location } from '../../text/span';
import { isRank } from '../functions';
import type { ParsedBranch } from '../model-facts';
import type { ProjectFacts } from '../project-facts';
import { isEquality, joinColumnsOf } from './equalities';
import type { FixedValues } from './fixed-values';
import { type Uniqueness, undecided, unique, weakest } from './uniqueness';

const rowMultiplier =
  /^(unnest|flatten|(pos)?explode(_outer)?|inline|arrayjoin|openjson|json_each|jsonb?_array_elements(_text)?|split_to_table|string_split|regexp_split_to_table|generate_series)$/;

/** Of the rows that FROM and WHERE give, before any grouping. */
export function joinedUniqueness(
  facts: ProjectFacts,
  branch: ParsedBranch,
  select: Select,
  fixed: FixedValues,
): Uniqueness {
  const adding = select.sources.filter(({ join }) => join !== 'semi' && join !== 'anti' && join !== 'asof');
  return weakest([
    ...adding.map((source) => ofSource(facts, branch, select, fixed, source)),
    ofSelectList(branch, select, fixed),
  ]);
}

function ofSource(
  facts: ProjectFacts,
  branch: ParsedBranch,
  select: Select,
  fixed: FixedValues,
  source: Source,
): Uniqueness {
  const location = (): Location => branch.locate(source.span).location;
  if (source.kind === 'function') {
    const isSingledOut = fixed.columnsOf(source).length > 0 || narrowing(branch.scopes, select, source) !== 'none';
    if (isSingledOut || !rowMultiplier.test(source.name)) return undecided;
    const reason = `${source.name.toUpperCase()} makes a row for each element`;
    return { kind: 'repeats', cause: 'unnest', reason, location: location(), isEvident: true };
  }
  if (source.join === 'cross' && isConstantList(branch.scopes.queryOf(source))) {
    if (fixed.columnsOf(source).length > 0 || narrowing(branch.scopes, select, source) !== 'none') return undecided;
    const reason = 'the cross join makes a row for each entry of a list';
    return { kind: 'repeats', cause: 'fan-out', reason, location: location(), isEvident: true };
  }
  const rows = fixed.rowsOf(source).uniqueness;
  if (rows.kind !== 'repeats') return rows;
  const narrowed = narrowing(branch.scopes, select, source);
  if (narrowed === 'maybe-one') return undecided;
  const isEvident = rows.isEvident && (narrowed === 'none' || rows.cause === 'group' || rows.cause === 'partition');
  if (source.join === 'from') return { ...rows, isEvident };
  if (!rows.isEvident) return undecided;
  // A lookup adds no rows, even by a value that the key does not fix.
  const matched = facts.grains.ofSource(branch, source, [
    ...new Set([...fixed.columnsOf(source), ...joinColumnsOf(branch.scopes, source)]),
  ]);
  if (matched.uniqueness.kind !== 'repeats') return undecided;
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

/** Several rows that are written out, as VALUES or as a union of bare selects. */
function isConstantList(query: Query | undefined): boolean {
  if (query?.kind === 'values') return query.rows.length > 1;
  return query?.kind === 'setOperation' && selectsOf(query).every(({ sources }) => sources.length === 0);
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
  const tests = [select.where, select.qualify, ...select.sources.map(({ on }) => on)]
    .flatMap(conjunctsOf)
    .map((condition) => ({ condition, sources: sourcesIn(scopes, select, condition) }))
    // A filter on a rank has been weighed already, by fixing the rank.
    .filter(
      ({ condition, sources }) =>
        sources.has(source) && !operandsOf(condition).some((side) => trace(scopes, side).every(isRank)),
    );
  // In a lateral subquery, the join is written as a comparison with a column outside it.
  const joining = tests
    .filter(
      ({ condition, sources }) =>
        sources.size > 1 || (isEquality(condition) && operandsOf(condition).every(({ kind }) => kind === 'column')),
    )
    .map(({ condition }) => condition);
  const own = tests.map(({ condition }) => condition).filter((condition) => !joining.includes(condition));
  const [range, secondRange] = joining.filter((condition) => !isEquality(condition));
  // One inequality lets in all earlier rows, where two make a validity range.
  const isOpenRange = range?.kind === 'binary' && /^[<>]=?$/.test(range.operator) && !secondRange;
  const mayPickOne =
    (range !== undefined && !isOpenRange) ||
    joining.some((condition) => comparesWithExtreme(scopes, condition)) ||
    select.sources.some((other) => seeksLaterRow(other, source)) ||
    own.some((condition) => picksOneRow(scopes, condition, source));
  if (mayPickOne) return 'maybe-one';
  return own.some(isEquality) ? 'some' : 'none';
}

function picksOneRow(scopes: Scopes, condition: Expression, source: Source): boolean {
  if (isEquality(condition)) return !picksByValue(condition);
  if (condition.kind === 'exists' || condition.kind === 'inQuery') return picksExtreme(scopes, condition, source);
  const isFlag =
    condition.kind === 'column' || (condition.kind === 'isNull' && !condition.negated) || condition.kind === 'opaque';
  return isFlag || source.kind === 'function';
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
  if (condition.kind === 'exists') return tablesIn(condition).some((table) => isSameTable(table, source));
  if (condition.kind !== 'inQuery') return false;
  const items = selectsOf(condition.query).flatMap((inner) => inner.items);
  return items.some(
    (item) => item.kind === 'item' && trace(scopes, item.expression).some(({ kind }) => kind === 'aggregate'),
  );
}

/** An outer join of a table to its own later rows serves to keep those that have none. */
function seeksLaterRow(joined: Source, source: Source): boolean {
  const isOuter = joined.join === 'left' || joined.join === 'anti';
  return joined !== source && isOuter && isSameTable(joined, source) && !conjunctsOf(joined.on).every(isEquality);
}

function isSameTable(first: Source, second: Source): boolean {
  return first.kind === 'table' && second.kind === 'table' && first.parts.at(-1)?.name === second.parts.at(-1)?.name;
}
