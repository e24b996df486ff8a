import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parentPort } from 'node:worker_threads';
import { loadSqlParser } from '../../core/sql/polyglot';
import { serve } from '../../worker/rpc/serve';
import { AnalysisService } from './analysis-service';

const listener = serve(
  (reporter) => new AnalysisService(reporter),
  (reply) => parentPort?.postMessage(reply),
);
// Calls wait in the port until there is a listener.
void loadSqlParser(readFileSync(join(__dirname, 'sql-parser.wasm'))).then(() => parentPort?.on('message', listener));
