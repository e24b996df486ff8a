import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { homedir } from 'node:os';
import { join } from 'node:path';

export const isRoot = process.getuid?.() === 0;

export function run(command: string, args: string[]) {
  execFileSync(command, args, { stdio: ['ignore', 'ignore', 'inherit'] });
}

/** A folder in the user's cache that `install` fills once, and again whenever `recipe` changes. */
export function cachedTool(name: string, recipe: string[], install: (folder: string) => void) {
  const cache = process.env.HIGHWATER_TOOLS ?? join(homedir(), '.cache', 'highwater');
  const folder = join(cache, name);
  const stamp = join(cache, `${name}.recipe`);
  if (!existsSync(stamp) || readFileSync(stamp, 'utf8') !== recipe.join('\n')) {
    mkdirSync(cache, { recursive: true });
    install(folder);
    writeFileSync(stamp, recipe.join('\n'));
  }
  return folder;
}

/** One pinned package from conda-forge. For another platform it comes without its dependencies. */
export function condaPackage(pinned: string, platform?: string) {
  const name = [pinned.split('=')[0], platform].filter(Boolean).join('-');
  const foreign = platform ? ['--platform', platform, '--no-deps'] : [];
  return cachedTool(name, [pinned], (folder) =>
    run('micromamba', [
      'create',
      '--quiet',
      '--yes',
      '--prefix',
      folder,
      '--channel',
      'conda-forge',
      ...foreign,
      pinned,
    ]),
  );
}

export function requireDebianPackages(...packages: string[]) {
  const missing = packages.filter(
    (name) => !String(spawnSync('dpkg-query', ['-W', '-f=${Status}', name]).stdout).includes('ok installed'),
  );
  if (missing.length === 0) return;
  if (!isRoot) throw new Error(`This suite needs: sudo apt-get install ${missing.join(' ')}`);
  run('apt-get', ['update']);
  run('env', ['DEBIAN_FRONTEND=noninteractive', 'apt-get', 'install', '-y', '--no-install-recommends', ...missing]);
}

export function freePort() {
  return new Promise<number>((resolve) => {
    const server = createServer().listen(0, '127.0.0.1', () => {
      const { port } = server.address() as AddressInfo;
      server.close(() => resolve(port));
    });
  });
}
