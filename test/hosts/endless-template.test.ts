import { expect, test } from 'vitest';
import { highwater } from '../support/command-line';
import { folderWith } from '../support/folders';

// It has to wait out the time limit, which is why it is not among the quick tests.
test('check ends a template that no step budget can stop, and still checks the rest', () => {
  const incremental = "{{ config(materialized='incremental') }}\n";
  const project = folderWith({
    'dbt_project.yml': 'name: shop\n',
    'highwater.yml': 'adapter: duckdb\n',
    'models/before.sql': `${incremental}select 1 as id`,
    'models/endless.sql': `${incremental}select {{ modules.re.match('(a+)+b', 'a' * 80) }} as id`,
    'models/later.sql': `${incremental}select 1 as id`,
  });
  const { models, diagnostics } = highwater(project, 'check', '--format', 'json').json();
  expect(models).toEqual([
    { name: 'before', status: 'analysed' },
    { name: 'endless', status: 'failed', reason: expect.stringContaining('20 seconds') },
    { name: 'later', status: 'analysed' },
  ]);
  expect(diagnostics).toContainEqual(expect.objectContaining({ path: 'models/endless.sql', rule: 'not-checked' }));
});
