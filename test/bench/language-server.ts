import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startLanguageClient } from '../support/language-client';
import { percentile, program, samples } from './timing';

const status = (pid: number, field: string) =>
  execFileSync('ps', ['-o', `${field}=`, '-p', `${pid}`], { encoding: 'utf8' }).trim();

/** From starting the server to its first diagnostics; then keystrokes, once the whole project has been checked. */
export async function timeLanguageServer(project: string, path: string) {
  const text = readFileSync(join(project, path), 'utf8');
  const start = performance.now();
  const client = await startLanguageClient(program, project);
  await client.type(path, text);
  const first = performance.now() - start;

  for (let before = ''; before !== status(client.pid, 'time'); await sleep(2000)) before = status(client.pid, 'time');
  // Each keystroke changes a select list. One in a comment would be answered from the parser's cache.
  const edited = (index: number) => text.replace(/^\s*select\b(\s+distinct)?/im, `$& ${index} + 1 as typed,`);
  if (edited(0) === text) throw new Error(`No line of ${path} starts a select.`);
  const keystrokes = await samples(100, (index) => client.type(path, edited(index)));
  const megabytes = Number(status(client.pid, 'rss')) / 1024;
  client.stop();
  return { first, keystroke: percentile(keystrokes, 0.95), megabytes };
}
