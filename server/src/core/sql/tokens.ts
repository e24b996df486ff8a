import type { Span } from '../text/span';
import type { Dialect } from './dialect';
import { MAX_NESTING, MAX_SQL_LENGTH } from './limits';
import { type RawToken, rawTokenize } from './polyglot';
import type { OrError } from './sql-error';

export interface Token {
  readonly kind: 'word' | 'quoted' | 'string' | 'number' | 'binary' | 'symbol';
  /** A word in lower case, a quoted name or string without its quotes, or a binary literal's hex digits. */
  readonly text: string;
  /** As it stands in the SQL. */
  readonly source: string;
  /** `text` for a symbol or a word that could be a keyword. Empty for the rest, such as the `end` of `t.end`. */
  readonly keyword: string;
  readonly span: Span;
  /** On an opening bracket or CASE: how many tokens later it closes. Otherwise 0. */
  readonly reach: number;
}

type Draft = { -readonly [Key in keyof Token]: Token[Key] };

const closers = new Map([
  ['(', ')'],
  ['[', ']'],
  ['{', '}'],
  ['case', 'end'],
]);

/** Leaves out comments and optimiser hints. */
export function tokenize(text: string, dialect: Dialect): OrError<{ tokens: readonly Token[] }> {
  if (text.length > MAX_SQL_LENGTH) {
    const message = `The SQL is longer than ${MAX_SQL_LENGTH.toLocaleString('en')} characters.`;
    return { error: { kind: 'limit', message, span: { start: 0, end: 0 } } };
  }
  const toOffset = offsetConverter(text);
  const raw = rawTokenize(text.replace(/^\uFEFF/, ' '), dialect);
  if (!raw.ok) {
    const start = toOffset(raw.offset ?? 0);
    const message = `${raw.message.replace(/^.*?column \d+: /, '').replace(/\.$/, '')}.`;
    return { error: { kind: 'syntax', message, span: { start, end: Math.min(start + 1, text.length) } } };
  }
  const tokens: Draft[] = [];
  for (const token of raw.value) {
    if (token.token_type === 'HINT' || token.token_type.endsWith('_COMMENT')) continue;
    append(tokens, token, text, { start: toOffset(token.span.start), end: toOffset(token.span.end) });
  }
  const tooDeep = matchBrackets(tokens);
  if (!tooDeep) return { tokens };
  return { error: { kind: 'limit', message: `The SQL is nested over ${MAX_NESTING} deep.`, span: tooDeep.span } };
}

function append(tokens: Draft[], raw: RawToken, text: string, span: Span): void {
  const source = text.slice(span.start, span.end);
  const previous = tokens.at(-1);
  // Outside a few dialects polyglot reads 0x1f as the number 0 with the alias x1f.
  if (previous?.source === '0' && previous.span.end === span.start && /^x[\da-f]*$/i.test(source)) {
    const whole = { start: previous.span.start, end: span.end };
    Object.assign(previous, { kind: 'binary', text: source.slice(1), source: `0${source}`, span: whole });
    return;
  }
  const kind = kindOf(raw.token_type, source);
  const value = kind === 'word' ? source.toLowerCase() : kind === 'number' || kind === 'symbol' ? source : raw.text;
  const isName = kind === 'word' && (previous?.keyword === '.' || isPathColon(previous, tokens.at(-2), span));
  const keyword = kind === 'symbol' || (kind === 'word' && !isName) ? value : '';
  tokens.push({ kind, text: value, source, keyword, span, reach: 0 });
}

/** The colon of `payload:end`, as opposed to that of `{'a': case …}`. */
function isPathColon(colon: Token | undefined, before: Token | undefined, next: Span): boolean {
  return (
    colon?.keyword === ':' && before?.kind !== 'string' && (before?.kind !== 'word' || colon.span.end === next.start)
  );
}

function kindOf(type: string, source: string): Token['kind'] {
  if (type === 'QUOTED_IDENTIFIER') return 'quoted';
  if (type === 'NUMBER' || type === 'HEX_NUMBER') return 'number';
  if (type === 'HEX_STRING') return 'binary';
  if (type.endsWith('STRING') && /['"$]$/.test(source)) return 'string';
  return /[\p{L}\d_]/u.test(source) ? 'word' : 'symbol';
}

/** Sets each opener's reach. Returns the first one that is nested too deep. */
function matchBrackets(tokens: readonly Draft[]): Token | undefined {
  const open: { token: Draft; index: number; closer: string }[] = [];
  for (const [index, token] of tokens.entries()) {
    if (!token.keyword) continue;
    const opensType = token.keyword === '<' && /^(array|struct|map)$/.test(tokens[index - 1]?.keyword ?? '');
    const closer = opensType ? '>' : closers.get(token.keyword);
    if (closer && open.push({ token, index, closer }) > MAX_NESTING) return token;
    // A CASE or a type's angle bracket that never closes was a name or a comparison.
    while (token.keyword === ')' && /^(end|>)$/.test(open.at(-1)?.closer ?? '')) open.pop();
    for (const closing of /^>+$/.test(token.keyword) ? token.keyword : [token.keyword]) {
      const opener = open.at(-1)?.closer === closing ? open.pop() : undefined;
      if (opener) opener.token.reach = index - opener.index;
    }
  }
  return undefined;
}

/** polyglot counts code points, and editors count UTF-16 units. */
function offsetConverter(text: string): (codePoints: number) => number {
  if (!/[\uD800-\uDBFF]/.test(text)) return (codePoints) => Math.min(codePoints, text.length);
  const offsets = [0];
  for (const character of text) offsets.push((offsets.at(-1) ?? 0) + character.length);
  return (codePoints) => offsets[codePoints] ?? text.length;
}
