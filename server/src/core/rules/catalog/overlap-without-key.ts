import { isUpperBound } from '../../facts/slice/comparisons';
import { describeBound } from '../../facts/slice/describe';
import { isRetention } from '../../facts/slice/hook-deletes';
import { onlyInserts } from '../../facts/slice/key-terms';
import type { Condition, Slice, Watermark } from '../../facts/slice/slice';
import type { Terms } from '../../facts/slice/terms';
import { followsArrival, hasAntiJoin, isWatermark, rereadsRows, roleOf } from '../../facts/slice/watermarks';
import { partsOf } from '../../sql/walk';
import { configPlace } from '../config-place';
import { fixOf } from '../fixes/fix';
import { inSource } from '../fixes/sql-edits';
import { keyFor, upsertEdits } from '../fixes/upsert';
import { guardName } from '../guard-name';
import type { Finding, Fix, Rule, RuleContext } from '../rule';
import { isMoving, movingBounds, readsEverything, stampsEachRun, unfilteredTable } from '../unfiltered';

export const overlapWithoutKey: Rule = {
  name: 'overlap-without-key',
  level: 'warning',
  hazard: 'rerun',
  docs: {
    what: 'Runs read some rows again, and the model only ever inserts.',
    why: `
      \`>=\`, a lookback, a window from the clock, a fixed date or no filter at all make one run read rows that an
      earlier run loaded. With nothing to match them on, each is inserted once more.

      A strict \`>\` is left alone. So are an anti-join against the target, a hook that deletes recent rows, a strategy
      that overwrites, and a history that stamps all rows with the date of each run.`,
    bad: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental') }}

        select event_id, user_id, event_at
        from {{ source('shop', 'events') }}
        {% if is_incremental() %}
        where event_at >= (select coalesce(max(event_at), timestamp '1900-01-01') - interval '3 days' from {{ this }})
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
      Add a key, where some columns are known to be unique. On a load time or a rising id, \`>=\` can become \`>\`
      instead.`,
  },
  *check(context): Iterable<Finding> {
    const { slice, model, config } = context;
    const { refusals, unknownKeys } = model.strategy;
    if (!onlyInserts(model.strategy) || refusals.length > 0 || unknownKeys.length > 0 || !slice) return;
    // These ClickHouse engines drop the copies themselves.
    const dropsCopies = /Replacing|Collapsing/.test(String(config.values.get('engine')));
    if (dropsCopies || hasAntiJoin(slice) || mayClearRows(context, slice)) return;
    const remedy = model.strategy.key ? 'Use a strategy that matches on the key' : 'Add a `unique_key`';
    const addKey = (): Fix | undefined =>
      fixOf(`Replace rows by ${keyFor(context)?.join(', ')}`, 'safe', upsertEdits(context));
    const overlap = overlapOf(slice);
    const table = unfilteredTable(slice);
    if (overlap) {
      yield {
        at: overlap,
        message: `${describeOverlap(slice, overlap)} ${remedy}, or leave out the rows that the table has.`,
        fixes: () => [addKey(), makeStrict(context, slice, overlap)],
      };
    } else if (table) {
      yield {
        at: slice.terms.parsed.locate(table.nameSpan),
        message: `The filter does not limit the rows of this table, so each run inserts them all again. Filter it too, under ${guardName(context.node)}.`,
      };
    } else if (readsEverything(context, slice) && !stampsEachRun(slice)) {
      yield {
        at: configPlace(context, 'materialized', 'value'),
        message: `Each run inserts the whole result again, since nothing filters it and nothing is replaced. ${remedy} and filter the input under ${guardName(context.node)}.`,
        fixes: () => [addKey()],
      };
    }
  },
};

function describeOverlap(slice: Slice, watermark: Watermark): string {
  const column = `\`${watermark.text}\``;
  return watermark.bound.anchor.kind === 'literal' && isMoving(slice, watermark)
    ? `A run that is repeated, or is given a range of ${column} that overlaps an earlier one, inserts those rows a second time.`
    : `Each run reads ${column} from ${describeBound(watermark.bound)}, and inserts the rows that it loaded before a second time.`;
}

/** A filter that lets loaded rows through, if every other one on their way does too. */
function overlapOf(slice: Slice): Watermark | undefined {
  const conditions = slice.cuts
    .filter((cut) => !cut.isOptional && !ignoresTarget(cut.condition))
    .map((cut) => cut.condition);
  const tested =
    conditions.length > 0
      ? conditions.map((condition) => overlapIn(slice, condition))
      : movingBounds(slice).filter((bound) => !isUpperBound(bound) && rereadsRows(bound) && !stampsEachRun(slice));
  return tested.includes(undefined) ? undefined : tested[0];
}

/** A test of the row against constants lets the same rows through on every run. */
function ignoresTarget({ filters }: Condition): boolean {
  return filters.every(
    (filter) =>
      filter.kind === 'other' &&
      partsOf(filter.expression).every(({ kind }) => /^(column|literal|binary|inList|isNull|unary)$/.test(kind)),
  );
}

function overlapIn({ terms }: Slice, { filters }: Condition): Watermark | undefined {
  return filters
    .filter(isWatermark)
    .find((watermark) => !isUpperBound(watermark) && (rereadsRows(watermark) || runsAheadOfStored(terms, watermark)));
}

/** A row is loaded and edited after it is created, so those times lie past the stored maximum of its own time. */
function runsAheadOfStored(terms: Terms, watermark: Watermark): boolean {
  const { anchor, lookback } = watermark.bound;
  const stored = anchor.kind === 'target' && anchor.column && lookback === 0 ? terms.output(anchor.column) : undefined;
  if (stored?.kind !== 'column' || watermark.term.kind !== 'column' || stored.source !== watermark.term.source)
    return false;
  const isLater = (role: string | undefined): boolean => role === 'load-time' || role === 'update-time';
  return isLater(roleOf(terms.facts, watermark.term)) && !isLater(roleOf(terms.facts, stored));
}

/** A hook that we cannot render may delete as well as one that we can. */
function mayClearRows({ compiler, node }: RuleContext, slice: Slice): boolean {
  return (['pre', 'post'] as const).some(
    (when) =>
      slice.hookDeletes(when, 'incremental').some((statement) => !isRetention(statement)) ||
      compiler.renderHooks(node, when, { branch: 'incremental' }).some((hook) => hook.error || hook.readsWarehouse),
  );
}

/** Safe only where no two rows can tie. */
function makeStrict({ facts }: RuleContext, { terms: { parsed } }: Slice, watermark: Watermark): Fix | undefined {
  const { operator, operatorSpan, bucket } = watermark;
  const isEnough = operator === '>=' && rereadsRows({ ...watermark, operator: '>' }) === false;
  if (!operatorSpan || !isEnough || bucket || !followsArrival(facts, watermark)) return undefined;
  const text = parsed.textAt(operatorSpan).replace('=', '');
  return fixOf(`Change to ${text}`, 'safe', inSource(parsed, [{ span: operatorSpan, text }]));
}
