import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { sharedEngine } from '../../support/engine';
import {
  type Answers,
  answerOf,
  disagreements,
  oraclePath,
  oracleQuestions,
  recordingText,
} from '../../support/translation';
import { startPostgres } from '../tools/postgres';
import { pythonEnvironment } from '../tools/python';

// `npm run test:dbt -- translation --update` rewrites the recordings that `npm test` replays.

let postgres: Awaited<ReturnType<typeof startPostgres>>;
beforeAll(async () => {
  postgres = await startPostgres();
  postgres.psql(`
    create extension postgis;
    create function answer(query text) returns json language plpgsql as $$
      declare result json;
      begin
        execute 'select json_agg(json_build_array(id::text, value::text)) from (' || query || ') as q' into result;
        return coalesce(result, '[]');
      exception when data_exception then return 'null';
      end $$`);
});
afterAll(() => postgres.stop());

function answersFrom(queries: string[], lines: string): Answers {
  const results = lines
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
  return Object.fromEntries(
    queries.map((query, index) => [query, results[index] ? answerOf(results[index]) : 'error']),
  );
}

function askPostgres(setup: string[], queries: string[]) {
  const questions = queries.map((query) => `select answer($query$${query}$query$)`);
  return answersFrom(queries, postgres.psql(['begin', ...setup, ...questions, 'rollback'].join(';\n')));
}

test.each(['postgresql', 'postgis'])('%s still gives the recorded answers', async (name) => {
  const { setup, queries } = oracleQuestions(name);
  await expect(recordingText(askPostgres(setup, queries))).toMatchFileSnapshot(oraclePath(`recorded-${name}.json`));
});

test('DuckDB with ICU and JSON still gives the recorded answers', async () => {
  const { python, env } = pythonEnvironment('dbt');
  const questions = oracleQuestions('duckdb');
  const script = new URL('ask-duckdb.py', import.meta.url).pathname;
  const lines = execFileSync(python, [script], { env, input: JSON.stringify(questions), encoding: 'utf8' });
  await expect(recordingText(answersFrom(questions.queries, lines))).toMatchFileSnapshot(
    oraclePath('recorded-duckdb.json'),
  );
});

// A small grid makes shared borders, shared corners and equal shapes common.
const point = fc.tuple(fc.nat(5), fc.nat(5));
const points = (count: number) => fc.uniqueArray(point, { minLength: count, maxLength: count, selector: String });
const path = (corners: number[][]) => corners.map((corner) => corner.join(' ')).join(', ');
const geometry = fc.oneof(
  point.map((at) => `POINT(${path([at])})`),
  points(2).map((corners) => `MULTIPOINT(${path(corners)})`),
  points(2).map((corners) => `LINESTRING(${path(corners)})`),
  points(3)
    .filter(([a, b, c]) => (b![0] - a![0]) * (c![1] - a![1]) !== (b![1] - a![1]) * (c![0] - a![0]))
    .chain((corners) =>
      fc.constantFrom(`LINESTRING(${path(corners)})`, `POLYGON((${path([...corners, corners[0]!])}))`),
    ),
  fc.tuple(point, fc.integer({ min: 1, max: 3 })).map(
    ([[x, y], side]) =>
      `POLYGON((${path([
        [x, y],
        [x + side, y],
        [x + side, y + side],
        [x, y + side],
        [x, y],
      ])}))`,
  ),
);

test('spatial predicates equal PostGIS on every pair of 60 random geometries', async () => {
  const rows = fc.sample(geometry, { seed: 8, numRuns: 60 }).map((wkt, id) => `(${id}, st_geomfromtext('${wkt}'))`);
  const setup = ['create table t (id integer, g geometry)', `insert into t values ${rows.join(', ')}`];
  const binary = 'intersects disjoint contains within covers coveredby touches crosses overlaps equals distance'.split(
    ' ',
  );
  const values = [...binary.map((name) => `st_${name}(a.g, b.g)`), 'a.g && b.g', 'st_dwithin(a.g, b.g, 1.25)'];
  const queries = values.map((value) => `select a.id * 100 + b.id as id, ${value} as value from t as a, t as b`);
  const differences = disagreements(await sharedEngine(), 'postgresql', setup, askPostgres(setup, queries));
  expect(differences.map((difference) => difference.split('\n')[0])).toEqual([]);
});
