import { counted } from '../../core/text/wording';
import { Workspace } from '../../core/workspace/workspace';
import { committedInputs } from '../../host/committed-files';
import { verdictOn } from '../../worker/project-runs';
import { mapOnWorkers } from '../../worker/simulation-pool';
import { type ExitCode, exitCodeOf, gravest } from '../exit-code';
import { print, printJson, showProgress } from '../output/terminal';
import { verdictText } from '../output/verdict-text';
import { Project, type ProjectFlags } from '../project';

export async function verify(
  selectors: string[],
  flags: ProjectFlags & { seed?: number; since?: string },
): Promise<ExitCode> {
  const project = new Project(flags);
  const inputs = project.load();
  const { compiler } = new Workspace(inputs);
  const since = flags.since === undefined ? undefined : committedInputs(project.reader, inputs, flags.since);
  const nodes =
    selectors.length === 0
      ? compiler.incrementalModels()
      : project
          .select(compiler, selectors)
          .filter((node) => selectors.includes(node.label) || compiler.config(node).materialized === 'incremental');

  let started = 0;
  const pool = { createClient: project.createClient, inputs, itemsPerWorker: 1 };
  const models = await mapOnWorkers(pool, nodes, (client, { label }) => {
    showProgress(`${++started} of ${nodes.length}: ${label}`);
    return verdictOn(client, { model: label, seed: flags.seed, since });
  });
  showProgress('');

  if (flags.format === 'json') printJson({ models });
  else {
    for (const model of models) print(`${verdictText(model, project.displayPath, models.length === 1)}\n`);
    const count = (verdict: string): number => models.filter((model) => model.verdict === verdict).length;
    print(
      `${counted(models.length, 'model')}: ${count('holds')} held, ${count('breaks')} broke, ${count('unknown')} unknown.`,
    );
  }
  return gravest(models.map(({ verdict }) => exitCodeOf[verdict]));
}
