/** Respells what polyglot would reject or misread. Both the linter's tree and the translation start from this. */
import type { Dialect } from './dialect';
import type { TokenRange } from './token-range';

/**
 * polyglot turns the functions that it knows into nodes that reorder, drop or invent arguments. With this before its
 * name, a function is one that it does not know.
 */
export const CALL_MASK = 'highwater_call_';

const words = (list: string): ReadonlySet<string> => new Set(list.split(/\s+/));

/** Words that a parenthesis can follow without making them a function. */
export const keywordsBeforeParenthesis = words(`all and any apply as asof at before between by case changes cube
  distinct else except exclude exists filter from group having ilike in intersect interval into is join lateral like
  limit match_condition match_recognize materialized minus not offset on or over partition pivot prewhere qualify
  recursive regexp rename return rlike rollup sample select set sets some table tablesample then top union unpivot using
  value values when where while window with`);

/** Functions with a syntax of their own, and types that take a size. */
const specialForms = words(`array bernoulli cast character char columns convert decimal extract flatten identifier
  insert map nchar number numeric nvarchar openjson ordinal row safe_cast safe_offset safe_ordinal struct system
  try_cast try_convert unnest varbinary varchar varying`);

/** Only polyglot's own parsers for particular functions accept these among the arguments. */
const argumentKeywords = words('as for from having ignore in limit on order respect returning separator using');

/** The text to parse in place of each token. */
export function mend(range: TokenRange, dialect: Dialect): string[] {
  const pieces = range.tokens.map((token) => token.source);
  for (const [position, token] of range.tokens.entries()) {
    const next = range.at(position + 1);
    if (token.kind === 'binary' && /^0x/i.test(token.source)) pieces[position] = `x'${token.text}'`;
    else if (isMaskable(range, position)) pieces[position] = CALL_MASK + token.source;
    else if (/^u?int256$/.test(token.keyword) && next?.kind === 'string') {
      pieces.splice(position, 2, `cast(${next.source} as`, `${token.source})`);
    } else if (token.keyword === '!' && (dialect === 'spark' || dialect === 'databricks')) pieces[position] = ' not ';
  }
  return pieces;
}

/** Whether a call's arguments are a plain list, which polyglot then returns as written. */
export function isMaskable(range: TokenRange, position: number): boolean {
  if (range.keyword(position + 1) !== '(' || range.at(position)?.kind !== 'word') return false;
  const name = range.keyword(position);
  const previous = range.keyword(position - 1);
  if (!name || keywordsBeforeParenthesis.has(name) || specialForms.has(name)) return false;
  if (previous === '::' || previous === 'as' || (previous === '*' && name === 'replace' && isStar(range, position - 1)))
    return false;
  const args = range.inside(position + 1);
  if (/^(timestamp|time|datetime)/.test(name) && args.length === 1 && args.at(0)?.kind === 'number') return false;
  return !args.startsQuery && args.find((keyword) => argumentKeywords.has(keyword)) === args.length;
}

function isStar(range: TokenRange, position: number): boolean {
  return /^(select|distinct|,|\.)$/.test(range.keyword(position - 1));
}
