import type { Compiler } from '../compile/compiler';
import type { RenderContext, Rendered } from '../compile/rendering';
import type { ProjectNode } from '../project/nodes';
import type { ModelPlan } from './model-plan';
import { findColumn } from './names';
import { customStrategyMacro } from './refusals';
import { planSchemaChange, type Sides, writtenColumns } from './schema-change';

/** Calls the project's `get_incremental_<name>_sql` with the arguments that dbt gives it. */
export function renderCustomStrategy(
  compiler: Compiler,
  node: ProjectNode,
  plan: ModelPlan,
  sides: Sides,
  context: RenderContext,
): Rendered {
  const { strategy, profile } = plan;
  const { table } = planSchemaChange(plan, sides);
  const quote = profile.relations.quoteCharacter;
  const columns = writtenColumns(plan, { ...sides, table }).map((name) => {
    const type = findColumn(table, name)?.type ?? '';
    return { name, column: name, quoted: quote + name + quote, dtype: type, data_type: type };
  });
  const argument = {
    target_relation: plan.table.sql,
    temp_relation: plan.staged.sql,
    unique_key: (strategy.key?.isList ? [...strategy.key.parts] : strategy.key?.parts[0]) ?? null,
    dest_columns: columns,
    incremental_predicates: strategy.predicates.length > 0 ? [...strategy.predicates] : null,
  };
  return compiler.callMacro(node, customStrategyMacro(strategy.name), [argument], context);
}
