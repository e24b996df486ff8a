import { checkItemCount } from '../../jinja';
import { encloses, type Span } from '../../text/span';

/** A column as the code names it. It becomes SQL only when a DataFrame uses it. */
export interface ColumnReference {
  readonly name: string;
  /** The DataFrame of `df.name`. */
  readonly owner?: object | undefined;
}

export interface Piece {
  readonly text: string;
  /** The Python that it stands for. */
  readonly span?: Span;
  readonly reference?: ColumnReference;
  /** Marks an aggregate or window function, after which a filter needs a query of its own. */
  readonly spansRows?: boolean;
}

export type Sql = readonly Piece[];

export function sql(strings: TemplateStringsArray, ...parts: readonly (Sql | string)[]): Sql {
  return joinSql(
    strings.flatMap((text, index) => [text, parts[index] ?? '']),
    '',
  );
}

export function joinSql(parts: readonly (Sql | string)[], separator: string): Sql {
  const pieces = parts.flatMap((part, index) => [
    { text: index > 0 ? separator : '' },
    ...(typeof part === 'string' ? [{ text: part }] : part),
  ]);
  checkItemCount(pieces.length);
  return pieces.filter(({ text }) => text !== '');
}

export function textOf(pieces: Sql): string {
  return pieces.map(({ text }) => text).join('');
}

/** Places at `span` whatever does not lie within it, so that a value is reported where it is used. */
export function placedWithin(pieces: Sql, span: Span): Sql {
  return pieces.map((piece) => (piece.span && encloses(span, piece.span) ? piece : { ...piece, span }));
}

/** Places at `span` whatever has no place yet. */
export function placed(pieces: Sql, span: Span): Sql {
  return pieces.map((piece) => (piece.span ? piece : { ...piece, span }));
}

export function spansRows(pieces: Sql): boolean {
  return pieces.some((piece) => piece.spansRows);
}

/** A whole query, ready to stand in an expression. */
export function subquery(pieces: Sql): Sql {
  return sql`(${pieces.map(({ text, span }) => ({ text: text.replaceAll('\n', text.trim() === '' ? ' ' : '\n'), span }))})`;
}
