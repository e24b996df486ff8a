import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadSqlParser } from '../core/sql/polyglot';
import { tuneWasm } from './tune-wasm';

/** Loads the parser that the build puts beside the running bundle. */
export function startSqlParser(): Promise<void> {
  tuneWasm();
  return loadSqlParser(readFileSync(join(__dirname, 'sql-parser.wasm')));
}
