/** V8's defaults suit a long-lived page. Call one of these before compiling any wasm; they affect the whole process. */
import { setFlagsFromString } from 'node:v8';

/**
 * By default V8 spends seconds validating and optimising code that small inputs never repay. With this budget it
 * optimises only the loops that a large table keeps busy.
 */
export function tuneForSimulation(): void {
  setFlagsFromString('--wasm-lazy-validation --wasm-tiering-budget=1000000000');
}

/**
 * For a process that holds a whole project and loads no DuckDB. Optimising the SQL parser's huge functions costs over
 * 100 MB and saves no time, and by default the heap grows to four times what is live.
 */
export function tuneForAnalysis(): void {
  setFlagsFromString('--wasm-lazy-validation --no-wasm-dynamic-tiering --no-wasm-tier-up --heap-growing-percent=30');
}
