import { settingOf } from '../../plan/setting';
import type { Stated } from '../../project/declarations';
import type { ProjectNode } from '../../project/nodes';
import { snapshotColumns } from '../columns';
import type { ProjectFacts } from '../project-facts';
import { type Agreement, oneRow, quoteNames, type Uniqueness, undecided, unknownRows } from './uniqueness';

/** For a model, seed, snapshot or source, as the models that read it see it. */
export function tableAgreement(facts: ProjectFacts, node: ProjectNode, columns: readonly string[]): Agreement {
  const { uniqueKeys } = facts.compiler.declared(node);
  if (uniqueKeys.some((key) => key.value.every((name) => columns.includes(name)))) return oneRow;
  if (node.kind === 'snapshot') return snapshotAgreement(facts, node, columns);

  const branch = facts.definition(node);
  const computed = branch?.hasKnownShape ? facts.grains.ofQuery(branch, branch.query, columns) : unknownRows;
  const determines = (name: string): boolean => columns.includes(name) || computed.determines(name);
  if (uniqueKeys.some((key) => key.value.every(determines))) return oneRow;
  // A model that merges on these columns answers for them itself.
  const mergeKey =
    node.kind === 'model' && facts.compiler.config(node).materialized === 'incremental'
      ? mergeKeyOf(facts, node)
      : undefined;
  if (mergeKey?.every(determines)) return oneRow;
  const [tested] = uniqueKeys;
  const isSettled =
    computed.uniqueness.kind === 'unique' || (computed.uniqueness.kind === 'repeats' && computed.uniqueness.isEvident);
  return {
    uniqueness: tested && !isSettled ? againstTestedKey(facts, node, columns, tested) : computed.uniqueness,
    determines,
  };
}

function mergeKeyOf(facts: ProjectFacts, node: Extract<ProjectNode, { kind: 'model' }>): string[] | undefined {
  const { write, key } = facts.model(node).strategy;
  return write === 'merge' ? key?.parts.map((part) => part.toLowerCase()) : undefined;
}

/** A table may have a natural key besides the one that is tested, so only a part of that key or a foreign key is evident. */
function againstTestedKey(
  facts: ProjectFacts,
  node: ProjectNode,
  columns: readonly string[],
  key: Stated<readonly string[]>,
): Uniqueness {
  const [only = '', another] = columns;
  const isPartOfKey = columns.every((name) => key.value.includes(name));
  // A partition column is often put in a key only so that a merge can skip partitions.
  const partitions = node.kind === 'model' ? settingOf(facts.compiler, node).config.list('partition_by') : [];
  if (key.value.every((name) => columns.includes(name) || partitions.includes(name))) return undecided;
  const entity = only.replace(/_?(id|key|number|no|code)$/, '');
  const namesOwnRow =
    /(^|_)(uuid|guid|sk|pk|hash|unique|surrogate)(_|$)/.test(only) ||
    entity === '' ||
    [entity, `${entity}s`, `${entity}es`].some((name) => node.name.toLowerCase().endsWith(name));
  if (!isPartOfKey && !another && namesOwnRow) return undecided;
  return {
    kind: 'repeats',
    cause: 'tested-key',
    reason: `\`${node.label}\` has one row for each ${quoteNames(key.value)}`,
    location: key.location,
    isEvident:
      node.kind === 'model' && key.value.length > 2 ? false : isPartOfKey || (!another && key.value.length === 1),
  };
}

function snapshotAgreement(facts: ProjectFacts, node: ProjectNode, columns: readonly string[]): Agreement {
  const key = settingOf(facts.compiler, node)
    .config.list('unique_key')
    .map((part) => part.toLowerCase());
  const setting = facts.compiler.config(node).winners.get('unique_key');
  if (key.length === 0 || !setting) return unknownRows;
  const hasKey = key.every((name) => columns.includes(name));
  if (columns.includes('dbt_scd_id') || (hasKey && snapshotColumns.some((name) => columns.includes(name))))
    return oneRow;
  if (!columns.every((name) => key.includes(name))) return unknownRows;
  const reason = `the snapshot \`${node.label}\` has one row for each version`;
  return {
    uniqueness: { kind: 'repeats', cause: 'tested-key', reason, location: setting.valueLocation, isEvident: true },
    determines: (name) => columns.includes(name),
  };
}
