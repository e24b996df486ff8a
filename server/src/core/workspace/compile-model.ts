import type { CompiledBranch, Undecided } from '../../protocol/report';
import type { Compiler } from '../compile/compiler';
import { findModel } from '../compile/find-model';
import type { Branch } from '../compile/rendering';
import { projectFacts } from '../facts/project-facts';
import { compileBranch } from '../plan/compile-branch';

/** One branch of a named model. Its statements list the model's columns where the SQL shows them all. */
export function compileModel(compiler: Compiler, name: string, branch: Branch): CompiledBranch | Undecided {
  const node = findModel(compiler, name);
  const { names, complete } = projectFacts(compiler).columns(node);
  return compileBranch(compiler, node, branch, { columns: complete ? names : undefined });
}
