import stringWidth from 'string-width';
import type { Cell } from '../../protocol/table';
import { harmless, paint } from './terminal';

const MAX_CELL_LENGTH = 40;

/** NULL and the empty string look different from each other, and from any text. */
export function shownCell(cell: Cell | undefined): string {
  if (cell === null || cell === undefined) return paint.dim('∅');
  const text = [...harmless(cell).replaceAll('\n', '\\n').replaceAll('\t', '\\t')];
  if (text.length === 0) return paint.dim("''");
  return text.length > MAX_CELL_LENGTH ? `${text.slice(0, MAX_CELL_LENGTH - 1).join('')}…` : text.join('');
}

/** Lines up cells, which may be coloured, under a header. */
export function textTable(header: readonly string[], rows: readonly (readonly string[])[]): string[] {
  const widths = header.map((title, index) =>
    Math.max(stringWidth(title), ...rows.map((row) => stringWidth(row[index] ?? ''))),
  );
  const line = (cells: readonly string[]): string =>
    `  ${cells.map((cell, index) => cell + ' '.repeat((widths[index] ?? 0) - stringWidth(cell))).join('  ')}`.trimEnd();
  return [paint.bold(line(header)), paint.dim(line(widths.map((width) => '─'.repeat(width)))), ...rows.map(line)];
}
