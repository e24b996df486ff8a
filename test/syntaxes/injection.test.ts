import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { beforeAll, expect, test } from 'vitest';
import oniguruma from 'vscode-oniguruma';
import textmate from 'vscode-textmate';
import manifest from '../../package.json';

const { grammars } = manifest.contributes;

const sql = [
  { name: 'keyword.other.sql', match: '\\b(select|where)\\b' },
  { name: 'string.quoted.single.sql', begin: "'", end: "'" },
  { name: 'comment.line.sql', match: '--.*' },
];
const jinja = [{ name: 'meta.host.jinja', begin: '\\{[{%]', end: '[%}]\\}' }];
/** Stand-ins under the scope names of VS Code's SQL grammar and of the other dbt extensions' grammars. */
const hosts = { 'source.sql': sql, 'source.sql.jinja': [...jinja, ...sql], 'source.jinja-sql': [...jinja, ...sql] };

beforeAll(() =>
  oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve('vscode-oniguruma/release/onig.wasm'))),
);

async function scopesOf(host: string, line: string, word: string) {
  const registry = new textmate.Registry({
    onigLib: Promise.resolve({
      createOnigScanner: (patterns) => new oniguruma.OnigScanner(patterns),
      createOnigString: (text) => new oniguruma.OnigString(text),
    }),
    loadGrammar: async (scopeName) => {
      const own = grammars.find((grammar) => grammar.scopeName === scopeName);
      return own ? JSON.parse(readFileSync(own.path, 'utf8')) : { scopeName, patterns: hosts[scopeName] };
    },
    // As in VS Code, `injectTo` also matches a prefix of the host's scope.
    getInjections: (scope) =>
      grammars
        .filter(({ injectTo }) => injectTo.some((to) => `${scope}.`.startsWith(`${to}.`)))
        .map(({ scopeName }) => scopeName),
  });
  const { tokens } = (await registry.loadGrammar(host))!.tokenizeLine(line, null);
  return tokens.findLast(({ startIndex }) => startIndex <= line.lastIndexOf(word))!.scopes.slice(1);
}

test('plain SQL gains Jinja, inside strings too, and is SQL again afterwards', async () => {
  expect(await scopesOf('source.sql', "select {{ ref('a') }}", 'ref')).toContain('entity.name.function.jinja');
  expect(await scopesOf('source.sql', "'{{ var('day') }}' where", 'where')).toEqual(['keyword.other.sql']);
  expect(await scopesOf('source.sql', "{{ config(a={'b': {'c': 1}}) }} select", 'select')).toEqual([
    'keyword.other.sql',
  ]);
});

test('SQL that only resembles Jinja is left alone', async () => {
  expect(await scopesOf('source.sql', "select '{{1,2},{3,4}}'", '2')).toEqual(['string.quoted.single.sql']);
  expect(await scopesOf('source.sql', "select '{%' where", 'where')).toEqual(['keyword.other.sql']);
});

test.each(['source.sql.jinja', 'source.jinja-sql'])('%s keeps its own Jinja', async (host) => {
  expect(await scopesOf(host, "{{ ref('a') }}", 'ref')).toEqual(['meta.host.jinja']);
});

test.each(Object.keys(hosts))('the guard stands out in %s', async (host) => {
  expect(await scopesOf(host, '{% if is_incremental() %}', 'is_incremental')).toContain(
    'keyword.control.incremental.highwater',
  );
});
