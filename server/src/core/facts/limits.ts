/** Joins can multiply the column sets that are asked of one query. Past this many, its grain is unknown. */
export const MAX_KEYS_PER_QUERY = 500;

/** A key is not searched for among more columns than this. */
export const MAX_GRAIN_COLUMNS = 100;
