import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, test } from 'vitest';
import { folderWith } from '../support/folders';

function packed() {
  const folder = folderWith();
  execFileSync('npm', ['pack', '--pack-destination', folder], { stdio: 'pipe' });
  return join(folder, readdirSync(folder)[0]!);
}

test.each([
  ['npm pack', packed],
  ['a git URL', () => `git+${pathToFileURL(resolve('.'))}`],
])('the CLI installs outside the checkout from %s, and checks and previews there', (_, specifier) => {
  const cwd = folderWith({ 'package.json': '{}' }, 'examples/shop');
  execFileSync('npm', ['install', '--no-audit', '--no-fund', specifier()], { cwd, stdio: 'pipe' });
  const highwater = (...args: string[]) =>
    JSON.parse(
      spawnSync(join(cwd, 'node_modules/.bin/highwater'), [...args, '--format', 'json'], { cwd, encoding: 'utf8' })
        .stdout,
    );

  expect(highwater('check').diagnostics).toContainEqual(
    expect.objectContaining({ model: 'orders_strict', rule: 'missing-lookback' }),
  );
  expect(highwater('preview', 'orders', '--scenario', 'highwater/orders_late_row.yml').rebuilt.rows).toHaveLength(3);
  expect(existsSync(join(cwd, 'node_modules/highwater/docs/rules/missing-lookback.md'))).toBe(true);
});
