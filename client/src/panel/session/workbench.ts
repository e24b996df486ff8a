import type { ProjectInputs } from '../../../../server/src/core/project/inputs';
import type { FileChange } from '../../../../server/src/protocol/panel';
import type { SimulationClient } from '../../../../server/src/worker/simulation-client';

export type Simulation = Pick<SimulationClient, 'load' | 'update' | 'preview' | 'verify' | 'advise' | 'exportFile'>;

/** Holds back the project's changes, and hands them to the worker in one piece when there is work for it. */
export class Workbench {
  /** Goes up whenever the project changes, so that a result can tell that it is out of date. */
  revision = 0;
  isStarted = false;
  private inputs: ProjectInputs | undefined;
  private readonly changes = new Map<string, FileChange>();
  private delivered: Promise<unknown> = Promise.resolve();

  constructor(private readonly simulation: Promise<Simulation>) {}

  load(inputs: ProjectInputs): void {
    this.inputs = inputs;
    this.changes.clear();
    this.revision++;
  }

  change(change: FileChange): void {
    this.changes.set(change.path, change);
    this.revision++;
  }

  /** The worker, once it has every change so far. */
  upToDate(): Promise<Simulation> {
    const delivery = this.delivered.then(() => this.deliver());
    this.delivered = delivery.catch(() => undefined);
    return delivery;
  }

  /** What fails to arrive stays here for the next time. */
  private async deliver(): Promise<Simulation> {
    const simulation = await this.simulation;
    const { inputs } = this;
    if (inputs) await simulation.load(inputs);
    if (this.inputs === inputs) this.inputs = undefined;
    const changes = [...this.changes.values()];
    if (changes.length > 0) await simulation.update(changes);
    for (const change of changes) if (this.changes.get(change.path) === change) this.changes.delete(change.path);
    this.isStarted = true;
    return simulation;
  }
}
