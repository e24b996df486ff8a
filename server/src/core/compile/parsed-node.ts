import type { ProjectNode } from '../project/nodes';
import type { Project } from '../project/project';
import { traitProblems } from '../project/traits';
import type { Notes } from '../project/variables';
import { hasJinja } from '../project/yaml-renderer';
import type { Location } from '../text/span';
import { fieldOf } from '../text/yaml-values';
import { type NodeView, Run, type WrittenReference } from './context/run';
import { attached } from './embedded-template';
import { evaluateHook } from './hooks';
import { mergeConfig } from './merge-config';
import { nameOf, provisionalName } from './naming';
import { evaluateNode, homeOf } from './node-template';
import type { RelationName } from './relation';
import type { ResolvedConfig } from './resolved-config';
import type { YamlConfig } from './yaml-config';

/** What dbt's parse phase learns of one node. Of all the models' texts it depends on the node's own alone. */
export class ParsedNode implements NodeView {
  readonly config: ResolvedConfig;
  /** From the YAML and the calls that configure it. */
  readonly notes: Notes[];
  private readonly ownReferences: readonly WrittenReference[];
  private allReferences: readonly WrittenReference[] | undefined;
  private generatedName: RelationName | undefined;

  constructor(
    private readonly project: Project,
    yamlConfig: YamlConfig,
    readonly node: ProjectNode,
    /** Of the node's file. */
    readonly text: string,
  ) {
    const [below, above] = [yamlConfig.below(node), yamlConfig.above(node)];
    const [lower, higher] = [below.flatMap((layer) => layer.settings), above.flatMap((layer) => layer.settings)];
    this.notes = [...below, ...above];
    this.config = mergeConfig(node, [...lower, ...higher], [], true);
    this.ownReferences = [];
    if (node.kind !== 'model' && node.kind !== 'snapshot') return;

    const run = new Run(project, { node, name: provisionalName(project, node), config: this.config }, undefined);
    const { error, guesses } = evaluateNode(run, node, text);
    const calls = run.trace.configCalls;
    const mayHaveSkippedCall = guesses.length > 0 && (text.match(/\bconfig\s*\(/g)?.length ?? 0) > calls.length;
    const inline = calls.flatMap((call) => call.settings);
    this.config = mergeConfig(node, [...lower, ...inline, ...higher], calls, !error && !mayHaveSkippedCall);
    const problems = inline
      .filter(({ key }) => key === 'meta')
      .flatMap(({ tree, valueLocation }) =>
        traitProblems({ path: valueLocation.path, node: fieldOf(tree, 'highwater') }),
      );
    if (problems.length > 0) this.notes.push({ problems, unset: [] });
    this.ownReferences = placed(run.trace.references, homeOf(node));
  }

  get name(): RelationName {
    this.generatedName ??= nameOf(this.project, this.node, this.config);
    return this.generatedName;
  }

  /** dbt renders hooks while parsing too, to find the references in them. */
  get references(): readonly WrittenReference[] {
    const hooks = [...this.config.preHooks, ...this.config.postHooks];
    this.allReferences ??= this.ownReferences.concat(
      hooks.flatMap((hook) => {
        if (typeof hook.sql !== 'string' || !hasJinja(hook.sql)) return [];
        const run = new Run(this.project, this, undefined);
        evaluateHook(run, hook, this.textOf(hook.setting.valueLocation.path));
        return placed(run.trace.references, hook.setting.valueLocation);
      }),
    );
    return this.allReferences;
  }

  /** The text of the node's own file, or of one that configures it. */
  textOf(path: string): string {
    return path === this.node.path ? this.text : (this.project.inputs.files.get(path) ?? '');
  }
}

function placed(references: readonly WrittenReference[], home: Location): WrittenReference[] {
  return references.map((written) => ({ ...written, location: attached(written.location, home) }));
}
