/** In milliseconds. Aborting costs a restart of the worker, which pays only when the work looks like a runaway. */
const PATIENCE = 4000;

/** Runs one job at a time. Requests that come in meanwhile are answered by one more run, with the latest state. */
export class LatestOnly {
  /** Whether a request is waiting for its run. */
  isDue = false;
  private running: AbortController | undefined;
  private impatience: ReturnType<typeof setTimeout> | undefined;

  /** No job starts before `ready`, so a slow start is never taken for a runaway. */
  constructor(
    private readonly ready: Promise<unknown>,
    private readonly job: (controller: AbortController, isOutdated: () => boolean) => Promise<void>,
  ) {}

  request(): void {
    if (this.isDue) return;
    this.isDue = true;
    const { running } = this;
    if (running) this.impatience = setTimeout(() => running.abort(), PATIENCE);
    else void this.run();
  }

  private async run(): Promise<void> {
    await this.ready;
    while (this.isDue) {
      this.isDue = false;
      this.running = new AbortController();
      await this.job(this.running, () => this.isDue);
      clearTimeout(this.impatience);
    }
    this.running = undefined;
  }
}
