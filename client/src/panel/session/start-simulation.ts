import type { PanelAssets } from '../../../../server/src/protocol/panel';
import { inflated } from '../../../../server/src/worker/inflated';
import { browserWorker } from '../../../../server/src/worker/rpc/spawn-browser';
import { SimulationClient } from '../../../../server/src/worker/simulation-client';
import type { EditorLink } from './editor-link';

/** A webview can start a worker only from a blob, and that worker can fetch only blobs. */
export async function startSimulation(assets: PanelAssets, editor: EditorLink): Promise<SimulationClient> {
  const script = fetchAsset(assets.worker).then((response) => inflated(response, 'text/javascript'));
  const [spawn, sqlParser, duckdb] = await Promise.all([
    script.then(blobUrl).then(browserWorker),
    fetchAsset(assets.sqlParser).then(blobUrl),
    fetchAsset(assets.duckdb).then(blobUrl),
  ]);
  const simulation = new SimulationClient({
    spawn,
    wasm: { sqlParser, duckdb },
    readDataFile: (path) => editor.call('readDataFile', path),
  });
  await simulation.warmUp();
  return simulation;
}

async function fetchAsset(address: string): Promise<Response> {
  const response = await fetch(address);
  if (response.ok) return response;
  const name = address.split('/').at(-1);
  throw new Error(
    `The editor did not hand over ${name} (status ${response.status}). If this lasts, reinstall the extension.`,
  );
}

async function blobUrl(response: Response): Promise<string> {
  return URL.createObjectURL(await response.blob());
}
