import { expect, test } from 'vitest';
import { exampleFiles } from '../../../server/src/core/rules/example-project';
import { applySafeFixes } from '../../../server/src/core/rules/fix-all';
import { ruleNamed } from '../../../server/src/core/rules/registry';
import type { RuleExample } from '../../../server/src/core/rules/rule';
import { verifyModel } from '../../../server/src/core/verify/verify-model';
import type { Workspace } from '../../../server/src/core/workspace/workspace';
import type { HazardId } from '../../../server/src/protocol/verdict';
import { sharedEngine } from '../../support/engine';
import { exampleWorkspace, modelPath } from '../../support/rules';

function workspaceWith(example: RuleExample): Workspace {
  return exampleWorkspace(exampleFiles(example).get(modelPath)!, { adapter: example.adapter });
}

async function verdictOn({ compiler }: Workspace, hazard: HazardId) {
  const { hazards } = verifyModel(compiler, await sharedEngine(), 'example', { only: [hazard] });
  return hazards.find(({ id }) => id === hazard)?.verdict;
}

test.each<[string, HazardId]>([
  ['missing-lookback', 'late-row'],
  ['creation-time-watermark', 'update'],
  ['reversed-filter', 'new-rows'],
  ['overlap-without-key', 'rerun'],
  ['key-ignored', 'rerun'],
  ['narrow-predicates', 'rerun'],
  ['overwrite-whole-table', 'new-rows'],
  ['partial-partition', 'new-rows'],
  ['window-over-slice', 'new-rows'],
  ['aggregate-over-slice', 'new-rows'],
  ['empty-target-watermark', 'empty-start'],
  ['merge-columns-conflict', 'new-rows'],
  ['wrong-file-format', 'new-rows'],
])('the bad example of %s breaks under %s, and holds once fixed', async (name, hazard) => {
  const workspace = workspaceWith(ruleNamed(name)!.docs.bad);
  expect(await verdictOn(workspace, hazard)).toBe('breaks');
  expect(applySafeFixes(workspace).applied.map(({ rule }) => rule)).toContain(name);
  expect(await verdictOn(workspace, hazard)).toBe('holds');
});

test.each<[string, HazardId]>([
  ['filtered-out-update', 'update'],
  ['clock-window', 'missed-runs'],
  ['unwatched-join', 'joined-update'],
  ['nullable-watermark', 'null-watermark'],
])('the bad example of %s breaks under %s, and the good one holds', async (name, hazard) => {
  const { bad, good } = ruleNamed(name)!.docs;
  expect(await verdictOn(workspaceWith(bad), hazard)).toBe('breaks');
  expect(await verdictOn(workspaceWith(good), hazard)).toBe('holds');
});
