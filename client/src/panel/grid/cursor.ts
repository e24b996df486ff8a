/** A cell of the rows and columns on show. Row -1 is the header. */
export interface Cursor {
  readonly row: number;
  readonly column: number;
}

const PAGE = 12;

/** Where a key moves the cursor, or undefined if it is no movement key. */
export function movedCursor(
  cursor: Cursor,
  key: Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey'>,
  size: { rows: number; columns: number },
): Cursor | undefined {
  const isFar = key.ctrlKey || key.metaKey;
  const steps = new Map<string, [rows: number, columns: number]>([
    ['ArrowUp', [-1, 0]],
    ['ArrowDown', [1, 0]],
    ['ArrowLeft', [0, -1]],
    ['ArrowRight', [0, 1]],
    ['PageUp', [-PAGE, 0]],
    ['PageDown', [PAGE, 0]],
    ['Home', [isFar ? -size.rows : 0, -size.columns]],
    ['End', [isFar ? size.rows : 0, size.columns]],
  ]);
  const step = steps.get(key.key);
  if (!step) return undefined;
  return {
    row: Math.max(-1, Math.min(size.rows - 1, cursor.row + step[0])),
    column: Math.max(0, Math.min(size.columns - 1, cursor.column + step[1])),
  };
}
