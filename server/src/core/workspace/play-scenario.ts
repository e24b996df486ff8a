import type { SourceProblem } from '../../protocol/positions';
import type { PreviewRequest, ProjectFile } from '../../protocol/preview';
import type { ScenarioResult } from '../../protocol/report';
import type { Compiler } from '../compile/compiler';
import { type DataFile, decodeDataFile } from '../data/data-file';
import { readScenario } from '../scenario/read-scenario';
import type { Content, Scenario } from '../scenario/scenario';
import { writeScenario } from '../scenario/write-scenario';
import type { Engine } from '../simulate/engine';
import { runScenario } from '../simulate/run-scenario';
import { InputError } from '../text/input-error';
import { LineIndex } from '../text/line-index';
import { defaultScenario } from '../verify/default-scenario';
import { findModel } from './find-model';

/** The content of a scenario's data files, by their paths from the dbt project. */
export type DataFiles = ReadonlyMap<string, Uint8Array>;

export interface Simulator {
  readonly engine: Engine;
  /** The project as it is now, on its own adapter or on another. */
  compiler(adapter?: string): Compiler;
}

export interface Played {
  readonly compiler: Compiler;
  readonly scenarioText: string;
  readonly result: ScenarioResult;
}

/** Plays the request's scenario, or one made up for its model. */
export async function playScenario(
  simulator: Simulator,
  request: PreviewRequest & { dataFiles: DataFiles },
): Promise<Played | { problems: SourceProblem[] }> {
  if (!request.scenario) return playGenerated(simulator, request);
  const reading = readScenarioFile(request.scenario);
  if ('problems' in reading) return reading;
  const compiler = simulator.compiler(request.adapter ?? reading.scenario.adapter);
  const scenario = { ...reading.scenario, model: findModel(compiler, request.model ?? reading.scenario.model).label };
  const dataFiles = new Map<string, DataFile>();
  for (const { path, format } of filesOf(scenario)) {
    const bytes = request.dataFiles.get(path);
    if (bytes && !dataFiles.has(path)) dataFiles.set(path, await decodeDataFile(path, format, bytes));
  }
  const result = runScenario(compiler, simulator.engine, scenario, { dataFiles });
  return { compiler, scenarioText: request.scenario.text, result };
}

function playGenerated({ engine, compiler: compilerFor }: Simulator, request: PreviewRequest): Played {
  if (request.model === undefined) throw new InputError('Name a model or a scenario.');
  const compiler = compilerFor(request.adapter);
  const model = findModel(compiler, request.model).label;
  const generated = defaultScenario(compiler, engine, model, { seed: request.seed, preset: request.preset });
  if ('reason' in generated) return { compiler, scenarioText: '', result: { ...generated, model } };
  const result = runScenario(compiler, engine, generated.scenario);
  if (!('reason' in result)) result.assumptions = [...new Set([...generated.assumptions, ...result.assumptions])];
  return { compiler, scenarioText: writeScenario(generated.scenario), result };
}

export function readScenarioFile({ path, text }: ProjectFile): { scenario: Scenario } | { problems: SourceProblem[] } {
  const reading = readScenario(path, text);
  if ('scenario' in reading) return reading;
  const lines = new LineIndex(text);
  return {
    problems: reading.problems.map(({ message, location }) => ({ message, path, range: lines.rangeOf(location.span) })),
  };
}

/** The data files that a host must read before a scenario can be played. */
export function dataFilePaths(file: ProjectFile): string[] {
  const reading = readScenario(file.path, file.text);
  return 'scenario' in reading ? [...new Set(filesOf(reading.scenario).map(({ path }) => path))] : [];
}

function filesOf(scenario: Scenario): Extract<Content, { kind: 'file' }>[] {
  return scenario.runs
    .flatMap(({ given, expect }) => [
      ...given.map(({ content }) => content),
      expect?.kind === 'content' ? expect.content : undefined,
    ])
    .filter((content) => content?.kind === 'file');
}
