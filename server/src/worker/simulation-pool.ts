import { availableParallelism } from 'node:os';
import { join } from 'node:path';
import type { ProjectInputs } from '../core/project/inputs';
import { nodeWorker } from './rpc/spawn-node';
import { SimulationClient, type SimulationHost } from './simulation-client';

/** Each worker holds an engine and its own copy of the project, some 400 MB in all. */
const MAX_WORKERS = 16;

/** A client whose worker is a Node thread. `bundleDir` holds the built worker and the wasm files. */
export function nodeSimulation(bundleDir: string, readDataFile: SimulationHost['readDataFile']): SimulationClient {
  return new SimulationClient({
    spawn: nodeWorker(join(bundleDir, 'worker-node.js')),
    wasm: { sqlParser: join(bundleDir, 'sql-parser.wasm'), duckdb: join(bundleDir, 'duckdb.wasm.gz') },
    readDataFile,
  });
}

export interface Pool {
  createClient(): SimulationClient;
  readonly inputs: ProjectInputs;
  /** How many items repay the start of one more worker. */
  readonly itemsPerWorker: number;
}

/** Works through `items` on every core, and returns the results in the items' order. */
export async function mapOnWorkers<Item, Result>(
  pool: Pool,
  items: readonly Item[],
  work: (client: SimulationClient, item: Item) => Promise<Result>,
): Promise<Result[]> {
  const size = Math.min(availableParallelism(), MAX_WORKERS, Math.ceil(items.length / pool.itemsPerWorker));
  const clients = Array.from({ length: size }, pool.createClient);
  const waiting = items.entries();
  const results: Result[] = [];
  try {
    await Promise.all(
      clients.map(async (client) => {
        await client.load(pool.inputs);
        for (const [index, item] of waiting) results[index] = await work(client, item);
      }),
    );
    return results;
  } finally {
    for (const client of clients) client.dispose();
  }
}
