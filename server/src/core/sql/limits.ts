/** Longer SQL is not parsed: the parser needs about a hundred times as much memory. */
export const MAX_SQL_LENGTH = 1_000_000;

/** Brackets and CASE expressions, one inside another. */
export const MAX_NESTING = 100;

/** The total length of the texts whose trees are remembered. A tree takes about fifty bytes for each character. */
export const PARSE_CACHE_LENGTH = 2_000_000;

/** How many calls of unknown syntax one query may have. Each costs a further parse. */
export const MAX_GAPS = 10;
