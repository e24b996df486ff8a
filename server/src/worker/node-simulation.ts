import { join } from 'node:path';
import { nodeWorker } from './rpc/spawn-node';
import { SimulationClient, type SimulationHost } from './simulation-client';

/** A client whose worker is a Node thread. `bundleDir` holds the built worker and the wasm files. */
export function nodeSimulation(bundleDir: string, readDataFile: SimulationHost['readDataFile']): SimulationClient {
  return new SimulationClient({
    spawn: nodeWorker(join(bundleDir, 'worker-node.js')),
    wasm: { sqlParser: join(bundleDir, 'sql-parser.wasm'), duckdb: join(bundleDir, 'duckdb.wasm.gz') },
    readDataFile,
  });
}
