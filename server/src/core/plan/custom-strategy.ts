import type { Compiler } from '../compile/compiler';
import type { Relation } from '../compile/relation';
import { AdapterObject, type RenderContext, type Rendered } from '../compile/rendering';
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
  const { name, key, predicates } = plan.strategy;
  const { table } = planSchemaChange(plan, sides);
  const columns = writtenColumns(plan, { ...sides, table }).flatMap((column) => findColumn(table, column) ?? []);
  const { identifier, sql } = plan.staged;
  const staged: Relation = { database: undefined, schema: undefined, identifier, parts: [identifier], sql };
  const argument = {
    target_relation: new AdapterObject(compiler.relationOf(node)),
    temp_relation: new AdapterObject(staged),
    unique_key: (key?.isList ? key.parts : key?.parts[0]) ?? null,
    dest_columns: columns.map((column) => new AdapterObject(column)),
    incremental_predicates: predicates.length > 0 ? predicates : null,
  };
  return compiler.callMacro(node, customStrategyMacro(name), [argument], context);
}
