import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { loadSqlParser } from '../../server/src/core/sql/polyglot';

await loadSqlParser(readFileSync(createRequire(import.meta.url).resolve('@polyglot-sql/sdk/polyglot_sql.wasm')));
