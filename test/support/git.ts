import { execFileSync } from 'node:child_process';

/** Makes a folder a repository with one commit of all that it holds. */
export function commitAll(folder: string) {
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'first']]) {
    execFileSync('git', [...identity, ...args], { cwd: folder, stdio: 'pipe' });
  }
}
