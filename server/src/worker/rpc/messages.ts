/** A worker's methods: each takes one structured-cloneable value and returns another. */
export type Methods<Api> = { [Name in keyof Api]: (params: never) => unknown };

export type ParamsOf<Api extends Methods<Api>, Name extends keyof Api> = Parameters<Api[Name]>[0];

export type ResultOf<Api extends Methods<Api>, Name extends keyof Api> = Awaited<ReturnType<Api[Name]>>;

export interface Call {
  method: string;
  params: unknown;
}

export type Reply =
  | { kind: 'result'; value: unknown }
  /** `isInputError`: the request was at fault, and the worker is still sound. */
  | { kind: 'failure'; message: string; isInputError: boolean }
  | { kind: 'progress'; value: unknown }
  | { kind: 'alive' };

/** What Node's and the browser's workers have in common. */
export interface WorkerHandle {
  post(call: Call): void;
  terminate(): void;
}

export interface WorkerEvents {
  onReply(reply: Reply): void;
  onDeath(reason: string): void;
}

export type SpawnWorker = (events: WorkerEvents) => WorkerHandle;
