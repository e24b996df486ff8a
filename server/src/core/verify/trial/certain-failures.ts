import type { ProjectFacts } from '../../facts/project-facts';
import { refusalOn } from '../../plan/branch-refusal';
import { planOf } from '../../plan/model-plan';
import type { BuildableNode } from '../../project/nodes';
import { includesName } from '../../text/names';
import { blindWarehouse } from '../inputs/branches';
import type { World } from '../inputs/world';

/**
 * Whether a first build's error is the model's own, and owes nothing to the columns and rows that were made up for it:
 * a config that dbt refuses, a broken template or query, or a read of the table that the build is to make.
 */
export function failsOnAnyInputs({ facts, model, strategy }: World, error: string): boolean {
  const plan = planOf(facts.compiler, model);
  const words = error.toLowerCase().split(/[^\w$]+/);
  const readsOwnTable =
    includesName(words, plan.table.identifier) && /does not exist/.test(error) && !/column/i.test(error);
  const isInvalid = /not valid SQL/.test(error) && !facts.model(model).full.rendered.readsWarehouse;
  const isRefused = strategy.refusals.length > 0 || refusalOn(plan, 'full') !== undefined;
  const blindError = facts.compiler.render(model, { branch: 'full', warehouse: blindWarehouse }).error;
  return isRefused || isInvalid || readsOwnTable || hasBrokenTemplate(facts, model) || blindError?.message === error;
}

export function hasBrokenTemplate(facts: ProjectFacts, model: BuildableNode): boolean {
  const { error, readsWarehouse } = facts.model(model).full.rendered;
  return (error?.kind === 'syntax' || error?.kind === 'runtime') && !readsWarehouse;
}
