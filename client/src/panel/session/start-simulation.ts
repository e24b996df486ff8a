import type { PanelAssets } from '../../../../server/src/protocol/panel';
import { browserWorker } from '../../../../server/src/worker/rpc/spawn-browser';
import { SimulationClient } from '../../../../server/src/worker/simulation-client';
import type { EditorLink } from './editor-link';

/** A webview can start a worker only from a blob, and that worker can fetch only blobs. */
export async function startSimulation(assets: PanelAssets, editor: EditorLink): Promise<SimulationClient> {
  const [worker, sqlParser, duckdb] = await Promise.all([
    blobUrl(assets.worker, 'text/javascript'),
    blobUrl(assets.sqlParser, 'application/gzip'),
    blobUrl(assets.duckdb, 'application/gzip'),
  ]);
  const simulation = new SimulationClient({
    spawn: browserWorker(worker),
    wasm: { sqlParser, duckdb },
    readDataFile: (path) => editor.call('readDataFile', path),
  });
  await simulation.warmUp();
  return simulation;
}

async function blobUrl(address: string, type: string): Promise<string> {
  const response = await fetch(address);
  if (!response.ok) throw new Error(`${address.split('/').at(-1)} could not be read. Try reinstalling the extension.`);
  return URL.createObjectURL(new Blob([await response.blob()], { type }));
}
