import type { Slice, Watermark } from '../../facts/slice/slice';
import { isTemporal } from '../../facts/slice/time-of';
import { isHighWatermark } from '../../facts/slice/watermarks';
import { descendantsOf } from '../../sql/walk';
import { boundType } from '../fixes/bound-edits';
import { earliestSql } from '../fixes/dialect-sql';
import { fixOf } from '../fixes/fix';
import { around, inSource } from '../fixes/sql-edits';
import type { Finding, Fix, Rule } from '../rule';

export const emptyTargetWatermark: Rule = {
  name: 'empty-target-watermark',
  level: 'hint',
  hazard: 'empty-start',
  docs: {
    what: 'The watermark is NULL while the table is empty.',
    why: `
      The maximum of no rows is NULL, and no row compares as later than NULL. A table that is built empty, as by
      \`dbt run --empty\` or before its source has data, stays empty until a full refresh.

      A \`coalesce\` inside or around the subquery or around the comparison is left alone, as is an OR that tests
      for an empty table.`,
    bad: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental', unique_key='order_id') }}

        select order_id, status, amount, updated_at
        from {{ source('shop', 'orders') }}
        {% if is_incremental() %}
        where updated_at >= (select max(updated_at) - interval '3 days' from {{ this }})
        {% endif %}`,
    },
    good: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental', unique_key='order_id') }}

        select order_id, status, amount, updated_at
        from {{ source('shop', 'orders') }}
        {% if is_incremental() %}
        where updated_at >= (select coalesce(max(updated_at), timestamp '1900-01-01') - interval '3 days' from {{ this }})
        {% endif %}`,
    },
    fixes: `
      Wrap the maximum in \`coalesce\`, with an early value of the column's type.`,
  },
  *check({ slice, facts }): Iterable<Finding> {
    // ClickHouse gives the type's smallest value as the maximum of no rows.
    if (!slice || facts.dialect === 'clickhouse') return;
    for (const { filters } of slice.conditions) {
      const [watermark] = filters;
      if (!watermark || !isHighWatermark(watermark)) continue;
      if (!filters.every((filter) => isHighWatermark(filter) && !filter.bound.hasFallback)) continue;
      yield {
        at: watermark,
        message:
          'If the table is ever empty, its maximum is NULL and no run loads a row again. Fall back on an early value with `coalesce`.',
        fixes: () => [addFallback(slice, watermark)],
      };
    }
  },
};

function addFallback({ terms }: Slice, watermark: Watermark): Fix | undefined {
  const { boundExpression, columns, term } = watermark;
  const { parsed, facts } = terms;
  const isId = columns.every(
    ({ node, name }) => /(^|_)(id|number)$/.test(name) || (node && facts.role(node, name)?.kind === 'rising-id'),
  );
  if (!boundExpression || !(isTemporal(term) || isId)) return undefined;
  const early = isTemporal(term) ? earliestSql(facts.dialect, boundType(terms, watermark)) : '-1';
  const maximum = descendantsOf(boundExpression).find(
    (node) =>
      (node.kind === 'aggregate' && node.name === 'max' && !parsed.scopes.selectOf(node)?.groupBy) ||
      (node.kind === 'column' && node.name === '_dbt_max_partition'),
  );
  const edits = [maximum, boundExpression].map(
    (node) => node && inSource(parsed, around(node.span, ['coalesce(', `, ${early})`])),
  );
  return fixOf(
    'Fall back on an early value',
    'safe',
    edits.find((found) => found !== undefined),
  );
}
