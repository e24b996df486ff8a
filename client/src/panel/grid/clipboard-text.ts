import type { Cell } from '../../../../server/src/protocol/table';
import type { ColumnLayout } from './column-layout';
import type { Pane } from './pane';

/** Tab-separated, as spreadsheets paste it. NULL is an empty field and the empty string is `""`. */
export function clipboardText(pane: Pane, columns: readonly ColumnLayout[], lines: readonly number[]): string {
  const rows = lines.flatMap((line) => {
    const cells = pane.rows[line]?.cells;
    return cells ? [columns.map((column) => cells[column.index] ?? null)] : [];
  });
  return [columns.map((column) => column.name), ...rows].map((row) => row.map(field).join('\t')).join('\n');
}

function field(cell: Cell): string {
  if (cell === null) return '';
  // A spreadsheet would run these as formulas; a leading apostrophe makes them text.
  const text = /^[=+\-@]/.test(cell) && Number.isNaN(Number(cell)) ? `'${cell}` : cell;
  return text === '' || /["\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}
