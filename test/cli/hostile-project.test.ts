import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { builtProgram } from '../support/command-line';
import { folderWith } from '../support/folders';

const incremental = "{{ config(materialized='incremental') }}\n";
const project = { 'dbt_project.yml': 'name: shop\n', 'highwater.yml': 'adapter: duckdb\n' };

/** The caps turn a refusal that never comes, or comes after the damage, into a failure. */
function underCaps(cwd: string, ...args: string[]) {
  const command = ['--max-old-space-size=400', builtProgram(), ...args, '--format', 'json'];
  const env = { HOME: cwd, DBT_ENV_SECRET_TOKEN: 'hunter2' };
  return spawnSync(process.execPath, command, { cwd, env, encoding: 'utf8', timeout: 100_000 }).stdout;
}

test('input past a limit is refused with a reason, and the rest is still checked', () => {
  const excessive = {
    long: `select ${'1 + '.repeat(1_000_000)}1 as id`,
    nested_sql: `select ${'('.repeat(50_000)}1${')'.repeat(50_000)} as id`,
    nested_jinja: `select {{ ${'['.repeat(50_000)}${']'.repeat(50_000)} }}`,
    doubling: "{% set s = namespace(text='x') %}{% for _ in range(99) %}{% set s.text = s.text ~ s.text %}{% endfor %}",
    recursive: '{{ again() }}',
    endless: '{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}',
  };
  const aliases = Array.from(
    { length: 30 },
    (_, level) => `a${level + 1}: &a${level + 1} [*a${level}, *a${level}, *a${level}]`,
  );
  const cwd = folderWith({
    ...project,
    ...Object.fromEntries(Object.entries(excessive).map(([name, text]) => [`models/${name}.sql`, incremental + text])),
    'macros/again.sql': '{% macro again() %}{{ again() }}{% endmacro %}',
    'models/aliases.yml': ['a0: &a0 [x]', ...aliases].join('\n'),
    'models/ordinary.sql': `${incremental}select 1 as id`,
  });
  const { models, diagnostics } = JSON.parse(underCaps(cwd, 'check'));
  expect(models.filter(({ status }) => status === 'analysed')).toEqual([{ name: 'ordinary', status: 'analysed' }]);
  expect(
    models
      .filter(({ reason }) => reason)
      .map(({ name }) => name)
      .sort(),
  ).toEqual(Object.keys(excessive).sort());
  expect(diagnostics).toContainEqual(expect.objectContaining({ path: 'models/aliases.yml', rule: 'invalid-file' }));
});

test('a project can neither run code, nor touch a file, nor see a secret', () => {
  const outside = folderWith({ 'secret.csv': 'word\nhunter2\n' });
  const written = join(outside, 'written.csv');
  const models = {
    reads: `select * from read_csv('${join(outside, 'secret.csv')}')`,
    writes: `{{ config(post_hook="copy (select 1) to '${written}'") }} select 1 as id`,
    runs: `select '{{ range.constructor("return process.env.DBT_ENV_SECRET_TOKEN")() }}' as word`,
    peeks: `select '{{ env_var("DBT_ENV_SECRET_TOKEN") }}' as word`,
  };
  const cwd = folderWith({
    ...project,
    ...Object.fromEntries(
      Object.entries(models).flatMap(([name, text]) => [
        [`models/${name}.sql`, incremental + text],
        [`highwater/${name}.yml`, `model: ${name}\nruns: [{now: 2025-01-06}]`],
      ]),
    ),
  });
  const output = underCaps(cwd, 'test');
  expect(JSON.parse(output).scenarios).toHaveLength(4);
  expect(output).not.toContain('hunter2');
  expect(existsSync(written)).toBe(false);
});
