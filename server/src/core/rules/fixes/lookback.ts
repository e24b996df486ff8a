import type { Compiler } from '../../compile/compiler';
import { isLowerBound } from '../../facts/slice/comparisons';
import { onlyInserts } from '../../facts/slice/key-terms';
import type { Slice, TargetWindow, Watermark } from '../../facts/slice/slice';
import { isTemporal } from '../../facts/slice/time-of';
import { hasAntiJoin, isHighWatermark } from '../../facts/slice/watermarks';
import type { ModelNode } from '../../project/nodes';
import type { FileEdit, TextEdit } from '../../text/edits';
import { textAt } from '../../text/span';
import { DAY, type Duration, formatDuration } from '../../time/duration';
import { contextOf } from '../context';
import type { Fix, RuleContext } from '../rule';
import { boundType, includeTies, lookbackEdits } from './bound-edits';
import { fixOf, withLineEndings } from './fix';
import { inSource, leavesAlone } from './sql-edits';
import { upsertEdits } from './upsert';

/** Long enough to span a weekend. */
export const DEFAULT_LOOKBACK: Duration = 3 * DAY;

/** Enough of the text before an edit to tell its place, and too little to reach back past a `~ this ~`. */
const CONTEXT_LENGTH = 8;

/** Gives each of a model's watermarks this lookback, be it longer or shorter than the present one. */
export function lookbackFix(compiler: Compiler, node: ModelNode, wanted: Duration): Fix | undefined {
  const context = contextOf(compiler, node);
  const fix = lookbackFixOf(context, context.slice?.filters.filter(isHighWatermark) ?? [], wanted);
  return fix && withLineEndings(fix, compiler.files);
}

/** Rows that are read again must replace their stored copies, so this also adds a key and widens predicates. */
export function lookbackFixOf(
  context: RuleContext,
  watermarks: readonly Watermark[],
  wanted: Duration,
): Fix | undefined {
  const { slice, model } = context;
  const [first] = watermarks;
  if (!slice || !first) return undefined;
  const sqlEdits = watermarks.map((watermark) => watermarkEdits(slice, watermark, wanted));
  const needsKey = onlyInserts(model.strategy) && !hasAntiJoin(slice);
  const predicateEdits = slice.targetWindows
    .filter((window) => isLowerBound(window) && window.bound.anchor.kind === first.bound.anchor.kind)
    .filter(({ bound }) => bound.lookback !== undefined && bound.lookback <= wanted)
    .map((window) => widenPredicate(context, window, first, wanted));
  const extras = [
    needsKey && 'add a key',
    predicateEdits.some((edits) => edits?.length) && 'widen the predicate',
  ].filter(Boolean);
  const title = `Look back ${formatDuration(wanted)}${extras.map((extra) => ` and ${extra}`).join('')}`;
  const isSafe =
    sqlEdits.every((edits) => leavesAlone(model.full.parsed, edits)) &&
    slice.hookDeletes('pre', 'incremental').length === 0;
  return fixOf(title, isSafe ? 'safe' : 'unsafe', ...sqlEdits, needsKey ? upsertEdits(context) : [], ...predicateEdits);
}

/** Makes a predicate reach as far back as the filter does. Its text is found again in the config, where it is a string. */
export function widenPredicate(
  context: RuleContext,
  window: TargetWindow,
  filter: Watermark,
  wanted: Duration,
): FileEdit[] | undefined {
  const setting = context.config.winners.get(context.model.strategy.predicatesKey);
  if (!context.slice || !setting || setting.syntax === 'indirect') return undefined;
  const { path, span } = setting.valueLocation;
  const source = textAt(context.compiler.files.get(path) ?? '', span);
  const { parsed } = window;
  const move = ({ span: { start, end }, text }: TextEdit): FileEdit[] => {
    const lead = parsed.rendered.sql.slice(Math.max(window.row.span.start, start - CONTEXT_LENGTH), start);
    const sought = lead + parsed.rendered.sql.slice(start, end);
    const found = source.indexOf(sought);
    const fitsQuotes = !text.includes("'") || source.includes('"');
    if (found < 0 || found !== source.lastIndexOf(sought) || !fitsQuotes) return [];
    return [{ path, span: { start: span.start + found + lead.length, end: span.start + found + sought.length }, text }];
  };
  const ties = includeTies(parsed, window);
  const ways =
    window.bound.lookback === wanted
      ? [[]]
      : lookbackEdits(parsed, window, boundType(context.slice.terms, filter), wanted);
  return ways
    .map((edits) => ties && [...ties, ...edits])
    .map((edits) => (edits?.every((edit) => move(edit).length > 0) ? edits.flatMap(move) : undefined))
    .find((edits) => edits !== undefined);
}

function watermarkEdits({ terms }: Slice, watermark: Watermark, wanted: Duration): FileEdit[] | undefined {
  const { parsed } = terms;
  const ties = includeTies(parsed, watermark);
  if (!ties || !isTemporal(watermark.term)) return undefined;
  const ways =
    watermark.bound.lookback === wanted ? [[]] : lookbackEdits(parsed, watermark, boundType(terms, watermark), wanted);
  return ways.map((edits) => inSource(parsed, [...ties, ...edits])).find((edits) => edits !== undefined);
}
