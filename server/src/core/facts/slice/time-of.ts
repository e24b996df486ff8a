import type { TimeUnit } from '../../time/duration';
import { namesDate, namesTime } from '../names';
import { coarser } from './buckets';
import { type ColumnTerm, definitionOf, ingredientsOfTerms, type Term } from './terms';

/** A term seen as a time: the value that it starts from, and how far that has been truncated. */
export interface Time {
  readonly base: Term;
  readonly unit: TimeUnit | undefined;
}

const dateMakers = new Set(['parse_date', 'make_date', 'date_from_parts', 'datefromparts']);
const periodName = /(?:^|_)(hour|week|month|quarter|year)(?:_start)?$/;

/** Follows truncations, maxima and upstream models back to the column that holds the time. */
export const timeOf: (term: Term) => Time = remembered((term) => {
  const isExtreme = term.kind === 'operator' && /^(max|min)$/.test(term.expression.name);
  const earlier = term.kind === 'bucket' || isExtreme ? term.inputs[0] : definitionOf(term);
  if (!earlier) return { base: term, unit: ownUnit(term) };
  const { base, unit } = timeOf(earlier);
  return { base, unit: coarser(term.kind === 'bucket' ? term.unit : undefined, unit) };
});

/** The same for each arm of a union. */
export const timesOf: (term: Term) => readonly Time[] = remembered((term) => {
  const time = timeOf(term);
  if (time.base.kind !== 'union') return [time];
  const arms = time.base.inputs.flatMap(timesOf).map(({ base, unit }) => ({ base, unit: coarser(unit, time.unit) }));
  const unitsByBase = new Map<Term, Set<Time['unit']>>();
  for (const { base, unit } of arms) unitsByBase.set(base, (unitsByBase.get(base) ?? new Set()).add(unit));
  return [...unitsByBase].flatMap(([base, units]) => [...units].map((unit) => ({ base, unit })));
});

export function readsClock(terms: Iterable<Term>): boolean {
  return ingredientsOfTerms(terms).some((term) => term.kind === 'computed' && term.expression?.kind === 'clock');
}

/** Whether it holds a date or a time, by its declared type or else by its name. */
export const isTemporal: (term: Term) => boolean = remembered((term) => {
  if (term.kind === 'bucket' || (term.kind === 'computed' && ownUnit(term))) return true;
  if (term.kind === 'column') {
    const type = declaredType(term);
    if (/date|time/i.test(type ?? '') || namesTime(term.name)) return true;
    const definition = type ? undefined : definitionOf(term);
    return definition !== undefined && isTemporal(definition);
  }
  if (term.kind === 'union') return term.inputs.some(isTemporal);
  const { expression } = term;
  if (expression?.kind === 'clock' || expression?.kind === 'dateAdd') return true;
  const name = expression && 'name' in expression ? expression.name : expression?.kind;
  return /^(coalesce|greatest|least|max|min|convert_timezone)$/.test(name ?? '') && term.inputs.some(isTemporal);
});

/** Whether its type is a date, as opposed to a timestamp that may fall on midnight. */
export const isDate: (term: Term) => boolean = remembered((term) => {
  if (term.kind === 'bucket') return term.isDate || isDate(term.of);
  if (term.kind !== 'column') return term.inputs.some(isDate);
  const definition = declaredType(term) ? undefined : definitionOf(term);
  return definition ? isDate(definition) : isDateColumn(term);
});

/** Terms share their inputs, so the paths to one of them can be exponentially many. */
function remembered<Answer>(answer: (term: Term) => Answer): (term: Term) => Answer {
  const known = new WeakMap<Term, Answer>();
  return (term) => {
    const found = known.get(term) ?? answer(term);
    known.set(term, found);
    return found;
  };
}

function ownUnit(term: Term): TimeUnit | undefined {
  if (term.kind === 'column') return columnUnit(term);
  if (term.kind === 'computed')
    return term.expression?.kind === 'call' && dateMakers.has(term.expression.name) ? 'day' : undefined;
  const [first, ...others] = term.kind === 'union' ? term.inputs : [];
  // Each arm costs the parse of a model, so the rest are looked at only if the first has a unit.
  const unit = first && timeOf(first).unit;
  return unit && others.every((arm) => timeOf(arm).unit === unit) ? unit : undefined;
}

/** A name such as `block_month` says more than the type `date` does. */
function columnUnit(column: ColumnTerm): TimeUnit | undefined {
  const period = periodName.exec(column.name)?.[1] as TimeUnit | undefined;
  return period ?? (isDateColumn(column) ? 'day' : undefined);
}

function isDateColumn(column: ColumnTerm): boolean {
  const type = declaredType(column);
  return type ? /^(nullable\()?date(32)?\)?$/i.test(type) : namesDate(column.name);
}

function declaredType({ owner, node, name }: ColumnTerm): string | undefined {
  return node && owner.facts.compiler.declared(node).columns.get(name)?.type;
}
