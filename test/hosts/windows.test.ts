import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildSync } from 'esbuild';
import { beforeAll, expect, test } from 'vitest';
import { builtProgram } from '../support/command-line';
import { folderWith } from '../support/folders';
import { condaPackage, requireDebianPackages } from '../support/machine';

let seen: Awaited<ReturnType<typeof import('./windows-session').session>>;

/** Node for Windows runs under Wine, which shows this machine's root as the drive Z. */
beforeAll(() => {
  requireDebianPackages('wine', 'wine64');
  const node = join(condaPackage('nodejs=20.20.0', 'win-64'), 'node.exe');
  const folder = folderWith();
  const [script, results] = [join(folder, 'session.cjs'), join(folder, 'results.json')];
  const stdin = {
    resolveDir: 'test/hosts',
    contents: `import { session } from './windows-session';
      const [results, ...args] = process.argv.slice(2);
      session(...args).then((seen) => require('node:fs').writeFileSync(results, JSON.stringify(seen)));`,
  };
  buildSync({ stdin, outfile: script, bundle: true, platform: 'node' });
  const env = {
    PATH: process.env.PATH,
    HOME: folder,
    LANG: 'C.UTF-8',
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
  };
  // Node for Windows cannot write to a Unix pipe.
  const wine = (...args: string[]) => spawnSync('wine', args, { env, stdio: 'ignore', timeout: 300_000 });
  const onDriveZ = (path: string) => `Z:${path}`;
  writeFileSync(results, '');
  wine('winecfg', '-v', 'win10');
  wine(node, ...[script, results, builtProgram(), folderWith({}, 'examples/shop')].map(onDriveZ));
  seen = JSON.parse(readFileSync(results, 'utf8'));
});

test('it is Windows', () => {
  expect(seen.platform).toBe('win32');
});

test('check finds a model by a path in any spelling, and marks the same range in CRLF text', () => {
  const range = { start: { line: 5, character: 6 }, end: { line: 5, character: 59 } };
  const finding = expect.objectContaining({
    rule: 'missing-lookback',
    path: 'models/mistakes/orders_strict.sql',
    range,
  });
  expect(seen.checks).toHaveLength(4);
  for (const { diagnostics } of seen.checks) expect(diagnostics).toContainEqual(finding);
});

test('scenarios run, and --fix keeps the line endings', () => {
  expect(seen.scenarios).toMatchObject([{ path: 'highwater/orders_late_row.yml', passed: true }]);
  expect(seen.fixed).toContain('dateadd');
  expect(seen.fixed).toMatch(/^([^\n]*\r\n)+$/);
});

test("the language server reports on an unsaved buffer under the editor's own URI", () => {
  expect(seen.rulesInBuffer).toContain('missing-lookback');
});
