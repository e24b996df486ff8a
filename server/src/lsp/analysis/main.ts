import { parentPort } from 'node:worker_threads';
import { startSqlParser } from '../../host/start-sql-parser';
import { tuneForAnalysis } from '../../host/tune-for-analysis';
import { serve } from '../../worker/rpc/serve';
import { AnalysisService } from './analysis-service';

const listener = serve(
  (reporter) => new AnalysisService(reporter),
  (reply) => parentPort?.postMessage(reply),
);
tuneForAnalysis();
// Calls wait in the port until there is a listener.
void startSqlParser().then(() => parentPort?.on('message', listener));
