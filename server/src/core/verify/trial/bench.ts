import type { Compiler } from '../../compile/compiler';
import type { Engine } from '../../engine/engine';
import { type ProjectFacts, projectFacts } from '../../facts/project-facts';
import type { BuildableNode } from '../../project/nodes';
import { CannotTell } from '../../simulate/outcomes';
import { InputError } from '../../text/input-error';
import type { History } from '../data/history';
import { HistoryWriter } from '../data/history-writer';
import { type Schedule, scheduleOf } from '../data/schedule';
import type { NewWriter } from '../hazards/hazard';
import { branchToRead } from '../inputs/branches';
import { cutsOf } from '../inputs/cuts';
import { narrowKeys } from '../inputs/keys';
import { inferWorld, type World } from '../inputs/world';
import { Judge } from './judge';
import { Player } from './player';

/** A model set up for trials: its inputs inferred, and seen to give it rows. */
export interface Bench {
  readonly world: World;
  readonly schedule: Schedule;
  readonly newWriter: NewWriter;
  readonly player: Player;
  readonly judge: Judge;
}

export interface BenchOptions {
  readonly seed?: number | undefined;
  /** An earlier version of the project, which makes the first run of every history. */
  readonly since?: Compiler | undefined;
  /** The history whose first run must build a table with rows. */
  readonly probe: (writer: HistoryWriter) => History;
  /** Whether rows after its last run will do, as for a model that reads only the day on which it runs. */
  readonly mayStartEmpty?: boolean;
}

export function modelNamed(compiler: Compiler, name: string): BuildableNode {
  const node = compiler.node(name);
  if (node?.kind !== 'model' && node?.kind !== 'snapshot')
    throw new InputError(`The project has no model named ${name}.`);
  return node;
}

/** Tries each cut of the ancestors, the farthest first. Throws `CannotTell` if none gives the model rows. */
export function setUpBench(compiler: Compiler, engine: Engine, model: BuildableNode, options: BenchOptions): Bench {
  const facts = projectFacts(compiler);
  const versions = (['full', 'incremental'] as const).flatMap((branch) => branchToRead(facts, model, branch) ?? []);
  if (versions.length === 0 && !hasBrokenTemplate(facts, model))
    throw new CannotTell(facts.model(model).status.reason ?? 'The model cannot be read.');
  const earlier = options.since?.node(model.id);
  const earlierSql = earlier?.kind === 'model' ? options.since?.render(earlier, { branch: 'full' }) : undefined;
  const earlierBranch = earlierSql && facts.parse(model, earlierSql).parsed;
  if (earlierBranch) versions.push(earlierBranch);

  let obstacle = new CannotTell('The model reads no table.');
  for (const cut of cutsOf(facts, model)) {
    try {
      const world = inferWorld(facts, model, cut, versions);
      const schedule = scheduleOf(world);
      const player = new Player(world, engine, options.since);
      const newWriter = (): HistoryWriter => new HistoryWriter(world, schedule, options.seed ?? 0);
      const bench = { world, schedule, newWriter, player, judge: new Judge(world, player) };
      checkFirstBuild(bench, options);
      return bench;
    } catch (error) {
      if (!(error instanceof CannotTell)) throw error;
      obstacle = error;
    }
  }
  throw obstacle;
}

function checkFirstBuild({ world, newWriter, player, judge }: Bench, { probe, mayStartEmpty }: BenchOptions): void {
  const history = probe(newWriter());
  const { error, table } = player.result(history.slice(0, 1));
  if (error !== null) {
    if (!failsOnAnyInputs(world, error))
      throw new CannotTell(`The first build fails on the inputs that were inferred. ${error}`);
    return;
  }
  if (!table || table.rowCount === 0) {
    if (mayStartEmpty && player.result(history).table?.rowCount) return;
    throw new CannotTell("No generated row passes the model's joins and filters.");
  }
  if (!judge.keyFault(table)) return;
  const assumptions = narrowKeys(world);
  const narrowed = player.result(probe(newWriter()).slice(0, 1)).table;
  if (narrowed && !judge.keyFault(narrowed)) world.assumptions.push(...assumptions);
}

/** A config that dbt refuses, a broken template or query, or a first build that reads the table which it is to make. */
function failsOnAnyInputs({ facts, model, strategy }: World, error: string): boolean {
  const { identifier } = facts.compiler.relationOf(model);
  const namesOwnTable = error
    .toLowerCase()
    .split(/[^\w$]+/)
    .includes(identifier.toLowerCase());
  const isInvalid = /not valid SQL/.test(error) && !facts.model(model).full.rendered.readsWarehouse;
  return (
    strategy.refusals.length > 0 ||
    hasBrokenTemplate(facts, model) ||
    isInvalid ||
    (namesOwnTable && /does not exist/.test(error) && !/column/i.test(error))
  );
}

function hasBrokenTemplate(facts: ProjectFacts, model: BuildableNode): boolean {
  const { error, readsWarehouse } = facts.model(model).full.rendered;
  return (error?.kind === 'syntax' || error?.kind === 'runtime') && !readsWarehouse;
}
