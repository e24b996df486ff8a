import { join } from 'node:path';
import { afterEach, expect, test } from 'vitest';
import { nodeWorker } from '../../server/src/worker/rpc/spawn-node';
import { Cancelled, SupervisedWorker } from '../../server/src/worker/rpc/supervised-worker';
import { folderWith } from '../support/folders';

const script = `
const { parentPort, threadId } = require('node:worker_threads');
let restored;
parentPort.on('message', ({ method, params }) => {
  if (method === 'restore') restored = params;
  if (method === 'spin') { parentPort.postMessage({ kind: 'progress' }); for (;;); }
  if (method === 'die') process.exit(1);
  if (method === 'refuse') return parentPort.postMessage({ kind: 'failure', message: 'no', isInputError: true });
  parentPort.postMessage({ kind: 'result', value: { threadId, restored } });
});`;

type Api = Record<'ask' | 'spin' | 'die' | 'refuse', (params: null) => { threadId: number; restored: string }>;
let worker: SupervisedWorker<Api>;

function supervise(silenceLimit = 60_000) {
  const spawn = nodeWorker(join(folderWith({ 'worker.cjs': script }), 'worker.cjs'));
  worker = new SupervisedWorker<Api>({ spawn, silenceLimit, restore: () => [{ method: 'restore', params: 'state' }] });
}

afterEach(() => worker.dispose());

test('an endless call is stopped, and the next one finds the state restored', async () => {
  supervise(2000);
  await expect(worker.call('spin', null)).rejects.toThrow(/more than 2 seconds/);
  expect((await worker.call('ask', null)).restored).toBe('state');
});

test('a dead worker is replaced, even for calls that were already waiting', async () => {
  supervise();
  const [before, death, after] = await Promise.allSettled([
    worker.call('ask', null),
    worker.call('die', null),
    worker.call('ask', null),
  ]);
  expect([before.status, death.status]).toEqual(['fulfilled', 'rejected']);
  expect(after).toMatchObject({ value: { restored: 'state' } });
});

test('cancelling ends a running call', async () => {
  supervise();
  const cancellation = new AbortController();
  const call = worker.call('spin', null, { signal: cancellation.signal, onProgress: () => cancellation.abort() });
  await expect(call).rejects.toBeInstanceOf(Cancelled);
  expect((await worker.call('ask', null)).restored).toBe('state');
});

test('a refused request keeps the worker', async () => {
  supervise();
  const { threadId } = await worker.call('ask', null);
  await expect(worker.call('refuse', null)).rejects.toThrow('no');
  expect((await worker.call('ask', null)).threadId).toBe(threadId);
});
