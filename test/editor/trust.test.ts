import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, afterEach, beforeAll, expect, test } from 'vitest';
import { commitAll } from '../support/git';
import { rowsOf } from './grid-cells';
import { type Editor, openEditor } from './harness/editor';

const patiently = { timeout: 60_000 };
const readsOutside = `model: orders_strict
adapter: duckdb
runs:
  - now: 2025-01-06
    given:
      - input: source('shop', 'orders')
        file: ../../outside.csv
`;

let editor: Editor;
const adapterShown = () => editor.page.locator('[id$="highwater.adapter"]').innerText();
const status = () => editor.panel.getByRole('status').innerText();

async function askAboutFullRefresh() {
  await editor.panel.getByRole('tab', { name: 'Hazards', exact: true }).click();
  await editor.panel.getByRole('button', { name: 'Do I need a full refresh?' }).click();
}

// The profile and a data file are outside the workspace, and the git repository holds all three.
beforeAll(async () => {
  editor = await openEditor({
    isTrusted: false,
    prepare: (home, projectDir) => {
      mkdirSync(join(home, '.dbt'));
      renameSync(join(projectDir, 'profiles.yml'), join(home, '.dbt/profiles.yml'));
      writeFileSync(
        join(home, 'outside.csv'),
        'id,status,amount,created_at,updated_at\n1,far,5,2025-01-05,2025-01-05\n',
      );
      writeFileSync(join(projectDir, 'highwater/a_outside.yml'), readsOutside);
      commitAll(home);
    },
  });
});
afterEach(({ task }) => (task.result?.state === 'fail' ? editor.screenshot(`trust-failure-${task.id}`) : undefined));
afterAll(() => editor.close());

test('in Restricted Mode the model is checked, without the profile in the home folder', async () => {
  await editor.page.locator('.part.statusbar', { hasText: 'Restricted Mode' }).waitFor();
  await editor.openFile('models/mistakes/orders_strict.sql');
  await editor.page.locator('.editor-group-container .squiggly-warning').first().waitFor();
  await expect.poll(adapterShown, patiently).toContain('Choose dbt adapter');
});

test('in Restricted Mode the panel reads no file outside the workspace, and runs no git', async () => {
  await editor.runCommand('Highwater: Preview Merge');
  await expect.poll(status, patiently).toMatch(/outside\.csv.* outside/);
  await askAboutFullRefresh();
  await expect.poll(() => editor.panel.getByRole('alert').innerText(), patiently).toMatch(/trust/);
});

test('trusting the workspace lifts all three limits, with no reload', async () => {
  await editor.runCommand('Workspaces: Manage Workspace Trust');
  await editor.page
    .locator('.workspace-trust-editor .monaco-button', { hasText: /^Trust/ })
    .first()
    .click();
  await editor.page.locator('.part.statusbar', { hasNotText: 'Restricted Mode' }).waitFor();
  await editor.page.locator('.monaco-modal-editor-block .codicon-close').first().click();
  await editor.openFile('models/mistakes/orders_strict.sql');
  await expect.poll(adapterShown, patiently).toContain('snowflake');
  await editor.runCommand('Highwater: Preview Merge');
  await editor.panel.getByRole('tab', { name: 'Merge', exact: true }).click();
  await expect.poll(() => rowsOf(editor.panel, 'After'), patiently).toEqual([expect.stringContaining('far')]);
  await askAboutFullRefresh();
  await editor.panel.getByText('No full refresh is needed.').waitFor();
});
