import { execFileSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { pythonEnvironment } from '../conformance/tools/python';
import { folderWith } from '../support/folders';
import { milliseconds } from './timing';

/** `dbt parse` with nothing cached. `executable` is dbt Core's unless given. */
export function dbtParse(project: string, executable?: string) {
  const { dbt, env } = pythonEnvironment('dbt');
  const copy = folderWith({}, project);
  rmSync(join(copy, 'target'), { recursive: true, force: true });
  const quiet = { ...env, DBT_DISABLE_VERSION_CHECK: '1' };
  return milliseconds(() => execFileSync(executable ?? dbt, ['parse', '--quiet'], { cwd: copy, env: quiet }));
}

const sourceTables = `
create schema raw;
create table raw.events as select range as id, range % 3 as customer_id, 'view' as kind,
  timestamp '2025-01-01' + range * interval 1 hour as updated_at from range(6)`;

/** What a preview replaces: a first build, an incremental run and a full refresh of one model and its parent. */
export function dbtThreeRuns(project: string, model: string) {
  const { dbt, python, env } = pythonEnvironment('dbt');
  const cwd = folderWith({}, project);
  execFileSync(
    python,
    ['-c', 'import duckdb, sys; duckdb.connect("bench.duckdb").execute(sys.argv[1])', sourceTables],
    { cwd },
  );
  return milliseconds(() => {
    for (const flags of [[], [], ['--full-refresh']])
      execFileSync(dbt, ['run', '--quiet', '-s', `+${model}`, ...flags], { cwd, env });
  });
}
