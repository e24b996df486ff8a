import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { TextDocument } from 'vscode-languageserver-textdocument';
import type { CodeAction } from 'vscode-languageserver-types';
import { builtProgram } from '../support/command-line';
import { folderWith } from '../support/folders';
import { startLanguageClient } from '../support/language-client';

const shop = (path: string) => `données/shop/${path}`;
const original = (path: string) => readFileSync(`examples/shop/${path}`, 'utf8');
const [ORDERS, STRICT] = ['models/sound/orders.sql', 'models/mistakes/orders_strict.sql'];
const patiently = { timeout: 60_000 };

let folder: string;
let client: Awaited<ReturnType<typeof startLanguageClient>>;

beforeAll(async () => {
  const files = [
    'dbt_project.yml',
    'profiles.yml',
    'macros/recent.sql',
    'models/staging/sources.yml',
    'models/staging/stg_orders.sql',
    ORDERS,
    STRICT,
  ];
  folder = folderWith({
    ...Object.fromEntries(files.map((path) => [shop(path), original(path)])),
    'lake/dbt_project.yml': 'name: lake\n',
    'lake/highwater.yml': 'adapter: iomete\n',
    'lake/models/events.sql': "{{ config(materialized='incremental', file_format='parquet') }} select 1 as id",
  });
  client = await startLanguageClient(builtProgram(), folder);
});
afterAll(() => client.stop());

test('every project of the workspace is checked with nothing open', async () => {
  await expect.poll(() => client.rulesIn(shop(STRICT)), patiently).toContain('missing-lookback');
  await expect.poll(() => client.rulesIn('lake/models/events.sql'), patiently).toContain('wrong-file-format');
});

test('an unsaved mistake is marked at its span, whatever the line endings and letters before it', async () => {
  const text = original(STRICT).replace('where ', 'where /* é😀 */ ').replaceAll('\n', '\r\n');
  const found = (await client.type(shop(ORDERS), text)).find(({ code }) => code === 'missing-lookback')!;
  expect(TextDocument.create('', '', 0, text).getText(found.range)).toBe(
    'updated_at > (select max(updated_at) from {{ this }})',
  );
  expect(found.codeDescription!.href).toMatch(/docs\/rules\/missing-lookback\.md$/);
  await client.close(shop(ORDERS));
  await expect.poll(() => client.rulesIn(shop(ORDERS)), patiently).toEqual([]);
});

test('a quick fix clears its finding', async () => {
  const text = original(STRICT);
  const { range } = (await client.type(shop(STRICT), text)).find(({ code }) => code === 'missing-lookback')!;
  const actions = await client.ask<CodeAction[]>('textDocument/codeAction', shop(STRICT), {
    range,
    context: { diagnostics: [] },
  });
  const fix = actions.find(({ title }) => /Look back/.test(title))!;
  const fixed = TextDocument.applyEdits(
    TextDocument.create('', '', 0, text),
    fix.edit!.changes![client.uriOf(shop(STRICT))]!,
  );
  expect((await client.type(shop(STRICT), fixed)).map(({ code }) => code)).not.toContain('missing-lookback');
});

test('an unsaved edit to a macro or a parent reaches the models that use it', async () => {
  await client.type(
    shop('macros/recent.sql'),
    '{% macro recent(c) %}{{ c }} > (select max({{ c }}) from {{ this }}){% endmacro %}',
  );
  await expect.poll(() => client.rulesIn(shop(ORDERS)), patiently).toContain('missing-lookback');
  expect(await client.ask('highwater/branch', shop(ORDERS), { branch: 'incremental' })).toContain(
    'updated_at > (select max(updated_at)',
  );
  await client.close(shop('macros/recent.sql'));
  await expect.poll(() => client.rulesIn(shop(ORDERS)), patiently).toEqual([]);

  const fanOut = `${original('models/staging/stg_orders.sql')} join {{ source('shop', 'order_items') }} as i on i.order_id = id`;
  await client.type(shop('models/staging/stg_orders.sql'), fanOut);
  await expect.poll(() => client.rulesIn(shop(ORDERS)), patiently).toContain('non-unique-key');
  await client.close(shop('models/staging/stg_orders.sql'));
});

test('files that appear and vanish on disk are followed', async () => {
  const path = shop('models/added.sql');
  writeFileSync(join(folder, path), original(STRICT));
  await client.changedOnDisk(path);
  await expect.poll(() => client.rulesIn(path), patiently).toContain('missing-lookback');
  rmSync(join(folder, path));
  await client.changedOnDisk(path);
  await expect.poll(() => client.rulesIn(path), patiently).toEqual([]);
});

test('a change of adapter clears what no longer holds', async () => {
  writeFileSync(join(folder, 'lake/highwater.yml'), 'adapter: spark\n');
  await client.changedOnDisk('lake/highwater.yml');
  await expect.poll(() => client.rulesIn('lake/models/events.sql'), patiently).not.toContain('wrong-file-format');
});

test('a half-typed template, an endless loop and a bad scenario each give one message', async () => {
  const config = "{{ config(materialized='incremental') }}\n";
  expect(await client.type(shop(ORDERS), `${config}select 1\n{% if is_incremental( %}`)).toMatchObject([
    { range: { start: { line: 2 } } },
  ]);
  const endless = `${config}{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}`;
  expect(await client.type(shop(ORDERS), endless)).toMatchObject([{ message: expect.stringMatching(/steps/) }]);

  const scenario = shop('highwater/new.yml');
  const text = 'model: orders\nruns:\n  - now: yesterday\n';
  mkdirSync(join(folder, shop('highwater')));
  writeFileSync(join(folder, scenario), '');
  expect(await client.type(scenario, text)).toMatchObject([
    { code: 'invalid-scenario', range: { start: { line: 2 } } },
  ]);
});
