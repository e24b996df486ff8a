/** Joins can multiply the column sets that are asked of one query. Past this many, its grain is unknown. */
export const MAX_KEYS_PER_QUERY = 500;

/** A key is not searched for among more columns than this. */
export const MAX_GRAIN_COLUMNS = 100;

/** How many characters of SQL may have their trees and scopes in memory, between one model's check and the next. */
export const MAX_RETAINED_LENGTH = 1_000_000;
