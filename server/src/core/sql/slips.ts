/** The slips that come of leaving a line in or out. polyglot accepts several, as it lets almost any word be a name. */
import type { Dialect } from './dialect';
import type { SqlError } from './sql-error';
import type { TokenRange } from './token-range';

const needsCondition: ReadonlySet<string> = new Set(['where', 'and', 'or', 'having']);
const startsNoCondition: ReadonlySet<string> = new Set(['where', 'and', 'or', 'having', 'union', 'select', ')', ',']);
const refusesTrailingComma: ReadonlySet<Dialect> = new Set([
  'athena',
  'fabric',
  'postgresql',
  'redshift',
  'trino',
  'tsql',
]);

export function findSlip(range: TokenRange, dialect: Dialect): SqlError | undefined {
  // For each open parenthesis, the latest of SELECT, FROM, JOIN… that stands directly inside it.
  const clauses = [''];
  for (let position = 0; position < range.length; position++) {
    const keyword = range.keyword(position);
    if (!keyword || (range.keyword(position - 1) === 'as' && keyword !== '(')) continue;
    const isUnopened = keyword === ')' && clauses.length === 1;
    const message = isUnopened
      ? 'This parenthesis closes nothing.'
      : describeSlip(range, position, clauses.at(-1) ?? '', dialect);
    if (message) return { kind: 'invalid', message, span: range.slice(position, position + 1).span };

    if (keyword === '(') clauses.push('');
    else if (keyword === ')') clauses.pop();
    else if (opensClause(range, position, clauses.at(-1) ?? '')) clauses.splice(-1, 1, keyword);
  }
  return undefined;
}

function opensClause(range: TokenRange, position: number, clause: string): boolean {
  const keyword = range.keyword(position);
  if (keyword === 'from') return clause === 'select' && range.keyword(position - 1) !== 'distinct';
  if (keyword === 'by') return clause !== '';
  return /^(select|where|prewhere|having|qualify|on|\|>)$/.test(keyword);
}

function describeSlip(range: TokenRange, position: number, clause: string, dialect: Dialect): string | undefined {
  const [keyword, next] = [range.keyword(position), range.keyword(position + 1)];
  const word = keyword.toUpperCase();
  if (keyword === '(' && range.at(position)?.reach === 0) return 'This parenthesis is never closed.';
  if (
    keyword === ')' &&
    range.keyword(position + 2) === 'as' &&
    range.keyword(position + 3) === '(' &&
    range.inside(position + 3).startsQuery
  ) {
    return 'A comma is missing between two CTEs.';
  }
  if (keyword === ',') {
    if (next === ',') return 'Two commas stand in a row.';
    if (next === 'from' && refusesTrailingComma.has(dialect)) return 'A comma stands before FROM.';
    return range.keyword(position - 1) === 'select' ? 'A comma follows SELECT.' : undefined;
  }
  if (keyword === 'union' && /^(all )?(\).*)?$/.test(`${range.slice(position + 1, position + 3).text} `.trimStart())) {
    return 'No query follows UNION.';
  }
  if (!needsCondition.has(keyword)) return undefined;
  const isLast = position === range.length - 1;
  if (isLast || startsNoCondition.has(next) || range.keyword(position + 2) === 'by')
    return `No condition follows ${word}.`;
  if (keyword === 'where' && (clause === 'where' || clause === 'by' || clause === 'having' || clause === 'qualify')) {
    return clause === 'where' ? 'This select already has a WHERE.' : 'WHERE stands after a clause that must follow it.';
  }
  const isStray =
    (keyword === 'and' || keyword === 'or') &&
    clause === 'from' &&
    !/between|system_time/.test(range.slice(position - 8, position).text);
  return isStray ? `${word} has no WHERE before it.` : undefined;
}
