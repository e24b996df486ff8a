import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { highwater } from '../support/command-line';
import { folderWith } from '../support/folders';
import { commitAll } from '../support/git';

const shopWith = (files: Record<string, string | Uint8Array> = {}) => folderWith(files, 'examples/shop');
const STRICT = 'models/mistakes/orders_strict.sql';
const strict = readFileSync(`examples/shop/${STRICT}`, 'utf8');
const lateRow = readFileSync('examples/shop/highwater/orders_late_row.yml', 'utf8');

describe('check', () => {
  test("finds the example's mistakes and nothing in its sound models, from any folder of it, and writes nothing", () => {
    const shop = shopWith();
    const before = readdirSync(shop, { recursive: true });
    const { status, json } = highwater(join(shop, 'models'), 'check', '--format', 'json');
    const serious = json().diagnostics.filter(({ severity }) => severity !== 'hint');
    expect(serious.map(({ model, rule }) => `${model} ${rule}`).sort()).toEqual([
      'order_lines non-unique-key',
      'orders_strict missing-lookback',
      'visitor_totals aggregate-over-slice',
    ]);
    expect(status).toBe(1);
    expect(highwater(shop, 'check', 'models/sound', 'stg_orders').status).toBe(0);
    expect(readdirSync(shop, { recursive: true })).toEqual(before);
  });

  test('a file of macros stands for every model', () => {
    expect(highwater('examples/shop', 'check', 'macros/recent.sql').stdout).toBe(
      highwater('examples/shop', 'check').stdout,
    );
  });

  test('a project that is spread over workers gets the findings of each model once, in order', () => {
    const names = Array.from({ length: 450 }, (_, index) => `copy_${String(index).padStart(3, '0')}`);
    const shop = shopWith(
      Object.fromEntries(names.map((name) => [`models/copies/${name}.sql`, `${strict}-- {{ var('unset') }}`])),
    );
    const { diagnostics } = highwater(shop, 'check', 'models/copies', '--format', 'json').json();
    const modelsWith = (wanted: string) => diagnostics.filter(({ rule }) => rule === wanted).map(({ model }) => model);
    expect(modelsWith('missing-lookback')).toEqual(names);
    expect(modelsWith('unset-variable')).toHaveLength(1);
  });

  test('SARIF and GitHub output count from one and name files from the working folder', () => {
    const run = (format: string) =>
      highwater('.', 'check', 'orders_strict', '--project-dir', 'examples/shop', '--format', format);
    const result = run('sarif')
      .json()
      .runs[0].results.find(({ ruleId }) => ruleId === 'missing-lookback');
    expect(result.locations[0].physicalLocation).toMatchObject({
      artifactLocation: { uri: `examples/shop/${STRICT}` },
      region: { startLine: 6, startColumn: 7 },
    });
    expect(run('github').stdout).toContain(`::warning file=examples/shop/${STRICT},line=6,col=7,`);
  });

  test('--fix keeps the byte order mark and the line endings', () => {
    const shop = shopWith({ [STRICT]: `\uFEFF${strict.replaceAll('\n', '\r\n')}` });
    expect(highwater(shop, 'check', STRICT, '--fix').status).toBe(0);
    expect(readFileSync(join(shop, STRICT), 'utf8')).toMatch(/^\uFEFF([^\n]*\r\n)+$/);
  });

  test('--fix leaves alone a file that it could not write back whole', () => {
    const latin1 = Buffer.from(`-- café\n${strict}`, 'latin1');
    const shop = shopWith({ [STRICT]: latin1 });
    expect(highwater(shop, 'check', STRICT, '--fix')).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('not UTF-8'),
    });
    expect(readFileSync(join(shop, STRICT))).toEqual(latin1);
  });
});

test.each([
  [['check', 'ordres'], /no model named ordres. Did you mean orders\?/],
  [['check', '../patterns'], /patterns holds no model/],
  [['check', '--vars', '[1'], /--vars must be a YAML mapping/],
  [['check', '--target', 'prod'], /prod/],
  [['compile', 'orders', '--branch', 'both'], /full, incremental/],
  [['preview', 'orders', '--scenario', 'absent.yml'], /no file absent.yml/],
  [['check', '--project-dir', 'models'], /no dbt_project.yml/],
])('%j is bad usage', (args, message) => {
  expect(highwater('examples/shop', ...args)).toMatchObject({
    status: 2,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('compile gives each branch, under --vars and --adapter', () => {
  const compile = (...args: string[]) =>
    highwater('examples/shop', 'compile', 'orders', '--format', 'json', ...args).json();
  expect(compile('--branch', 'full').sql).not.toContain('where');
  const { sql, statements } = compile('--branch', 'incremental', '--vars', '{lookback_days: 9}');
  expect(sql).toContain('dateadd(day, -9,');
  expect(statements.at(-1)).toMatch(/^merge into/i);
  expect(compile('--adapter', 'postgres').statements.join('\n')).toMatch(/delete from/i);
});

test('preview reports the lost row, and no secret or markup gets into any output', () => {
  const scenario = lateRow.replace('model: orders', 'model: orders_strict').replaceAll('placed', '</script><b>');
  const profiles = `${readFileSync('examples/shop/profiles.yml', 'utf8')}      password: hunter2\n`;
  const shop = shopWith({
    'late.yml': scenario,
    'profiles.yml': profiles,
    [STRICT]: `-- {{ target }} {{ target.password }}\n${strict}`,
  });
  const { status, stdout, json } = highwater(
    shop,
    'preview',
    'orders_strict',
    '--scenario',
    'late.yml',
    '--format',
    'json',
    '--html',
    'page.html',
  );
  expect(json()).toMatchObject({
    runs: [
      { error: null, changes: { inserted: 2, updated: 0, deleted: 0 } },
      { changes: { inserted: 0, updated: 1, deleted: 0 } },
    ],
    drift: { missing: 1, stale: 0, duplicated: 0, extra: 0 },
  });
  expect(status).toBe(1);
  const page = readFileSync(join(shop, 'page.html'), 'utf8');
  expect(page).not.toContain('</script><b>');
  expect(stdout + page).not.toContain('hunter2');
});

test('test tells passed, failed and unreadable scenarios apart, and reads no file outside the project', () => {
  const outside = join(folderWith({ 'secret.csv': 'id\n1\n' }), 'secret.csv');
  const shop = shopWith({
    'highwater/strict.yml': lateRow.replace('model: orders', 'model: orders_strict'),
    'highwater/typo.yml': lateRow.replace('runs:', 'rnus:'),
    'highwater/outside.yml': `model: orders\nruns: [{now: 2025-01-06, given: [{input: "source('shop', 'orders')", file: ../../../../../../..${outside}}]}]`,
  });
  const { status, json } = highwater(shop, 'test', '--format', 'json');
  expect(json().scenarios).toMatchObject([
    { path: 'highwater/orders_late_row.yml', passed: true },
    { path: 'highwater/outside.yml', passed: false, reason: expect.stringContaining('outside') },
    { path: 'highwater/strict.yml', passed: false, drift: { missing: 1 } },
    { path: 'highwater/typo.yml', passed: false, reason: expect.stringContaining('rnus') },
  ]);
  expect(status).toBe(2);
});

test('verify breaks the mistakes, holds the rest, and knows when a change needs a full refresh', () => {
  const shop = shopWith();
  const { status, json } = highwater(shop, 'verify', '--format', 'json');
  expect(Object.fromEntries(json().models.map(({ name, verdict }) => [name, verdict]))).toEqual({
    daily_views: 'holds',
    orders: 'holds',
    page_views: 'holds',
    order_lines: 'breaks',
    orders_strict: 'breaks',
    visitor_totals: 'breaks',
  });
  expect(status).toBe(1);

  commitAll(shop);
  const orders = join(shop, 'models/sound/orders.sql');
  writeFileSync(orders, readFileSync(orders, 'utf8').replace('amount,', 'amount * 2 as amount,'));
  expect(
    highwater(shop, 'verify', 'orders', '--since', 'HEAD', '--format', 'json').json().models[0].refresh.verdict,
  ).toBe('needed');
});

test('advise --apply sets a lookback that loses nothing', () => {
  const views = strict
    .replace(/select order_id.*\n.*/, "select * from {{ source('shop', 'page_views') }}")
    .replace('order_id', 'view_id')
    .replaceAll('updated_at', 'viewed_at');
  const shop = shopWith({ 'models/views.sql': views });
  const advise = (...args: string[]) =>
    highwater(shop, 'advise', 'views', 'highwater/data/page_views.csv', '--format', 'json', ...args).json();
  expect(advise('--apply', 'all').current.lostRows).toBeGreaterThan(0);
  expect(advise().current.lostRows).toBe(0);
});
