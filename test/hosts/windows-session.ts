import { spawnSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startLanguageClient } from '../support/language-client';

/** What a user on Windows does with a copy of the example. This runs in Node for Windows. */
export async function session(program: string, example: string) {
  const shop = 'C:\\Équipe données\\Shop';
  const strict = join(shop, 'models\\mistakes\\orders_strict.sql');
  cpSync(example, shop, { recursive: true });
  const text = readFileSync(strict, 'utf8').replaceAll('\n', '\r\n');
  writeFileSync(strict, text);
  const highwater = (cwd: string, ...args: string[]) =>
    JSON.parse(spawnSync(process.execPath, [program, ...args, '--format', 'json'], { cwd, encoding: 'utf8' }).stdout);

  const checks = [
    highwater(shop, 'check', '.\\models\\mistakes\\'),
    highwater(shop, 'check', 'Models\\Mistakes\\Orders_Strict.sql'),
    highwater(join(shop, 'models'), 'check', strict.toLowerCase()),
    highwater(example, 'check', '--project-dir', shop),
  ];
  const { scenarios } = highwater(shop, 'test', 'highwater\\');
  highwater(shop, 'check', 'orders_strict', '--fix');

  const client = await startLanguageClient(program, shop);
  const rulesInBuffer = (await client.type('models\\sound\\orders.sql', text)).map(({ code }) => code);
  client.stop();
  return { platform: process.platform, checks, scenarios, fixed: readFileSync(strict, 'utf8'), rulesInBuffer };
}
