import type { Compiler } from '../compile/compiler';
import { findModel, isBuildable } from '../compile/find-model';
import type { BuildableNode } from '../project/nodes';

/** One argument of a command. */
export interface Selector {
  readonly name: string;
  /** Its path in the project, if there is such a file or folder. */
  readonly path: string | undefined;
}

/** The models that each selector stands for: a name, a model's file, or a folder of them. */
export function selectModels(compiler: Compiler, selectors: readonly Selector[]): BuildableNode[] {
  const nodes = selectors.flatMap(({ name, path }) => {
    if (path === undefined || compiler.node(name)) return [findModel(compiler, name)];
    return compiler
      .nodes()
      .filter(isBuildable)
      .filter((node) => path === '' || node.path === path || node.path.startsWith(`${path}/`));
  });
  return [...new Set(nodes)];
}
