import { setFlagsFromString } from 'node:v8';
import * as duckdb from '@duckdb/duckdb-wasm/blocking';
import type { Engine } from '../../core/simulate/engine';
import { createEngine } from './create-engine';

// By default V8 spends seconds optimising code that tiny statements never repay. With this budget it optimises
// only the loops that a large table keeps busy.
const TIERING_BUDGET = 1_000_000_000;

/** `wasmPath` is the location of duckdb-eh.wasm. */
export function createNodeEngine(wasmPath: string): Promise<Engine> {
  setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET}`);
  setFlagsFromString('--wasm-lazy-validation');
  return createEngine(duckdb.createDuckDB, duckdb.NODE_RUNTIME, wasmPath);
}
