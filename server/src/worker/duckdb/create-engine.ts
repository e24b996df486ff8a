import type { DuckDBBindings, DuckDBBundles, DuckDBRuntime, Logger } from '@duckdb/duckdb-wasm/blocking';
import type { Engine } from '../../core/engine/engine';
import { DuckDbEngine } from './duckdb-engine';
import { callTextFunction } from './text-functions';

type CreateBindings = (bundles: DuckDBBundles, logger: Logger, runtime: DuckDBRuntime) => Promise<DuckDBBindings>;

/** Starts DuckDB with the blocking bindings of either platform. */
export async function createEngine(
  createBindings: CreateBindings,
  runtime: DuckDBRuntime,
  wasmLocation: string,
): Promise<Engine> {
  const bundle = { mainModule: wasmLocation, mainWorker: '' };
  const silent: Logger = { log: () => undefined };
  const bindings = await createBindings({ mvp: bundle, eh: bundle }, silent, {
    ...runtime,
    callScalarUDF: callTextFunction,
  });
  await bindings.instantiate(() => undefined);
  return new DuckDbEngine(bindings);
}
