import { afterEach, expect, test, vi } from 'vitest';
import { EditorLink } from '../../client/src/panel/session/editor-link';
import { LatestOnly } from '../../client/src/panel/session/latest-only';
import { Session } from '../../client/src/panel/session/session';
import type { Simulation } from '../../client/src/panel/session/workbench';
import { simulationService } from '../../server/src/worker/simulation-service';
import { sharedEngine } from '../support/engine';

const model = `{{ config(materialized='incremental', unique_key='order_id') }}
select order_id, status, updated_at from {{ source('shop', 'orders') }}
{% if is_incremental() %} where updated_at > (select max(updated_at) from {{ this }}) {% endif %}`;

const scenario = `model: orders
runs:
  - now: 2025-01-06
    given:
      - input: source('shop', 'orders')
        rows: [{order_id: 1, status: placed, updated_at: 2025-01-05 10:00:00}]
`;

/** A session on the real simulation, without a worker between them. The test is its editor. */
async function openSession(files: Record<string, string> = {}) {
  const service = simulationService(sharedEngine, { alive() {}, progress() {} });
  await service.start({ sqlParser: '', duckdb: '' });
  const simulation = {
    ...service,
    preview: (request: object) => service.preview({ ...request, dataFiles: new Map() }),
  } as unknown as Simulation;
  const calls: { method: string; argument: unknown }[] = [];
  const editor = new EditorLink((message) => {
    if (message.kind !== 'call') return;
    calls.push(message);
    const value = message.method === 'createFile' ? 'highwater/orders_2.yml' : undefined;
    queueMicrotask(() => session.receive({ kind: 'result', id: message.id, value }));
  });
  const session = new Session(editor, Promise.resolve(simulation));
  const settled = () => vi.waitUntil(() => !session.activities.current, { timeout: 60_000, interval: 5 });
  const project = {
    'dbt_project.yml': 'name: shop\n',
    'models/sources.yml': 'sources: [{name: shop, tables: [{name: orders}]}]',
    'models/orders.sql': model,
    ...files,
  };
  session.receive({ kind: 'project', inputs: { files: Object.entries(project), options: { adapter: 'duckdb' } } });
  session.receive({ kind: 'open', model: 'orders' });
  await settled();
  const type = (path: string, text: string | null) => {
    session.receive({ kind: 'file', path, text });
    return settled();
  };
  return { session, calls, settled, type };
}

afterEach(() => void vi.useRealTimers());

test('keeps the last good result while the model is half typed, and follows it once it is whole', async () => {
  const { session, type } = await openSession({ 'highwater/orders.yml': scenario });
  const good = session.preview;
  await type('models/orders.sql', model.replace('select order_id,', 'select {{ order_id,'));
  expect(session.setback).toBeDefined();
  expect(session.preview).toBe(good);
  await type('models/orders.sql', model.replace('status,', ''));
  expect(session.setback).toBeUndefined();
  expect(session.preview!.report.runs[0]!.table!.columns).toEqual(['order_id', 'updated_at']);
});

test('unsaved edits are carried over a change to the file, and a save keeps both', async () => {
  const { session, calls, type } = await openSession({ 'highwater/orders.yml': scenario });
  session.edit({ kind: 'add-run' });
  await type('highwater/orders.yml', `${scenario}  - now: [`);
  const base = `# A note.\n${scenario}`;
  await type('highwater/orders.yml', base);
  await session.save();
  expect(calls).toMatchObject([
    { method: 'saveFile', argument: { base, text: `${base}  - now: 2025-01-07 00:00:00\n` } },
  ]);
  expect(session.scenarios.draft()!.editCount).toBe(0);
});

test('a save that comes back, reformatted, as a change to the file is not applied twice', async () => {
  const { session, type } = await openSession({ 'highwater/orders.yml': scenario });
  session.edit({ kind: 'add-run' });
  const text = session.scenarios.draft()!.text.replace('[{', '[ {');
  await Promise.all([session.save(), type('highwater/orders.yml', text)]);
  expect(session.scenarios.draft()!.text).toBe(text);
});

test('generated data is saved with the chosen adapter, under the name that the editor found free', async () => {
  const { session, calls, settled } = await openSession();
  session.setAdapter('postgres');
  await settled();
  expect(session.preview!.report.adapter).toBe('postgres');
  await session.save();
  expect(calls).toMatchObject([
    {
      method: 'createFile',
      argument: { path: 'highwater/orders.yml', text: expect.stringContaining('adapter: postgres') },
    },
  ]);
  expect(session.scenarios.selected).toBe('highwater/orders_2.yml');
});

test('edits outlast a look at another scenario, and can be undone', async () => {
  const { session, settled } = await openSession({ 'highwater/orders.yml': scenario });
  session.edit({ kind: 'add-run' });
  session.choose('Late data');
  session.choose('highwater/orders.yml');
  await settled();
  expect(session.preview!.report.runs).toHaveLength(2);
  session.undo();
  await settled();
  expect(session.preview!.report.runs).toHaveLength(1);
});

test('a refused edit says why and changes nothing', async () => {
  const { session } = await openSession({ 'highwater/orders.yml': scenario });
  session.edit({ kind: 'set-clock', run: 0, now: 'noon' });
  await vi.waitUntil(() => session.refusal);
  expect(session.refusal).toContain('"noon" is not a time');
  expect(session.scenarios.draft()!.text).toBe(scenario);
});

test('generated data takes over when the scenario file is deleted', async () => {
  const { session, type } = await openSession({ 'highwater/orders.yml': scenario });
  await type('highwater/orders.yml', null);
  expect(session.scenarios.selected).toBe('Generated data');
  expect(session.preview!.scenario).not.toBe(scenario);
});

test('keystrokes during a preview make one more, and end the first only if it runs away', async () => {
  vi.useFakeTimers();
  const signals: AbortSignal[] = [];
  const previews = new LatestOnly(({ signal }) => {
    signals.push(signal);
    return new Promise((done) => signal.addEventListener('abort', () => done()));
  });
  for (let key = 0; key < 5; key++) previews.request();
  await vi.advanceTimersByTimeAsync(1000);
  expect(signals.map(({ aborted }) => aborted)).toEqual([false]);
  await vi.advanceTimersByTimeAsync(60_000);
  expect(signals.map(({ aborted }) => aborted)).toEqual([true, false]);
});
