import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** The licence of every package that one of `shippedFiles` belongs to. Paths are relative to `root`. */
export function thirdPartyNotices(root, shippedFiles) {
  const folders = shippedFiles.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []);
  const notices = [...new Set(folders)].sort().map((relative) => {
    const folder = join(root, relative);
    const { name, version, license, homepage } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(join(folder, file), 'utf8').trim());
    return [`${name} ${version} (${license})`, homepage, ...texts].filter(Boolean).join('\n\n');
  });
  return `${['Highwater includes the following software.', ...notices].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
