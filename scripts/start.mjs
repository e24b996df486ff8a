// Builds Highwater, shows it on the example project, and opens that in VS Code where there is one.
import { execFileSync, spawnSync } from 'node:child_process';
import { resolve } from 'node:path';

const example = resolve('examples/shop');

execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
for (const command of [['check'], ['preview', 'orders_strict']]) {
  console.log(`\n$ highwater ${command.join(' ')}\n`);
  const { status } = spawnSync(process.execPath, [resolve('dist/cli.js'), ...command], {
    cwd: example,
    stdio: 'inherit',
  });
  // The example has mistakes on purpose, which is exit code 1.
  if (status !== 0 && status !== 1) process.exit(1);
}

// Through a shell, because on Windows `code` is a batch file.
const here = process.platform === 'win32' ? '%CD%' : '$PWD';
const editor = spawnSync(`code --extensionDevelopmentPath="${here}" examples/shop`, { shell: true, stdio: 'ignore' });
console.log(
  editor.status === 0 ? '\nThe example is open in VS Code.' : '\n`code` is not on PATH, so VS Code was not opened.',
);
