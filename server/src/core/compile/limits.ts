/** For each model: both branches, and the clocks and batches of a simulation. */
export const MAX_REMEMBERED_RENDERS = 24;
/** Each set of vars is a whole project of its own. */
export const MAX_REMEMBERED_VAR_SETS = 8;
