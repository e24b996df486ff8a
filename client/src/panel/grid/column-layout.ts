import { includesName, indexOfName } from '../../../../server/src/core/plan/names';
import type { Cell } from '../../../../server/src/protocol/table';
import { isNumericType, type Pane } from './pane';

export interface ColumnLayout {
  readonly name: string;
  readonly type: string;
  /** Into the pane's cells. */
  readonly index: number;
  /** In characters, padding included. */
  readonly width: number;
  readonly isKey: boolean;
  readonly isNumeric: boolean;
}

const MAX_VALUE_WIDTH = 28;
const PADDING = 2.5;
const MEASURED_ROWS = 500;

/** Key columns come first, so that they can stay in view. `only` narrows the rest. */
export function columnLayout(pane: Pane, key: readonly string[], only?: readonly string[]): ColumnLayout[] {
  const keyIndexes = key.map((name) => indexOfName(pane.columns, name));
  return pane.columns
    .map((name, index) => ({ name, index, isKey: keyIndexes.includes(index) }))
    .filter(({ name, index, isKey }) => !only || isKey || (key.length === 0 && index === 0) || includesName(only, name))
    .sort((left, right) => Number(right.isKey) - Number(left.isKey))
    .map((column) => ({
      ...column,
      type: pane.types[column.index] ?? '',
      isNumeric: isNumericType(pane.types[column.index]),
      width: contentWidth(pane, column.name, column.index) + PADDING,
    }));
}

function contentWidth(pane: Pane, name: string, index: number): number {
  let width = Math.min(name.length, MAX_VALUE_WIDTH) + 1;
  for (const row of pane.rows.slice(0, MEASURED_ROWS)) {
    if (!row.cells) continue;
    const old = row.was && row.differing?.includes(name) ? cellWidth(row.was[index] ?? null) + 3 : 0;
    width = Math.max(width, old + cellWidth(row.cells[index] ?? null));
  }
  return width;
}

function cellWidth(cell: Cell): number {
  if (cell === null || cell === '') return 4;
  const text = cell.slice(0, MAX_VALUE_WIDTH);
  const wideCharacters = text.match(/[\u2e80-\ud7ff\uff00-\uff60]/g)?.length ?? 0;
  return Math.min(text.length + wideCharacters, MAX_VALUE_WIDTH);
}
