import type { ParsedBranch } from '../../facts/model-facts';
import { isBuiltInName } from '../../sql/normalise/functions';
import type { Column, Select } from '../../sql/tree';
import { columnsIn, descendantsOf } from '../../sql/walk';
import { encloses } from '../../text/span';
import { fixOf } from '../fixes/fix';
import { likelyColumn } from '../likely-column';
import type { Rule } from '../rule';

export const watermarkNotInTarget: Rule = {
  name: 'watermark-not-in-target',
  level: 'error',
  docs: {
    what: 'A subquery reads a column from `{{ this }}` that the model does not select.',
    why: `The table has only the model's output columns. SQL looks for any other name in the outer query, so
\`max(updated_at)\` becomes an aggregate over the source, which fails on the second run. Inside IN or EXISTS it
compares each row with itself, and nothing more is ever loaded.

A deliberate reference to the outer query in the subquery's WHERE is left alone, and so is a \`select *\` whose columns
are not known.`,
    bad: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental') }}

        select event_id, _loaded_at as loaded_at
        from {{ source('shop', 'events') }}
        {% if is_incremental() %}
        where _loaded_at > (select coalesce(max(_loaded_at), '1900-01-01') from {{ this }})
        {% endif %}`,
    },
    good: {
      adapter: 'postgres',
      code: `
        {{ config(materialized='incremental') }}

        select event_id, _loaded_at as loaded_at
        from {{ source('shop', 'events') }}
        {% if is_incremental() %}
        where _loaded_at > (select coalesce(max(loaded_at), '1900-01-01') from {{ this }})
        {% endif %}`,
    },
    fixes: 'Use the name that the column has in the table.',
  },

  *check(context) {
    const { config, facts, model, node } = context;
    const branch = model.incremental.parsed;
    if (!branch?.scopes.tables.some(branch.isThis)) return;
    const { names, complete } = facts.columns(node);
    const altersTable = [...config.preHooks, ...config.postHooks].some(({ sql }) =>
      /alter\s+table.*\sadd\s+column/is.test(String(sql)),
    );
    if (!complete || names.includes('') || altersTable) return;
    const stored = new Set(names);
    for (const column of descendantsOf(branch.query).filter((part) => part.kind === 'column')) {
      const name = nameAskedOfThis(branch, column);
      if (!name || stored.has(name) || isBuiltInName(name)) continue;
      const last = column.parts.find((part) => part.name === name) ?? column;
      const at = branch.locate(last.span);
      const meant = likelyColumn(context, name);
      const effect =
        isAggregated(branch, column) || !isCaptured(branch, column)
          ? 'The first build will pass, and every later run will fail.'
          : "SQL will take the outer query's column instead, so the subquery compares each row with itself.";
      yield {
        at,
        message: `The table has no column \`${name}\`, since the model does not select it. ${effect} ${meant ? `Did you mean \`${meant}\`?` : 'Add it to the select list.'}`,
        fixes: () =>
          meant && at.literal ? [fixOf(`Change to \`${meant}\``, 'safe', [{ ...at.location, text: meant }])] : [],
      };
    }
  },
};

/** The column that a name is meant to read from the model's own table, if it is meant to. */
function nameAskedOfThis(branch: ParsedBranch, column: Column): string | undefined {
  const { scopes, rendered } = branch;
  if (rendered.unknowns.some(({ span }) => span.start < column.span.end && column.span.start < span.end))
    return undefined;
  const target = scopes.resolve(column);
  if (target?.kind === 'sourceColumn' && branch.isThis(target.source)) return target.name.split('.')[0];
  const select = scopes.selectOf(column);
  if (!select || column.parts.length > 1 || select.sources.length === 0 || !select.sources.every(branch.isThis))
    return undefined;
  if (target && target.kind !== 'sourceColumn' && scopes.selectOf(target) === select) return undefined;
  const isSelected = select.items.some((item) => encloses(item.span, column.span));
  return isSelected || !isCaptured(branch, column) || meetsItself(branch, select, column) ? column.name : undefined;
}

function isCaptured({ scopes }: ParsedBranch, column: Column): boolean {
  return scopes.candidates(column).length > 0;
}

/** As in `where order_id = o.order_id`, when both sides turn out to be the outer query's column. */
function meetsItself({ scopes }: ParsedBranch, select: Select, column: Column): boolean {
  const parent = scopes.parentOf(column);
  if (parent?.kind !== 'binary' || parent.operator !== '=' || !select.where) return false;
  return columnsIn(parent).filter((side) => scopes.resolve(side) === scopes.resolve(column)).length > 1;
}

function isAggregated({ scopes }: ParsedBranch, column: Column): boolean {
  let parent = scopes.parentOf(column);
  while (parent && parent.kind !== 'aggregate' && parent.kind !== 'select') parent = scopes.parentOf(parent);
  return parent?.kind === 'aggregate';
}
