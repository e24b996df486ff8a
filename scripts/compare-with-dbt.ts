// Compares our SQL with that of `dbt compile` on PostgreSQL, byte for byte. The project's packages must be installed.
// Usage: npx tsx scripts/compare-with-dbt.ts PROJECT_DIR [--before seed --before run] [--exclude MODEL] [--database NAME]
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { compareWithDbt } from '../test/conformance/tools/compile-parity';
import { startPostgres } from '../test/conformance/tools/postgres';

const CONTEXT = 60;

function firstDifference(dbt: string, ours: string): string {
  let index = 0;
  while (dbt[index] === ours[index]) index++;
  const excerpt = (sql: string): string => JSON.stringify(sql.slice(Math.max(0, index - CONTEXT), index + CONTEXT));
  return `  dbt:  ${excerpt(dbt)}\n  ours: ${excerpt(ours)}`;
}

async function main(): Promise<void> {
  const list = { type: 'string', multiple: true } as const;
  const { values, positionals } = parseArgs({
    options: { before: list, exclude: list, database: { type: 'string' } },
    allowPositionals: true,
  });
  const postgres = await startPostgres();
  try {
    const { database = 'analytics' } = values;
    postgres.psql(`create database "${database}"`);
    const connection = { ...postgres.connection, dbname: database };
    const psql = (script: string): string => postgres.psql(`\\connect "${database}"\n${script}`);
    const { pairs } = compareWithDbt(resolve(positionals[0] ?? '.'), { ...postgres, connection, psql }, values);
    const different = pairs.filter(({ dbt, ours }) => dbt !== ours);
    for (const { id, dbt, ours } of different) console.log(`${id}\n${firstDifference(dbt, ours)}`);
    const incremental = pairs.filter(({ branch }) => branch === 'incremental').length;
    console.log(
      `${pairs.length - different.length} of ${pairs.length} are identical (${incremental} on the incremental branch).`,
    );
    process.exitCode = different.length > 0 ? 1 : 0;
  } finally {
    postgres.stop();
  }
}

void main();
