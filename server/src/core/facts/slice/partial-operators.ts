import type { ResolvedStrategy } from '../../plan/strategy';
import type { Aggregate, Expression, Ordering, Select, Window } from '../../sql/tree';
import { doubtAbout, passesOnSharedValue } from './doubts';
import type { Flow, SelectFlow } from './flow';
import { Groups } from './groups';
import { keyTermsOf, onlyInserts, updatedColumns } from './key-terms';
import type { Cut, PartialOperator, SliceFilter } from './slice';
import {
  armsOf,
  type ColumnTerm,
  columnsOfTerms,
  ingredientsOfTerms,
  type OperatorTerm,
  type Term,
  type Terms,
} from './terms';
import { isTemporal, timeOf } from './time-of';
import { decidingCuts, followsArrival, hasAntiJoin, roleOf } from './watermarks';

const rankings = new Set(['row_number', 'rank', 'dense_rank', 'distinct on']);
const earliestPicks = new Set(['min', 'min_by', 'arg_min', 'argmin']);
const latestPicks = new Set(['max_by', 'arg_max', 'argmax', 'any_value', 'arbitrary', 'any', 'first', 'anylast']);

/** The aggregates and windows whose result depends on rows that the slice leaves out. */
export function partialOperators(flow: Flow, strategy: ResolvedStrategy): PartialOperator[] {
  return flow.conditions.length > 0 ? new OperatorSearch(flow, strategy).find() : [];
}

class OperatorSearch {
  private readonly terms: Terms;
  /** The rankings of which only the first row is kept. */
  private readonly deduplications = new Set<Term>();

  constructor(
    private readonly flow: Flow,
    private readonly strategy: ResolvedStrategy,
  ) {
    this.terms = flow.reader.terms;
  }

  find(): PartialOperator[] {
    const operators = this.operatorsThatMatter().flatMap((operator) => {
      const select = this.terms.parsed.scopes.selectOf(operator.expression);
      const steps = select && this.flow.selects.get(select);
      return (steps && this.partial(operator, select, steps)) ?? [];
    });
    const distinctOns = [...this.flow.selects].flatMap(([select, steps]) => {
      const ranking = this.rankingOf(select);
      return (ranking && this.partial(ranking, select, steps)) ?? [];
    });
    return [...operators, ...distinctOns].toSorted((a, b) => a.span.start - b.span.start);
  }

  /** Those that reach a column which the write updates, or that decide which rows are returned. */
  private operatorsThatMatter(): OperatorTerm[] {
    const columns = this.terms.parsed.scopes.columnsOf(this.terms.parsed.query).names;
    const written = updatedColumns(this.strategy, columns).flatMap((name) => this.terms.output(name) ?? []);
    // A column that also reads the stored rows carries its total forward by some logic of its own.
    const fresh = written.filter((term) => !columnsOfTerms([term]).some((column) => column.isStored));
    const tested = [...this.flow.selects.values()]
      .flatMap((steps) => steps.commonTests)
      .map((test) => {
        const term = this.terms.of(test);
        const ranked = term.kind === 'computed' && term.expression ? keepsFirst(term.expression) : undefined;
        for (const ranking of ranked ? armsOf(this.terms.of(ranked)) : []) this.deduplications.add(ranking);
        return term;
      });
    return ingredientsOfTerms([...fresh, ...tested]).filter((term) => term.kind === 'operator');
  }

  /** DISTINCT ON keeps the first row of each partition, as a ranking does. */
  private rankingOf({ distinctOn, orderBy, keyword }: Select): OperatorTerm | undefined {
    if (distinctOn.length === 0) return undefined;
    const keys = distinctOn.map((key) => this.terms.of(key));
    const order = orderBy.filter(({ expression }) => !keys.includes(this.terms.of(expression)));
    const expression: Window = {
      kind: 'window',
      name: 'distinct on',
      span: keyword,
      args: [],
      partitionBy: distinctOn,
      orderBy: order,
    };
    const ranking: OperatorTerm = { kind: 'operator', id: -1, inputs: [], expression, keys };
    this.deduplications.add(ranking);
    return ranking;
  }

  private partial(operator: OperatorTerm, select: Select, steps: SelectFlow): PartialOperator | undefined {
    const { expression, keys } = operator;
    const cuts = expression.kind === 'window' ? steps.groups : steps.rows;
    if (cuts.length === 0) return undefined;
    const groups = new Groups(keys, this.flow.links);
    const isDeduplication = rankings.has(expression.name) && this.deduplications.has(operator);
    for (const cut of decidingCuts(cuts)) {
      const filter = groups.dividedBy(cut);
      if (!filter || (cut.isOptional && !readsSideOf(operator, filter))) continue;
      const isHarmless =
        expression.kind === 'aggregate'
          ? this.isWrittenOnce(operator, filter) || this.needsOnlyNewest(expression, filter, groups)
          : isDeduplication
            ? this.keepsRightRow(expression, filter, groups, keys)
            : this.windowNeedsOnlyNewest(expression, filter, groups) || this.hasWarmUp(expression, cut, cuts);
      if (isHarmless) continue;
      const { kind, name, span } = expression;
      const doubt = doubtAbout(this.flow, { operator, select, groups, filter, cuts });
      return { kind, name, ...this.flow.reader.site(span), filter, select, keys, isDeduplication, doubt };
    }
    return undefined;
  }

  /** Beside an anti-join, a group is computed once, when it is new. One list of all new keys is a batch for some call. */
  private isWrittenOnce({ expression: { name }, keys }: OperatorTerm, filter: SliceFilter): boolean {
    if (filter.kind === 'anti-join') return earliestPicks.has(name) || (name === 'array_agg' && keys.length === 0);
    return this.flow.conditions.some(({ filters }) => filters[0]?.kind === 'anti-join');
  }

  /** The newest row of a touched group is always in the slice, and any row will do for a value that they all share. */
  private needsOnlyNewest(
    { name, args, orderBy: [order] }: Aggregate | Window,
    filter: SliceFilter,
    groups: Groups,
  ): boolean {
    const first = args[0] && this.terms.of(args[0]);
    if (!first) return false;
    if (passesOnSharedValue(name, first)) return true;
    if (!this.strategy.usesKey) return false;
    if (latestPicks.has(name) || (name === 'array_agg' && order?.descending)) return true;
    return (
      (name === 'max' &&
        (this.orders(first, filter) ||
          (isTemporal(first) && filter.kind === 'watermark' && !followsArrival(this.terms.facts, filter)))) ||
      ((name === 'max' || name === 'min') && groups.fixes(first))
    );
  }

  private windowNeedsOnlyNewest(window: Window, filter: SliceFilter, groups: Groups): boolean {
    const [order] = window.orderBy;
    const picksLatest = order && window.name === (order.descending ? 'first_value' : 'last_value');
    const isSafe = picksLatest ? this.strategy.usesKey : this.needsOnlyNewest(window, filter, groups);
    // Rows outside the slice keep the old value, unless the key leaves one row for each partition.
    return isSafe && (keyTermsOf(this.terms, this.strategy)?.every((term) => groups.fixes(term)) ?? false);
  }

  /** Whether the term rises as rows arrive: the watermark's own column, or the time at which they were written. */
  private orders(term: Term, filter: SliceFilter): boolean {
    if (filter.kind !== 'watermark') return false;
    const bases = columnsOfTerms([timeOf(filter.term).base, filter.term]);
    return columnsOfTerms([term, timeOf(term).base]).some((column) => {
      return bases.includes(column) || roleOf(this.terms.facts, column) === 'load-time' || this.isSequence(column);
    });
  }

  /** Keeping the latest row is right when the write puts it in the place of the row that was kept before. */
  private keepsRightRow(window: Window, filter: SliceFilter, groups: Groups, partition: readonly Term[]): boolean {
    const [order] = window.orderBy;
    if (hasAntiJoin(this.flow) || !order || !this.isByTime(order)) return true;
    if (!this.strategy.usesKey) return !onlyInserts(this.strategy);
    const key = keyTermsOf(this.terms, this.strategy) ?? [];
    if (!order.descending) {
      // In a table that we know nothing of, rows with the model's key are taken for copies, unless they arrive in this order.
      const isKnown = columnsOfTerms(partition).some(
        ({ node }) => node && this.terms.facts.grain(node).keys.length > 0,
      );
      return (
        !isKnown && key.every((term) => groups.fixes(term)) && !this.orders(this.terms.of(order.expression), filter)
      );
    }
    const tables = columnsOfTerms(partition).map((column) => column.source);
    const isOwnKey = columnsOfTerms(key).every((column) => tables.includes(column.source));
    const isCoarserThanKey = isOwnKey && partition.every((term) => new Groups(key, this.flow.links).fixes(term));
    return key.every((term) => groups.fixes(term)) || !isCoarserThanKey;
  }

  /** By a time, or by the id of a log. Any other order is taken to break ties between copies of one row. */
  private isByTime({ expression }: Ordering): boolean {
    const term = this.terms.of(expression);
    return isTemporal(term) || (term.kind === 'column' && this.isSequence(term));
  }

  private isSequence(column: ColumnTerm): boolean {
    const { facts } = this.terms;
    const { node, name } = column;
    const isLogId =
      node !== undefined &&
      facts.traits(node).appendOnly?.value &&
      facts.grain(node).keys.some((key) => key.join() === name);
    return isLogId || roleOf(facts, column) === 'rising-id';
  }

  /** A window that looks a bounded way back is right if its input reaches further back than the rows returned. */
  private hasWarmUp(window: Window, cut: Cut, before: readonly Cut[]): boolean {
    const isBounded =
      window.name === 'lag' ||
      window.name === 'lead' ||
      /^\w+ (between )?(?!unbounded|between)/.test(window.frame ?? '');

    const later = this.flow.cuts.filter((other) => !before.some(({ condition }) => condition === other.condition));
    return isBounded && later.some((other) => lookbackOf(other) < lookbackOf(cut));
  }
}

/** The `rank` of `rank = 1`, `rank <= 1` or `rank < 2`. */
function keepsFirst(test: Expression): Expression | undefined {
  if (test.kind !== 'binary') return undefined;
  const [rank, limit] = test.left.kind === 'literal' ? [test.right, test.left] : [test.left, test.right];
  const isStrict = test.operator === '<' || test.operator === '>';
  return limit.kind === 'literal' && limit.value === (isStrict ? '2' : '1') && test.operator !== '<>'
    ? rank
    : undefined;
}

/** Behind an outer join, a filter matters only to an operator that reads the filtered table. */
function readsSideOf(operator: OperatorTerm, filter: SliceFilter): boolean {
  const tested = filter.kind === 'watermark' ? [filter.term] : filter.kind === 'other' ? [] : filter.terms;
  const tables = columnsOfTerms(tested).map((column) => column.source);
  return columnsOfTerms([operator]).some((column) => tables.includes(column.source));
}

/** An unknown amount is taken to be enough. */
function lookbackOf({
  condition: {
    filters: [filter],
  },
}: Cut): number {
  return filter?.kind === 'watermark' ? (filter.bound.lookback ?? Number.MAX_VALUE) : 0;
}
