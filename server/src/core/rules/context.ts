import type { Compiler } from '../compile/compiler';
import { projectFacts } from '../facts/project-facts';
import type { Slice } from '../facts/slice/slice';
import { sliceOf } from '../facts/slice/slice-of';
import type { ModelNode } from '../project/nodes';
import type { RuleContext } from './rule';

export function contextOf(compiler: Compiler, node: ModelNode): RuleContext {
  const facts = projectFacts(compiler);
  return {
    compiler,
    facts,
    node,
    config: compiler.config(node),
    model: facts.model(node),
    get slice(): Slice | undefined {
      return sliceOf(compiler, node);
    },
  };
}
