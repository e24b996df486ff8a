import { setFlagsFromString } from 'node:v8';

/**
 * For a process that holds a whole project and loads no DuckDB. Call before starting the SQL parser. Optimising the
 * parser's huge functions costs over 100 MB and saves no time, and by default the heap grows to four times what is live.
 */
export function tuneForAnalysis(): void {
  setFlagsFromString('--no-wasm-dynamic-tiering');
  setFlagsFromString('--no-wasm-tier-up');
  setFlagsFromString('--heap-growing-percent=30');
}
