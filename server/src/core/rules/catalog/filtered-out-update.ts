import { keyColumnsOf } from '../../facts/key-columns';
import { keyTermsOf } from '../../facts/slice/key-terms';
import type { InputColumn, Slice } from '../../facts/slice/slice';
import { columnsOfTerms, ingredientsOfTerms, type Terms } from '../../facts/slice/terms';
import { isWatermark, originsOf, updateTimeOf } from '../../facts/slice/watermarks';
import type { Expression, Query } from '../../sql/tree';
import { conjunctsOf, isAggregating, partsOf, selectsOf } from '../../sql/walk';
import { encloses } from '../../text/span';
import type { Finding, Rule, RuleContext } from '../rule';

const deletionFlag = /(^|_|^is)(deleted|archived|removed|voided|cancell?ed)(_at|_on|_date|_flag)?$/;
const stateName = /^(\w+_)?(status|state|stage|tier|amount|balance)$|(^|_)(active|enabled|current|open|closed|valid)$/;

export const filteredOutUpdate: Rule = {
  name: 'filtered-out-update',
  level: 'warning',
  hazard: 'update',
  docs: {
    what: 'A filter on a status or a deletion flag hides the very change that should remove a stored row.',
    why: `
      When an order is cancelled, \`status <> 'cancelled'\` drops its new version before the merge. The merge never
      hears of the change, so the old version stays for good, while a full refresh has no such row. The filter is
      often in a staging model.

      Filters on columns that do not change are left alone, as is a model that passes the flag through and deletes
      in a hook.`,
    bad: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental', unique_key='order_id') }}

        select order_id, status, amount, updated_at
        from {{ source('shop', 'orders') }}
        where status <> 'cancelled'
        {% if is_incremental() %}
        and updated_at >= (select coalesce(max(updated_at), timestamp '1900-01-01') - interval '3 days' from {{ this }})
        {% endif %}`,
    },
    good: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental', unique_key='order_id') }}

        select order_id, status, amount, updated_at, status = 'cancelled' as is_cancelled
        from {{ source('shop', 'orders') }}
        {% if is_incremental() %}
        where updated_at >= (select coalesce(max(updated_at), timestamp '1900-01-01') - interval '3 days' from {{ this }})
        {% endif %}`,
    },
  },
  *check(context): Iterable<Finding> {
    const { slice, model } = context;
    if (!model.strategy.usesKey || model.strategy.write === 'custom' || !slice || replacesGroups(context, slice))
      return;
    const watermark = slice.filters.filter(isWatermark)[0];
    const hidden =
      watermark &&
      testsOn(slice.terms, slice.terms.parsed.query).flatMap((test) => changingFlag(context, slice, test) ?? [])[0];
    if (!hidden || (['pre', 'post'] as const).some((when) => slice.hookDeletes(when, 'incremental').length > 0)) return;
    const { terms, test, flag } = hidden;
    const place = terms.parsed.locate(test.span);
    const isOwn = terms === slice.terms;
    yield {
      at: isOwn ? place : watermark,
      message: `When a change to \`${flag.name}\` makes a row fail ${isOwn ? 'this filter' : `the filter in ${terms.parsed.node.label}`}, the write never sees it, and the old version stays in the table. Keep the column, and filter downstream or delete in a post-hook.`,
      related: isOwn ? undefined : [{ location: place.location, message: 'This filter hides the change.' }],
    };
  },
};

/** A delete+insert whose key does not fix the rest of a row removes that row together with its neighbours. */
function replacesGroups({ model: { strategy }, facts }: RuleContext, { terms }: Slice): boolean {
  if (strategy.write !== 'delete+insert' || strategy.isDefault) return false;
  const key = keyColumnsOf(facts, facts.model(terms.parsed.node)) ?? [];
  return (
    facts.grains.ofQuery(terms.parsed, terms.parsed.query, key).uniqueness.kind !== 'unique' &&
    !key.every((name) => /(^|_)(id|key)$/.test(name))
  );
}

interface RowTest {
  readonly terms: Terms;
  readonly test: Expression;
}

/** The filters that the result's own rows pass, here and in the models that they come from. */
function testsOn(terms: Terms, query: Query, seen: Set<Query> = new Set()): RowTest[] {
  if (seen.has(query)) return [];
  seen.add(query);
  return selectsOf(query).flatMap((select) => {
    // A group outlives the rows that leave it, and is then written again with its new totals.
    if (isAggregating(select)) return [];
    const own = [select.where, select.qualify].flatMap(conjunctsOf).map((test) => ({ terms, test }));
    const [source] = select.sources;
    const inner = source && terms.parsed.scopes.queryOf(source);
    // An incremental parent is reported on by itself.
    const node = source && terms.parsed.nodeOf(source);
    const upstream =
      node && terms.facts.compiler.config(node).materialized !== 'incremental' ? terms.upstream(source) : undefined;
    const earlier = inner
      ? testsOn(terms, inner, seen)
      : upstream
        ? testsOn(upstream, upstream.parsed.query, seen)
        : [];
    return [...own, ...earlier];
  });
}

function changingFlag(
  context: RuleContext,
  slice: Slice,
  { terms, test }: RowTest,
): (RowTest & { flag: InputColumn }) | undefined {
  const { facts } = context;
  const isIncrementalOnly = slice.filters.some(
    (filter) => filter.kind !== 'other' && terms === slice.terms && encloses(test.span, filter.span),
  );
  // A value that has been set is seldom unset.
  if (test.kind === 'isNull' && test.negated) return undefined;
  if (isIncrementalOnly || partsOf(test).some((part) => 'query' in part)) return undefined;
  const key = columnsOfTerms(keyTermsOf(slice.terms, context.model.strategy) ?? []).map(({ name }) => name);
  const columns = columnsOfTerms([terms.of(test)]);
  const flag = [...columns, ...originsOf(facts, columns)].find(({ node, name }) => {
    if (!node || key.includes(name) || !(deletionFlag.test(name) || stateName.test(name))) return false;
    if (facts.traits(node).appendOnly?.value) return followsDeduplication(terms, test);
    return deletionFlag.test(name) || updateTimeOf(facts, node) !== undefined;
  });
  return flag && { terms, test, flag };
}

/** In a log of versions nothing changes, but the latest version of a key does. */
function followsDeduplication(terms: Terms, test: Expression): boolean {
  const select = terms.parsed.scopes.selectOf(test);
  const isInWhere = conjunctsOf(select?.where).includes(test);
  const later = isInWhere ? conjunctsOf(select?.qualify) : [];
  const earlier = select ? testsOn(terms, select).filter((other) => !later.includes(other.test)) : [];
  return ingredientsOfTerms(earlier.map((other) => other.terms.of(other.test))).some(
    (term) => term.kind === 'operator' && term.expression.kind === 'window',
  );
}
