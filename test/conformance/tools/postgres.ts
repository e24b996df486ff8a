import { execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort, isRoot, requireDebianPackages, run } from '../../support/machine';

/** A throwaway PostgreSQL with PostGIS available, on loopback, in UTC. Call `stop` when done. */
export async function startPostgres() {
  requireDebianPackages('postgresql');
  const version = Math.max(...readdirSync('/usr/lib/postgresql').map(Number));
  requireDebianPackages(`postgresql-${version}-postgis-3`);

  const folder = mkdtempSync(join(tmpdir(), 'highwater-postgres-'));
  chmodSync(folder, 0o777);
  const data = join(folder, 'data');
  const program = (name: string) => `/usr/lib/postgresql/${version}/bin/${name}`;
  // PostgreSQL refuses to run as root.
  const asOwner = (name: string, ...args: string[]) =>
    run('env', ['-C', folder, ...(isRoot ? ['runuser', '-u', 'postgres', '--'] : []), program(name), ...args]);

  const connection = { host: '127.0.0.1', port: await freePort(), user: 'postgres', password: '', dbname: 'postgres' };
  asOwner('initdb', '-D', data, '-U', 'postgres', '-A', 'trust', '-E', 'UTF8', '--locale=C', '--no-sync');
  const settings = `-h 127.0.0.1 -p ${connection.port} -k ${folder} -c fsync=off -c timezone=UTC -c jit=off`;
  asOwner('pg_ctl', '-D', data, '-l', join(folder, 'log'), '-o', settings, '-w', 'start');

  return {
    /** The fields of a dbt profile. */
    connection,
    /** Runs a script and returns what psql prints: one row a line, cells parted by tabs, NULL as `\N`. */
    psql: (script: string) =>
      execFileSync(
        program('psql'),
        [
          '-h',
          '127.0.0.1',
          '-p',
          `${connection.port}`,
          '-U',
          'postgres',
          '-XAtq',
          '-F\t',
          '-Pnull=\\N',
          '-vON_ERROR_STOP=1',
        ],
        { input: script, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1 << 28 },
      ),
    stop: () => {
      asOwner('pg_ctl', '-D', data, '-m', 'immediate', 'stop');
      rmSync(folder, { recursive: true });
    },
  };
}
