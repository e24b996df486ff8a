import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';

/** The nearest folder, from `start` upward, that holds `name`. */
export function findUpward(start: string, name: string): string | undefined {
  const folder = resolve(start);
  if (existsSync(join(folder, name))) return folder;
  return dirname(folder) === folder ? undefined : findUpward(dirname(folder), name);
}
