import { DeepCache } from '../../sql/deep-cache';
import { ingredientsOf, isPeriod, trace } from '../../sql/lineage';
import { fingerprint } from '../../sql/same-expression';
import type { Scopes, Value } from '../../sql/scopes';
import type { Expression, Select, Window } from '../../sql/tree';
import { conjunctsOf, isAggregating } from '../../sql/walk';
import type { Span } from '../../text/span';
import { isRank } from '../functions';
import type { ParsedBranch } from '../model-facts';
import { namesDescription, namesLastingEntity, namesTime } from '../names';
import type { ProjectFacts } from '../project-facts';
import { FixedValues } from './fixed-values';
import { joinedUniqueness } from './joins';
import {
  type Agreement,
  oneRow,
  quoteNames,
  type Repeats,
  repeatsEvidently,
  type Uniqueness,
  undecided,
  unique,
  unknownRows,
} from './uniqueness';

/** Many extra keys are the attributes of one thing, carried through a GROUP BY, rather than a finer grain. */
const MAX_EVIDENT_KEYS = 3;

/** A GROUP BY, a DISTINCT ON or a filtered rank: at most one row is left for each value of its keys. */
interface Reduction {
  readonly cause: 'group' | 'partition';
  readonly keys: readonly Expression[];
  readonly span: Span;
}

export function selectAgreement(
  facts: ProjectFacts,
  branch: ParsedBranch,
  select: Select,
  columns: readonly string[],
): Agreement {
  const { scopes } = branch;
  if (!select.groupBy && (select.sources.length === 0 || isAggregating(select))) return oneRow;
  const outputs = columns.map((name) => scopes.outputs(select, name));
  if (outputs.some((values) => values.length === 0) || select.groupBy?.complete === false) return unknownRows;
  const seeds = outputs.flat();
  const proven = new FixedValues(facts, branch, select, seeds, false);
  const constants = columns.filter((_, index) => outputs[index]?.every(({ kind }) => kind === 'literal'));
  const uniqueness = givenConstants(uniquenessOf(facts, branch, select, seeds, proven), constants);
  if (uniqueness.kind === 'unique') return oneRow;
  const determined = new DeepCache<string, boolean>(false);
  return {
    uniqueness,
    determines: (name) =>
      determined.get(name, () => scopes.outputs(select, name).some((value) => proven.determines(value))),
  };
}

/** Writing a constant in place of a column that was grouped on says that the column has one value. */
function givenConstants(verdict: Uniqueness, constants: readonly string[]): Uniqueness {
  const isRestated = verdict.kind === 'repeats' && verdict.widerBy?.every((name) => constants.includes(name));
  return isRestated ? { ...verdict, isEvident: false } : verdict;
}

function uniquenessOf(
  facts: ProjectFacts,
  branch: ParsedBranch,
  select: Select,
  seeds: readonly Value[],
  proven: FixedValues,
): Uniqueness {
  const reductions = reductionsOf(branch.scopes, select, proven);
  if (reductions.some(({ keys }) => keys.every((key) => proven.determines(key)))) return unique;
  if (select.distinct && selectsOnly(branch.scopes, select, proven)) return unique;
  // `min(id)`, a running total or a random value may well differ in every row.
  if ([...proven.computed].some((value) => !isRank(value))) return undecided;
  if (joinedUniqueness(facts, branch, select, proven).kind === 'unique') return unique;

  const assumed = new FixedValues(facts, branch, select, seeds, true);
  const rows = joinedUniqueness(facts, branch, select, assumed);
  const [reduction] = reductions;
  if (reduction) {
    const extra = reduction.keys.filter((key) => !proven.determines(key));
    const varying = extra.filter((key) => !assumed.determines(key) && !mayDescribe(branch.scopes, seeds, key));
    const isEvident =
      (repeatsEvidently(rows) && varying.length > 0 && extra.length <= MAX_EVIDENT_KEYS) ||
      differsInTime(branch.scopes, select, seeds, extra);
    const widerBy = extra.map((key) => branch.textAt(key.span));
    const names = quoteNames(widerBy);
    const reason =
      reduction.cause === 'group'
        ? `rows are grouped by ${names} as well`
        : `one row is kept for each ${names} as well`;
    return {
      kind: 'repeats',
      cause: reduction.cause,
      reason,
      location: branch.locate(reduction.span).location,
      isEvident,
      widerBy,
    };
  }
  if (select.distinct && selectsOnly(branch.scopes, select, assumed)) return undecided;
  return unfilteredRank(branch, select, seeds, proven) ?? rows;
}

/** The last to apply comes first. */
function reductionsOf(scopes: Scopes, select: Select, fixed: FixedValues): Reduction[] {
  const { groupBy, distinctOn, keyword } = select;
  const ranks = [...fixed.computed].filter(isRank).filter((rank) => !keepsTies(scopes, rank));
  return [
    ...(distinctOn.length > 0 ? [{ cause: 'partition', keys: distinctOn, span: keyword } as const] : []),
    ...ranks.map(({ partitionBy, span }) => ({ cause: 'partition', keys: partitionBy, span }) as const),
    ...(groupBy ? [{ cause: 'group', keys: groupBy.keys, span: groupBy.span } as const] : []),
  ];
}

/** RANK gives all rows of the latest day the first place. */
function keepsTies(scopes: Scopes, { name, orderBy }: Window): boolean {
  return name !== 'row_number' && orderBy.every(({ expression }) => trace(scopes, expression).every(isPeriod));
}

function selectsOnly(scopes: Scopes, select: Select, fixed: FixedValues): boolean {
  return select.items.every((item) => {
    if (item.kind === 'item') return fixed.determines(item.expression);
    return scopes.sourcesOfStar(select, item).every((source) => {
      const { names, complete } = scopes.columnsOfSource(source);
      return [...names, ...(complete ? [] : ['*'])].every((name) =>
        fixed.determines(scopes.sourceColumn(source, name)),
      );
    });
  });
}

/** A join, a CTE or a test for one value may leave the other columns a single value too. */
function isUnfiltered(scopes: Scopes, { sources, where }: Select): boolean {
  return (
    sources.length === 1 &&
    sources.every((source) => !scopes.queryOf(source)) &&
    !conjunctsOf(where).some((test) => test.kind === 'binary' && test.operator === '=' && test.left.kind === 'column')
  );
}

/** A key that is only a period cannot determine anything else, nor can a lasting entity determine a period. */
function differsInTime(scopes: Scopes, select: Select, key: readonly Value[], extra: readonly Value[]): boolean {
  const hasTime = (value: Value): boolean => [...ingredientsOf(scopes, value)].some(isTime);
  const ends = key.flatMap((value) => trace(scopes, value));
  if (ends.length === 0) return false;
  if (ends.every(isTime)) return isUnfiltered(scopes, select) && !extra.every(hasTime);
  return ends.every(isLastingEntity) && extra.some((value) => trace(scopes, value).every(isPeriod));
}

/** `product_name` beside `product_id`, or the time of one transaction, repeats the key rather than widening it. */
function mayDescribe(scopes: Scopes, key: readonly Value[], extra: Value): boolean {
  const ends = key.flatMap((value) => trace(scopes, value));
  const isEvent = ends.some((end) => end.kind === 'sourceColumn' && /(hash|uuid|guid)$/.test(end.name));
  const entities = ends.flatMap((end) =>
    end.kind === 'sourceColumn' ? (/^(.+_)(id|key)$/.exec(end.name)?.[1] ?? []) : [],
  );
  return trace(scopes, extra).every((end) => {
    if (isTime(end)) return isEvent;
    if (end.kind !== 'sourceColumn' || ends.every(isTime)) return false;
    return (
      namesDescription(end.name) || entities.some((entity) => end.name.startsWith(entity) && !end.name.endsWith('_id'))
    );
  });
}

function isTime(value: Value): boolean {
  return isPeriod(value) || (value.kind === 'sourceColumn' && namesTime(value.name));
}

function isLastingEntity(value: Value): boolean {
  return value.kind === 'sourceColumn' && namesLastingEntity(value.name);
}

/** Numbering the rows of each key shows that the author expects several. */
function unfilteredRank(
  branch: ParsedBranch,
  select: Select,
  seeds: readonly Value[],
  fixed: FixedValues,
): Repeats | undefined {
  const print = (value: Value): string => fingerprint(branch.scopes, value);
  const rank = select.items
    .flatMap((item) => (item.kind === 'item' && isRank(item.expression) ? [item.expression] : []))
    .find(({ partitionBy }) => {
      const partition = new Set(partitionBy.map(print));
      return (
        seeds.length > 0 &&
        seeds.every((seed) => partition.has(print(seed))) &&
        partitionBy.every((key) => fixed.determines(key))
      );
    });
  if (!rank) return undefined;
  const reason = `${rank.name.toUpperCase()} numbers the rows of each key, but no filter keeps only the first`;
  return {
    kind: 'repeats',
    cause: 'unfiltered-rank',
    reason,
    location: branch.locate(rank.span).location,
    isEvident: true,
  };
}
