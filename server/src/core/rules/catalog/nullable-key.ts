import { columnsNamedBy, keyColumnsOf } from '../../facts/key-columns';
import { configPlace } from '../config-place';
import type { Rule } from '../rule';

export const nullableKey: Rule = {
  name: 'nullable-key',
  level: 'warning',
  hazard: 'null-key',
  docs: {
    what: 'The SQL can make a column of the `unique_key` NULL.',
    why: `NULL equals nothing, so such a row never matches its stored copy and is inserted again each time it is read.
The run succeeds. The evidence is the outer side of a join, a CASE without ELSE, NULLIF, LAG, a subtotal, or a
concatenation with a nullable part, in the model or upstream.

A column that is coalesced, filtered or tested \`not_null\` is left alone, and so is an adapter that matches NULL keys.`,
    bad: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental', unique_key=['order_id', 'sku']) }}

        select o.order_id, i.sku, sum(i.qty) as qty
        from {{ source('shop', 'orders') }} as o
        left join {{ source('shop', 'order_items') }} as i on i.order_id = o.order_id
        group by 1, 2`,
    },
    good: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental', unique_key=['order_id', 'sku']) }}

        select o.order_id, coalesce(i.sku, 'none') as sku, sum(i.qty) as qty
        from {{ source('shop', 'orders') }} as o
        left join {{ source('shop', 'order_items') }} as i on i.order_id = o.order_id
        group by 1, 2`,
    },
  },

  *check(context) {
    const { compiler, facts, model, node } = context;
    const branch = model.incremental.parsed;
    const { key, nullKeysMatch } = model.strategy;
    if (!branch || !key || nullKeysMatch || !keyColumnsOf(facts, model)) return;
    const reported = new Set<string>();
    const bare = key.parts.filter((part) => !/coalesce|nvl|ifnull|concat/i.test(part));
    for (const { name } of bare.flatMap((part) => columnsNamedBy(facts, part))) {
      if (compiler.declared(node).columns.get(name)?.notNull) continue;
      const cause = branch.scopes
        .outputs(branch.query, name)
        .map((value) => facts.nullabilityOf(branch, value))
        .find((nullability) => nullability.kind === 'nullable');
      if (!cause || reported.has(cause.reason)) continue;
      reported.add(cause.reason);
      yield {
        at: configPlace(context, 'unique_key', 'value'),
        message: `The key column \`${name}\` can be NULL, because ${cause.reason}. Such a row never matches its stored copy, so every run that reads it inserts it again. Coalesce the column, or hash the key's parts into one.`,
        related: [{ location: cause.location, message: 'The NULL comes from here.' }],
      };
    }
  },
};
