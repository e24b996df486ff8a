/** In milliseconds. Aborting costs a restart of the worker, which pays only when the work looks like a runaway. */
const PATIENCE = 4000;

/** Runs one job at a time. Requests that come in meanwhile are answered by one more run, with the latest state. */
export class LatestOnly {
  private running: AbortController | undefined;
  private impatience: ReturnType<typeof setTimeout> | undefined;

  constructor(private readonly job: (controller: AbortController, isOutdated: () => boolean) => Promise<void>) {}

  request(): void {
    const { running } = this;
    if (running) this.impatience ??= setTimeout(() => running.abort(), PATIENCE);
    else void this.run();
  }

  private async run(): Promise<void> {
    const isOutdated = (): boolean => this.impatience !== undefined;
    this.running = new AbortController();
    await this.job(this.running, isOutdated);
    const runsAgain = isOutdated();
    clearTimeout(this.impatience);
    this.impatience = undefined;
    this.running = undefined;
    if (runsAgain) this.request();
  }
}
