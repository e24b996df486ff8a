import { loadSqlParser } from '../core/sql/polyglot';
import { createBrowserEngine } from './duckdb/browser';
import { serve } from './rpc/serve';
import { type StartEngine, simulationService } from './simulation-service';

const startEngine: StartEngine = async ({ duckdb, sqlParser }) => {
  const parser = WebAssembly.compileStreaming(fetch(sqlParser)).then(loadSqlParser);
  const [engine] = await Promise.all([createBrowserEngine(duckdb), parser]);
  return engine;
};

const listener = serve(
  (reporter) => simulationService(startEngine, reporter),
  (reply) => self.postMessage(reply),
);
self.addEventListener('message', (event) => void listener(event.data));
