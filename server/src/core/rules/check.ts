import type { CheckReport, ModelStatus } from '../../protocol/diagnostics';
import type { Compiler } from '../compile/compiler';
import { projectFacts } from '../facts/project-facts';
import type { ModelNode, ProjectNode } from '../project/nodes';
import { contextOf } from './context';
import { withLineEndings } from './fixes/fix';
import { nearestName } from './nearest-name';
import { notices } from './notices';
import { rules } from './registry';
import { type Reported, Reporter } from './reported';
import type { Fix, Rule } from './rule';
import { isSuppressedInFile } from './suppression';

export interface ModelCheck {
  readonly problems: readonly Reported[];
  /** Set for an incremental model. */
  readonly status?: ModelStatus;
}

export interface ProjectCheck {
  readonly problems: readonly Reported[];
  readonly models: readonly ModelStatus[];
}

/** Checks these nodes, or else the whole project, and adds the problems of the project's own files. */
export function checkProject(compiler: Compiler, nodes: readonly ProjectNode[] = compiler.nodes()): ProjectCheck {
  const checks = nodes.map((node) => checkModel(compiler, node));
  const problems = [...projectProblems(compiler, nodes), ...checks.flatMap((check) => check.problems)];
  return { problems: oncePerMacro(problems), models: checks.flatMap((check) => check.status ?? []) };
}

/** Finds nothing in a disabled model, a package's model, or any other kind of node. */
export function checkModel(compiler: Compiler, node: ProjectNode, active: readonly Rule[] = rules): ModelCheck {
  if (!isOwnModel(compiler, node)) return { problems: [] };
  projectFacts(compiler).trim();
  const context = contextOf(compiler, node);
  const isIncremental = context.config.materialized === 'incremental';
  const reporter = new Reporter(compiler, node.label);
  let failure: string | undefined;
  for (const rule of active) {
    if (!(isIncremental || rule.checksEveryModel) || !isWanted(compiler, node, rule)) continue;
    try {
      let index = 0;
      for (const finding of rule.check(context)) {
        reporter.report(rule, finding, finding.fixes && lazyFixes(compiler, node, rule, index));
        index++;
      }
    } catch (error) {
      failure = `The rule ${rule.name} could not run: ${error instanceof Error ? error.message : String(error)}`;
      reporter.report(notices['rule-failed'], {
        at: { location: { path: node.path, span: { start: 0, end: 0 } } },
        message: failure,
      });
    }
  }
  const problems = reporter.problems.toSorted(byPosition);
  if (!isIncremental) return { problems };
  return {
    problems,
    status: { name: node.label, ...(failure ? { status: 'partial', reason: failure } : context.model.status) },
  };
}

/** What is wrong with the project as a whole, and each unset variable that the incremental ones among these nodes read. */
export function projectProblems(compiler: Compiler, nodes: readonly ProjectNode[]): Reported[] {
  const reporter = new Reporter(compiler, null);
  const incremental = nodes.filter(
    (node): node is ModelNode => isOwnModel(compiler, node) && compiler.config(node).materialized === 'incremental',
  );
  for (const { kind, message, location } of [...compiler.problems(), ...compiler.problemsOf(incremental)]) {
    reporter.report(notices[kind], { at: { location }, message });
  }
  const names = [...rules, ...Object.values(notices)].map(({ name }) => name);
  for (const [name, { location }] of compiler.settings.rules) {
    if (names.includes(name)) continue;
    const nearest = nearestName(name, names);
    const message = `There is no rule \`${name}\`.${nearest ? ` Did you mean \`${nearest}\`?` : ''}`;
    reporter.report(notices['invalid-setting'], { at: { location }, message });
  }
  return reporter.problems;
}

export function reportOf({ problems, models }: ProjectCheck): CheckReport {
  return { diagnostics: problems.map((problem) => problem.diagnostic), models: [...models] };
}

/** Runs the rule again when asked, so that a report of thousands of findings keeps no model's tree alive. */
function lazyFixes(compiler: Compiler, node: ModelNode, rule: Rule, index: number): () => Fix[] {
  return () => {
    const finding = [...rule.check(contextOf(compiler, node))][index];
    return (finding?.fixes?.() ?? []).flatMap((fix) => (fix ? [withLineEndings(fix, compiler.files)] : []));
  };
}

function isOwnModel(compiler: Compiler, node: ProjectNode): node is ModelNode {
  return node.kind === 'model' && node.packageName === compiler.projectName && compiler.config(node).enabled;
}

function isWanted(compiler: Compiler, node: ModelNode, { name, hazard }: Rule): boolean {
  if (compiler.settings.rules.get(name)?.value === 'off' || isSuppressedInFile(compiler, name, node.path)) return false;
  return hazard === undefined || !compiler.declared(node).traits.accept?.value.includes(hazard);
}

/** A hint about a shared macro is about a house convention, and saying it once is enough. */
function oncePerMacro(problems: readonly Reported[]): Reported[] {
  const seen = new Set<string>();
  return problems.filter(({ diagnostic: { rule, severity }, macro }) => {
    if (severity !== 'hint' || !macro) return true;
    const identity = `${rule} ${macro.path} ${macro.span.start}`;
    return !seen.has(identity) && seen.add(identity);
  });
}

function byPosition({ location: a }: Reported, { location: b }: Reported): number {
  return a.path === b.path ? a.span.start - b.span.start : a.path < b.path ? -1 : 1;
}
