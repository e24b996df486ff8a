import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { answerOf, oraclePath, oracleQuestions, recordingText } from '../../support/translation';
import { pythonEnvironment } from '../tools/python';

// `npm run test:spark -- translation --update` rewrites the recording that `npm test` replays.
test('Spark still gives the recorded answers', async () => {
  const { python, env } = pythonEnvironment('spark');
  const cwd = mkdtempSync(join(tmpdir(), 'highwater-spark-'));
  onTestFinished(() => rmSync(cwd, { recursive: true }));
  const questions = oracleQuestions('spark');
  const script = new URL('ask-spark.py', import.meta.url).pathname;
  const output = execFileSync(python, [script], {
    cwd,
    env,
    input: JSON.stringify(questions),
    encoding: 'utf8',
    stdio: 'pipe',
  });
  const results = JSON.parse(output);
  const answers = Object.fromEntries(questions.queries.map((query, index) => [query, answerOf(results[index])]));
  await expect(recordingText(answers)).toMatchFileSnapshot(oraclePath('recorded-spark.json'));
});
