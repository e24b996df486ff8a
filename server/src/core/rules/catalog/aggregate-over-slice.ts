import { periodOf, wholeGroupFixes } from '../fixes/whole-groups';
import { firstOfEachMistake } from '../partial-operators';
import type { Finding, Rule } from '../rule';

export const aggregateOverSlice: Rule = {
  name: 'aggregate-over-slice',
  level: 'warning',
  docs: {
    what: 'An aggregate is computed from part of a group, and written as if it were the whole.',
    why: `
      A count or sum over only the new rows replaces the stored total. The usual causes are a cut in the middle of
      a day that is grouped on, and a group, such as a customer, that has nothing to do with time.

      Left alone are periods read again from their start with \`>=\`, groups read whole once they are touched,
      totals added to the stored value, and the maximum of the watermark's own column.`,
    bad: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental', unique_key='day') }}

        select cast(event_at as date) as day, count(*) as events, max(event_at) as last_at
        from {{ source('shop', 'events') }}
        {% if is_incremental() %}
        where event_at >= (select coalesce(max(last_at), timestamp '1900-01-01') - interval '3 days' from {{ this }})
        {% endif %}
        group by 1`,
    },
    good: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental', unique_key='day') }}

        select cast(event_at as date) as day, count(*) as events, max(event_at) as last_at
        from {{ source('shop', 'events') }}
        {% if is_incremental() %}
        where event_at >= (select coalesce(max(day), date '1900-01-01') - 3 from {{ this }})
        {% endif %}
        group by 1`,
    },
    fixes: `
      Truncate the bound to the period that is grouped on, or read every row of each touched group.`,
  },
  *check(context): Iterable<Finding> {
    for (const aggregate of firstOfEachMistake(context.slice, 'aggregate')) {
      const { filter, keys } = aggregate;
      const period = filter.kind === 'watermark' ? periodOf(filter, keys) : undefined;
      const effect =
        context.model.strategy.write === 'append'
          ? 'is stored as several partial rows'
          : 'loses its earlier rows from the result';
      const remedy = period ? `Read whole ${period}s, with \`>=\`.` : 'Read every row of each touched group.';
      yield {
        at: aggregate,
        message: `\`${aggregate.name}\` sees only the rows that pass the incremental filter, so a ${period ?? 'group'} that spans the cut ${effect}. ${remedy}`,
        related: [{ location: filter.location, message: 'This filter cuts through the groups.' }],
        fixes: () => wholeGroupFixes(context, filter, keys),
      };
    }
  },
};
