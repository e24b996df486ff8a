import { keyColumnsOf } from '../../facts/key-columns';
import { type Volatility, volatilityOf } from '../../facts/volatility';
import { configPlace } from '../config-place';
import type { Rule } from '../rule';

const explanations: Readonly<Record<Volatility['kind'], string>> = {
  random: 'a random value',
  clock: 'the time or id of the run',
  'run-date': 'the date of the run',
  rank: 'a row number that changes from run to run',
};

export const unstableKey: Rule = {
  name: 'unstable-key',
  level: 'warning',
  docs: {
    what: 'The `unique_key` is made from a random value, the clock or a row number.',
    why: `A row that is read again gets another key, so it is inserted beside its old copy, and a uniqueness test still
passes. A row number that restarts in each run also overwrites unrelated rows.

The date of the run is only a hint, since a daily history is keyed that way on purpose. A row number over whole
partitions, counted from the oldest row, is left alone.`,
    bad: {
      adapter: 'duckdb',
      code: `
        {{ config(materialized='incremental', unique_key='order_key') }}

        select uuid() as order_key, order_id, status
        from {{ source('shop', 'orders') }}`,
    },
    good: {
      adapter: 'duckdb',
      code: `
        {{ config(materialized='incremental', unique_key='order_key') }}

        select md5(cast(order_id as varchar)) as order_key, order_id, status
        from {{ source('shop', 'orders') }}`,
    },
  },

  *check(context) {
    const { facts, model } = context;
    const branch = model.incremental.parsed;
    const key = keyColumnsOf(facts, model);
    if (!branch || !key) return;
    const partialWindows = context.slice?.partialOperators.map(({ span }) => span) ?? [];
    for (const name of key) {
      const cause = volatilityOf(facts, branch, branch.scopes.outputs(branch.query, name), partialWindows);
      if (!cause) continue;
      yield {
        at: configPlace(context, 'unique_key', 'value'),
        level: cause.kind === 'run-date' ? 'hint' : undefined,
        message: `The key column \`${name}\` is made from ${explanations[cause.kind]}. A row that is read again gets another key and is stored beside its old copy. Build the key from columns that never change for a row.`,
        related: [{ location: cause.origin.location, message: 'This differs between runs.' }],
      };
    }
  },
};
