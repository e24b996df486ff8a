import { namesArrival } from '../../facts/names';
import { isLowerBound, isUpperBound } from '../../facts/slice/comparisons';
import { describeBound } from '../../facts/slice/describe';
import type { Condition, Slice, SliceFilter, Watermark } from '../../facts/slice/slice';
import type { Term } from '../../facts/slice/terms';
import { timeOf } from '../../facts/slice/time-of';
import {
  followsArrival,
  inputsOf,
  isHighWatermark,
  isWatermark,
  originsOf,
  skipsAhead,
  toleratedDelay,
} from '../../facts/slice/watermarks';
import type { Microbatch } from '../../plan/strategy';
import type { Stated } from '../../project/declarations';
import { includesName } from '../../text/names';
import { counted } from '../../text/wording';
import { type Duration, formatDuration, unitLength } from '../../time/duration';
import { configPlace } from '../config-place';
import { doubted } from '../doubted';
import { setConfig } from '../fixes/config-edits';
import { fixOf } from '../fixes/fix';
import { DEFAULT_LOOKBACK, lookbackFixOf } from '../fixes/lookback';
import type { Finding, Rule, RuleContext } from '../rule';

export const missingLookback: Rule = {
  name: 'missing-lookback',
  level: 'warning',
  hazard: 'late-row',
  docs: {
    what: "A watermark with no lookback, or one shorter than the source's `max_delay`.",
    why: `
      The filter keeps only rows at or after the newest value already loaded. A row that arrives late is behind
      that value, so no run ever reads it, and with \`>\` the same goes for a row that ties. Nothing fails: the
      table is just short. Skipping the days that the table already has does the same.

      A watermark on a load time or a rising id needs no lookback, and a model that loads only closed days is left
      alone. Name the column in \`loaded_at_field\`, or in \`meta.highwater\` as \`load_time\` or \`rising_id\`, if its
      name does not show what it is. On an undeclared \`received_at\`, which may be either, this is a hint.`,
    bad: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental', unique_key='event_id') }}

        select event_id, user_id, event_at
        from {{ source('shop', 'events') }}
        {% if is_incremental() %}
        where event_at > (select coalesce(max(event_at), timestamp '1900-01-01') from {{ this }})
        {% endif %}`,
    },
    good: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental', unique_key='event_id') }}

        select event_id, user_id, event_at
        from {{ source('shop', 'events') }}
        {% if is_incremental() %}
        where event_at >= (select coalesce(max(event_at), timestamp '1900-01-01') - interval '3 days' from {{ this }})
        {% endif %}`,
    },
    fixes: `
      Subtract a lookback of three days, or of \`max_delay\` if that is longer. The rows read again must replace
      their stored copies, so the fix also adds a key where there is none, and widens or removes a predicate that
      would hide them. There is no fix for a model that adds to its stored totals, which would count rows twice.`,
  },
  *check(context): Iterable<Finding> {
    const { slice, model } = context;
    if (model.strategy.microbatch) yield* shortBatchLookback(context, model.strategy.microbatch);
    if (!slice || model.strategy.name === 'microbatch') return;
    for (const condition of slice.conditions) {
      yield* skippedPeriods(context, slice, condition);
      const short = shortWatermarks(context, slice, condition);
      const [watermark] = short;
      if (!watermark) continue;
      const maxDelay = maxDelayOf(context, watermark);
      const wanted = Math.max(maxDelay?.value ?? 0, DEFAULT_LOOKBACK);
      yield doubted(maxDelay ? undefined : doubtAbout(context, watermark), {
        at: watermark,
        message: followsArrival(context.facts, watermark)
          ? `A row that is loaded later on the newest ${watermark.bucket} in the table is never read. Compare the load time itself, or read that ${watermark.bucket} again.`
          : describe(watermark, maxDelay?.value),
        related: maxDelay && [{ location: maxDelay.location, message: 'How late a row can be.' }],
        fixes: () => [lookbackFixOf(context, short, wanted)],
      });
    }
  },
};

function* shortBatchLookback(context: RuleContext, { lookback, batchSize }: Microbatch): Iterable<Finding> {
  const { compiler, facts, node, model } = context;
  const [maxDelay] = compiler
    .dependencies(node)
    .flatMap(({ node: input }) => {
      const eventTime = compiler.declared(input).eventTime?.value.toLowerCase();
      return (eventTime && facts.role(input, eventTime)?.kind !== 'load-time' && facts.traits(input).maxDelay) || [];
    })
    .toSorted((a, b) => b.value - a.value);
  const needed = Math.ceil((maxDelay?.value ?? 0) / unitLength[batchSize]);
  if (!maxDelay || lookback >= needed || model.strategy.unknownKeys.includes('lookback')) return;
  yield {
    at: configPlace(context, 'lookback', 'value'),
    message: `Rows can arrive ${formatDuration(maxDelay.value)} late, but a run redoes only ${counted(lookback, `earlier ${batchSize}`)}, so the latest of them are never loaded. Set \`lookback\` to at least ${needed}.`,
    related: [{ location: maxDelay.location, message: 'How late a row can be.' }],
    // One more batch covers the wait until the next run.
    fixes: () => [fixOf(`Set lookback to ${needed + 1}`, 'safe', setConfig(context, { lookback: needed + 1 }))],
  };
}

/** `day not in (select day from this)` loads each day once, with the rows that it has by then. */
function* skippedPeriods(context: RuleContext, slice: Slice, { filters }: Condition): Iterable<Finding> {
  const [filter, alternative] = filters;
  const [term, another] = filter?.kind === 'anti-join' && !alternative ? filter.terms : [];
  if (!filter || !term || another) return;
  const { base, unit } = timeOf(term);
  if (!unit || base.kind !== 'column' || !base.node) return;
  const { facts } = context;
  const { maxDelay } = facts.traits(base.node);
  // A date that the project says nothing of may stamp a whole delivery.
  const fillsOverTime = isTruncated(term) || maxDelay !== undefined;
  if (!fillsOverTime || facts.role(base.node, base.name)?.kind === 'load-time') return;
  if (Math.max(clearedByHook(slice), settlingTime(slice, term)) > (maxDelay?.value ?? 0)) return;
  yield {
    at: filter,
    message: `Once the table has one row for some ${unit}, the rows of that ${unit} that arrive later are never read. Replace the latest ${unit}s on each run, or load only closed ones.`,
  };
}

/** The condition's watermarks, if a late row fails them all and has no other way in. */
function shortWatermarks(context: RuleContext, slice: Slice, { filters }: Condition): Watermark[] {
  const ways = filters.filter(mayLetLateRowIn);
  const isShort =
    ways.length > 0 && ways.every((filter) => isWatermark(filter) && losesLateRows(context, slice, filter));
  return isShort ? ways.filter(isWatermark) : [];
}

/** Equality with the maximum only breaks ties. */
function mayLetLateRowIn(filter: SliceFilter): boolean {
  if (!isWatermark(filter)) return filter.kind !== 'other';
  return isLowerBound(filter) || (filter.operator === '=' && filter.bound.anchor.kind !== 'target');
}

function losesLateRows(context: RuleContext, slice: Slice, watermark: Watermark): boolean {
  const maxDelay = maxDelayOf(context, watermark)?.value;
  const isClockWindow = !isUpperBound(watermark) && watermark.bound.anchor.kind === 'clock' && maxDelay !== undefined;
  const own = toleratedDelay(watermark);
  if (!(isHighWatermark(watermark) || isClockWindow) || own === undefined) return false;
  if (skipsAhead(watermark) || isPerRow(context, slice, watermark)) return false;
  const tolerated = Math.max(own, clearedByHook(slice), settlingTime(slice, watermark.term));
  // No row is behind a load time, but more are loaded on the same day.
  if (followsArrival(context.facts, watermark)) return tolerated < 0 && isTruncated(watermark.term);
  return maxDelay === undefined
    ? tolerated <= 0
    : tolerated < maxDelay || (maxDelay === 0 && tolerated <= 0 && watermark.operator === '>');
}

/** Each row is compared with its own stored copy, which no other row can move ahead. */
function isPerRow({ model }: RuleContext, { flow }: Slice, { bound: { anchor } }: Watermark): boolean {
  const groupColumns = anchor.kind === 'target' ? (anchor.groupColumns ?? []) : [];
  if (!model.strategy.key?.parts.every((part) => includesName(groupColumns, part))) return false;
  return ![...flow.returned].some((term) => term.kind === 'operator');
}

function isTruncated(term: Term): boolean {
  const { base, unit } = timeOf(term);
  return unit !== undefined && timeOf(base).unit === undefined;
}

/** The maximum is taken after the pre-hooks, so what they delete is read again. */
function clearedByHook(slice: Slice): Duration {
  const deletes = slice.hookDeletes('pre', 'incremental');
  const reaches = deletes.map(({ windows }) => windows.find(isLowerBound)?.bound);
  return Math.max(
    -Infinity,
    ...reaches.map((bound) => (bound?.anchor.kind === 'literal' ? undefined : bound?.lookback) ?? Infinity),
  );
}

/** How long rows are left to arrive before they are loaded. Loading closed periods only counts for a moment. */
function settlingTime(slice: Slice, term: Term): Duration {
  const { base } = timeOf(term);
  const limits = [...slice.filters.filter(isWatermark), ...slice.commonBounds].filter(
    (other) => isUpperBound(other) && other.bound.anchor.kind === 'clock' && timeOf(other.term).base === base,
  );
  const waits = limits.map(
    ({ operator, bound }) => (bound.lookback ?? Infinity) || (operator === '<' && bound.bucket ? 1 : 0),
  );
  return Math.max(-Infinity, ...waits);
}

/** Event pipelines stamp and load rows by `received_at`, but a payment or a parcel has one too. */
function doubtAbout({ facts, compiler }: RuleContext, watermark: Watermark): string | undefined {
  const origins = originsOf(facts, watermark.columns);
  const arrival = [...watermark.columns, ...origins].find(({ name }) => namesArrival(name));
  const hasOtherLoadTime = inputsOf({ columns: origins }).some((node) => {
    const { loadedAtField, traits } = compiler.declared(node);
    return loadedAtField ?? traits.loadTime;
  });
  if (!arrival || hasOtherLoadTime || (toleratedDelay(watermark) ?? 0) < 0) return undefined;
  return `rows are loaded in the order of \`${arrival.name}\`, which \`loaded_at_field\` can declare`;
}

function maxDelayOf({ facts, compiler, node }: RuleContext, watermark: Watermark): Stated<Duration> | undefined {
  const declared = inputsOf(watermark).flatMap((input) => facts.traits(input).maxDelay ?? []);
  return compiler.declared(node).traits.maxDelay ?? declared.toSorted((a, b) => b.value - a.value)[0];
}

function describe(watermark: Watermark, maxDelay: Duration | undefined): string {
  const tolerated = toleratedDelay(watermark) ?? 0;
  const column = `\`${watermark.text}\``;
  if (maxDelay !== undefined && tolerated > 0) {
    const delay = formatDuration(maxDelay);
    return `Rows can arrive ${delay} late, but this looks back only ${formatDuration(tolerated)} on ${column}, so the latest of them are never loaded. Look back at least ${delay}.`;
  }
  const ties =
    watermark.operator === '>' ? `, or ${watermark.bucket ? `on that same ${watermark.bucket}` : 'equal to it'},` : '';
  const remedy = maxDelay ? `Look back at least ${formatDuration(maxDelay)}` : 'Subtract a lookback';
  const start = isHighWatermark(watermark) ? 'the newest value already loaded' : describeBound(watermark.bound);
  return `A row that arrives with ${column} older than ${start}${ties} is never read. ${remedy}, or filter on a load time.`;
}
