import { type Document, isMap, isNode, isPair, isScalar, isSeq, parseDocument, visit } from 'yaml';
import type { z } from 'zod';
import type { Location, Span } from '../text/span';
import { scenarioFile } from './file-schema';
import { type Fault, type FilePath, ScenarioBuilder } from './from-file';
import { MAX_NESTING, MAX_SCENARIO_CHARACTERS } from './limits';
import type { Scenario } from './scenario';

export interface ScenarioProblem {
  readonly message: string;
  readonly location: Location;
}

export type ScenarioReading = { readonly scenario: Scenario } | { readonly problems: readonly ScenarioProblem[] };

/** Reads a scenario file. `path` is relative to the dbt project. */
export function readScenario(path: string, text: string): ScenarioReading {
  const refuse = (message: string, span: Span = { start: 0, end: 0 }): ScenarioReading => ({
    problems: [{ message, location: { path, span } }],
  });
  if (text.length > MAX_SCENARIO_CHARACTERS) {
    return refuse(`A scenario can have at most ${MAX_SCENARIO_CHARACTERS} characters. Move its rows to a \`file\`.`);
  }
  const document = parseDocument(text, { prettyErrors: false, merge: true, logLevel: 'silent' });
  const [syntaxError] = document.errors;
  if (syntaxError) {
    const [start, end] = syntaxError.pos;
    return refuse(`This is not valid YAML: ${syntaxError.message}.`, { start, end: Math.min(end, text.length) });
  }
  if (!isMap(document.contents)) return refuse('A scenario is a map with `model` and `runs`.');

  let data: unknown;
  try {
    keepNumbersAsWritten(document);
    data = document.toJS();
    // Refuses an alias that contains itself.
    JSON.stringify(data);
  } catch (error) {
    return refuse(`This YAML cannot be read: ${(error as Error).message.split('\n')[0]}.`);
  }

  const locate = (faults: readonly Fault[]): ScenarioReading => ({
    problems: faults.map((fault) => ({ message: fault.message, location: { path, span: spanAt(document, fault) } })),
  });
  const parsed = scenarioFile.safeParse(data);
  if (!parsed.success) return locate(parsed.error.issues.flatMap((issue) => faultsOf(issue, [], document)));
  const builder = new ScenarioBuilder(path);
  const { runs, ...header } = parsed.data;
  const scenario = { ...header, runs: builder.runs(runs) };
  return builder.faults.length > 0 ? locate(builder.faults) : { scenario };
}

/** Where a run is written, or the `model` key's value when no run is named. */
export function locateRun(text: string, run?: number): Span {
  return spanAt(parseDocument(text), { at: run === undefined ? ['model'] : ['runs', run, 'now'] });
}

/** As JavaScript numbers, `31.40`, `007` and integers above 2^53 would change. Vars and nested values stay numbers. */
function keepNumbersAsWritten(document: Document): void {
  visit(document, {
    Node(_, node, ancestors) {
      if (ancestors.length > MAX_NESTING * 2) throw new Error(`it nests more than ${MAX_NESTING} levels deep`);
      if (!isScalar(node) || typeof node.value !== 'number') return;
      const keys = ancestors.filter(isPair).map((pair) => String(pair.key));
      const inRows = keys.findLastIndex((key, depth) => depth <= 3 && rowKeys.has(key));
      const isCell = inRows >= 0 && keys.length === inRows + 2 && isPair(ancestors.at(-1));
      if (isCell && keys[1] !== 'vars') node.value = node.source;
    },
  });
}

const rowKeys = new Set(['rows', 'add', 'delete', 'where', 'set']);

function faultsOf(issue: z.core.$ZodIssue, parent: FilePath, document: Document): Fault[] {
  const at = [...parent, ...issue.path];
  if (issue.code === 'unrecognized_keys') {
    return issue.keys.map((key) => ({ at: [...at, key], onKey: true, message: `\`${key}\` is not a known key here.` }));
  }
  if (issue.code === 'invalid_union') {
    // An alternative that failed below its top level is the one that the author meant.
    const meant = issue.errors.find((issues) =>
      issues.every((inner) => inner.path.length > 0 || inner.code === 'unrecognized_keys'),
    );
    if (meant) return meant.flatMap((inner) => faultsOf(inner, at, document));
  }
  const key = String(at.findLast((step) => typeof step === 'string'));
  const isMissing = isMap(document.getIn(at.slice(0, -1), true)) && !document.hasIn(at);
  if (isMissing) return [{ at, message: `\`${key}\` is missing.` }];
  return [{ at, message: `\`${key}\`: ${issue.message.replace(/^Invalid \w+: e/, 'E').replace(/\.?$/, '.')}` }];
}

/** The deepest node on the path. A map stands for itself by its first key, to keep the squiggle short. */
function spanAt(document: Document, { at, onKey }: Omit<Fault, 'message'>): Span {
  let node: unknown = document.contents;
  for (const [depth, step] of at.entries()) {
    const pair = isMap(node) ? node.items.find((item) => String(item.key) === step) : undefined;
    const isEmpty = isScalar(pair?.value) && pair.value.source === '';
    const inMap = isEmpty || (onKey && depth === at.length - 1) ? pair?.key : pair?.value;
    const child = isSeq(node) ? node.items[Number(step)] : inMap;
    if (!isNode(child)) break;
    node = child;
  }
  if (isMap(node)) node = node.items[0]?.key ?? node;
  const [start = 0, end = 0] = (isNode(node) && node.range) || [];
  return { start, end };
}
