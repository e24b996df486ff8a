import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { folderWith } from './folders';

let built: string | undefined;

/** The `highwater` program, built from the present source once for a whole suite. */
export function builtProgram() {
  if (!built) {
    const outdir = join(folderWith(), 'dist');
    execFileSync(process.execPath, ['scripts/build.mjs', '--outdir', outdir]);
    built = join(outdir, 'cli.js');
  }
  return built;
}

export function highwater(cwd: string, ...args: string[]) {
  // A home of its own keeps the developer's profiles.yml out of the test.
  const env = { HOME: cwd, USERPROFILE: cwd, PATH: process.env.PATH };
  const { status, stdout, stderr } = spawnSync(process.execPath, [builtProgram(), ...args], {
    cwd,
    env,
    encoding: 'utf8',
  });
  return { status, stdout, stderr, json: () => JSON.parse(stdout) };
}
