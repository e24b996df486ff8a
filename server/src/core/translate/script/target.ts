import type { TokenRange } from '../../sql/token-range';
import { unsupported } from '../gap';
import { parseSelect } from '../parse';
import type { Context, Node } from '../printer/context';
import { relationParts } from '../printer/sources';

/** The table that a statement changes. */
export interface Target {
  readonly parts: string[];
  readonly node: Node<'table'>;
  /** The tokens after its name. */
  readonly rest: TokenRange;
}

export function readTarget(tokens: TokenRange, context: Context): Target {
  // A name is a run of tokens with no space in it, apart from any around its dots.
  const length = tokens.find((keyword, position) => {
    const isJoined = tokens.at(position - 1)?.span.end === tokens.at(position)?.span.start;
    return keyword === '(' || keyword === ',' || !(isJoined || keyword === '.' || tokens.keyword(position - 1) === '.');
  }, 1);
  const [source] = parseSelect(tokens.slice(0, length), context.dialect, 'select 1 from …').from?.expressions ?? [];
  if (!source || !('table' in source)) unsupported('A statement on something other than a table');
  return { parts: relationParts(source.table, context), node: source.table, rest: tokens.slice(length) };
}

/** Drops any of these words from the start. */
export function skipping(tokens: TokenRange, ...keywords: string[]): TokenRange {
  return tokens.slice(tokens.find((keyword) => !keywords.includes(keyword)));
}
