import type { SpawnWorker } from './messages';

/** The first worker is started at once, so that it reads its script while the wasm is still on its way. */
export function browserWorker(scriptBlobUrl: string): SpawnWorker {
  const started = [new Worker(scriptBlobUrl)];
  return ({ onReply, onDeath }) => {
    const worker = started.pop() ?? new Worker(scriptBlobUrl);
    worker.addEventListener('message', (event) => onReply(event.data));
    worker.addEventListener('error', (event) => onDeath(event.message));
    return { post: (call) => worker.postMessage(call), terminate: () => worker.terminate() };
  };
}
