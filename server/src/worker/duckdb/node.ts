import * as duckdb from '@duckdb/duckdb-wasm/blocking';
import type { Engine } from '../../core/engine/engine';
import { tuneWasm } from '../../host/tune-wasm';
import { createEngine } from './create-engine';

/** `wasmPath` is the location of duckdb-eh.wasm. */
export function createNodeEngine(wasmPath: string): Promise<Engine> {
  tuneWasm();
  return createEngine(duckdb.createDuckDB, duckdb.NODE_RUNTIME, wasmPath);
}
