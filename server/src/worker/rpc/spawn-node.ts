import { Worker } from 'node:worker_threads';
import type { SpawnWorker } from './messages';

/** Deep SQL and templates recurse; the default of 4 MB is not enough for the nesting that we allow. */
const stackSizeMb = 16;

export function nodeWorker(script: string): SpawnWorker {
  return ({ onReply, onDeath }) => {
    const worker = new Worker(script, { resourceLimits: { stackSizeMb } });
    worker.on('message', onReply);
    worker.on('error', (error) => onDeath(error.message));
    worker.on('exit', () => onDeath('The worker ended unexpectedly.'));
    return { post: (call) => worker.postMessage(call), terminate: () => void worker.terminate() };
  };
}
