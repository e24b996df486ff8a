import type { Definition } from './definition';

/** The DuckDB variable that holds the simulated time. */
export const CLOCK_VARIABLE = 'highwater_clock';

const definitions = new Map<string, Definition>(
  Object.entries({
    hw_now: `() AS getvariable('${CLOCK_VARIABLE}')`,
  }),
);

/** The prelude functions that `sql` needs and `defined` lacks, each after the ones that it calls. */
export function missingDefinitions(sql: string, defined: ReadonlySet<string>): Map<string, Definition> {
  const missing = new Map<string, Definition>();
  const collect = (text: string): void => {
    for (const [name] of text.matchAll(/\bhw_\w+(?=\()/g)) {
      const definition = definitions.get(name);
      if (!definition || defined.has(name) || missing.has(name)) continue;
      if (typeof definition === 'string') collect(definition);
      missing.set(name, definition);
    }
  };
  collect(sql);
  return missing;
}
