import type { Slice, Watermark } from '../facts/slice/slice';
import type { Terms } from '../facts/slice/terms';
import { readsClock } from '../facts/slice/time-of';
import type { Expression, Query } from '../sql/tree';
import { conjunctsOf, descendantsOf } from '../sql/walk';
import type { RuleContext } from './rule';

/** Whether every run certainly reads all rows of its inputs. */
export function readsEverything({ model, compiler }: RuleContext, slice: Slice): boolean {
  const { parsed } = slice.terms;
  const { rendered, scopes } = parsed;
  if (slice.filters.length > 0 || movingBounds(slice).length > 0) return false;
  if (
    rendered.unknowns.length > 0 ||
    model.full.parsed?.scopes.tables.length !== scopes.tables.length ||
    parsed.query.limit !== undefined
  )
    return false;
  if (scopes.tables.length === 0 || scopes.tables.some((table) => parsed.isThis(table)) || returnsNothing(parsed.query))
    return false;
  return !hasSlicedParent(compiler, slice.terms, new Set());
}

/** The bounds in both branches that change from run to run. A date that Jinja prints, as from a var, is there to. */
export function movingBounds({ commonBounds, terms }: Slice): Watermark[] {
  return commonBounds.filter(
    ({ bound, boundExpression }) =>
      bound.anchor.kind !== 'literal' || !boundExpression || !terms.parsed.locate(boundExpression.span).literal,
  );
}

/** Whether the result has the date of the run in it, as a table does that keeps one copy for each run. */
export function stampsEachRun({ terms, flow }: Slice): boolean {
  return readsClock(flow.returned) || terms.parsed.rendered.readsClock;
}

/** Packages make empty tables this way, for hooks to fill. */
function returnsNothing(query: Query): boolean {
  return query.kind === 'select' && conjunctsOf(query.where).some(isFalse);
}

function isFalse(test: Expression): boolean {
  if (test.kind === 'literal') return test.value.toLowerCase() === 'false';
  if (test.kind !== 'binary' || test.left.kind !== 'literal' || test.right.kind !== 'literal') return false;
  return (test.left.value === test.right.value) !== (test.operator === '=');
}

/** A parent that is built afresh from a filter on the clock or on a stored maximum holds only the new rows. */
function hasSlicedParent(compiler: RuleContext['compiler'], terms: Terms, seen: Set<string>): boolean {
  return terms.parsed.scopes.tables.some((table) => {
    const node = terms.parsed.nodeOf(table);
    if (node?.kind !== 'model' || seen.has(node.id) || compiler.config(node).materialized === 'incremental')
      return false;
    seen.add(node.id);
    const parent = terms.upstream(table);
    if (!parent) return true;
    const { scopes, rendered } = parent.parsed;
    const moves = (test: Expression): boolean =>
      descendantsOf(test).some((part) => part.kind === 'clock' || (part.kind === 'aggregate' && part.name === 'max'));
    const isSliced =
      rendered.readsClock || rendered.unknowns.length > 0 || scopes.selects.some(({ where }) => where && moves(where));
    return isSliced || hasSlicedParent(compiler, parent, seen);
  });
}
