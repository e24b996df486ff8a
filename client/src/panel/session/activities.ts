export interface Activity {
  label: string;
  /** From 0 to 1, where it is known. */
  share?: number;
}

export interface Running {
  readonly signal: AbortSignal;
  report(activity: Activity): void;
}

/** The work that is under way or waiting in the worker, for the progress bar and its Cancel button. */
export class Activities {
  private readonly running = new Map<AbortController, Activity>();

  constructor(private readonly onChange: () => void) {}

  /** The worker takes them in turn, so the oldest is the one at work. */
  get current(): Activity | undefined {
    return this.running.values().next().value;
  }

  async run<Result>(
    label: string,
    work: (running: Running) => Promise<Result>,
    controller = new AbortController(),
  ): Promise<Result> {
    const report = (activity: Activity): void => {
      this.running.set(controller, activity);
      this.onChange();
    };
    report({ label });
    try {
      return await work({ signal: controller.signal, report });
    } finally {
      this.running.delete(controller);
      this.onChange();
    }
  }

  cancel(): void {
    for (const controller of this.running.keys()) controller.abort();
  }
}
