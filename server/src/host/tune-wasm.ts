import { setFlagsFromString } from 'node:v8';

const TIERING_BUDGET = 1_000_000_000;

/**
 * Call before compiling a module. By default V8 spends seconds validating and optimising code that small inputs never
 * repay. With this budget it optimises only the loops that a large table or project keeps busy.
 */
export function tuneWasm(): void {
  setFlagsFromString(`--wasm-tiering-budget=${TIERING_BUDGET}`);
  setFlagsFromString('--wasm-lazy-validation');
}
