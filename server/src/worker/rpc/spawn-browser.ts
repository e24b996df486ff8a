import type { SpawnWorker } from './messages';

/** A webview may only start a worker from a blob URL. */
export function browserWorker(scriptBlobUrl: string): SpawnWorker {
  return ({ onReply, onDeath }) => {
    const worker = new Worker(scriptBlobUrl);
    worker.addEventListener('message', (event) => onReply(event.data));
    worker.addEventListener('error', (event) => onDeath(event.message));
    return { post: (call) => worker.postMessage(call), terminate: () => worker.terminate() };
  };
}
