import type { Span } from '../text/span';
import type { Dialect } from './dialect';
import { TokenRange } from './token-range';
import { type Token, tokenize } from './tokens';

/** The statements between semicolons. Text that cannot be tokenized is one statement. */
export function splitStatements(text: string, dialect: Dialect): Span[] {
  const { tokens } = tokenize(text, dialect);
  return tokens ? statementsOf(tokens).map((statement) => statement.span) : [{ start: 0, end: text.length }];
}

export function statementsOf(tokens: readonly Token[]): TokenRange[] {
  const whole = new TokenRange(tokens);
  return whole.cut(whole.findAll((keyword) => keyword === ';')).filter((statement) => statement.length > 0);
}
