/** Larger data belongs in a file that the scenario names. */
export const MAX_SCENARIO_CHARACTERS = 2_000_000;
export const MAX_RUNS = 500;
/** How deep the lists and maps of a scenario file may nest. */
export const MAX_NESTING = 64;
