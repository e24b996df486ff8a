import type { ComponentChildren, JSX } from 'preact';
import { classes } from '../controls/classes';
import { CellValue, ChangedValue } from './cell-value';
import type { ColumnLayout } from './column-layout';
import type { PaneRow } from './pane';

interface Props {
  row: PaneRow;
  position: number;
  columns: readonly ColumnLayout[];
  hasMarks: boolean;
  isSelected: boolean;
  /** The cursor, when it is in this row. `input` takes the place of the cell's value while it is edited. */
  cursor: { id: string; column: number; input: ComponentChildren } | undefined;
  onPoint(column: number): void;
  onOpen(column: number): void;
}

export function GridRow({ row, position, columns, hasMarks, isSelected, cursor, onPoint, onOpen }: Props): JSX.Element {
  const { cells, mark } = row;
  return (
    <tr class={classes(mark?.tone, !cells && 'gap')} aria-rowindex={position + 2} aria-selected={isSelected}>
      {hasMarks && (
        <td class="mark pinned" title={mark?.label}>
          <span aria-hidden="true">{mark?.sign}</span>
          <span class="unseen">{mark?.label}</span>
        </td>
      )}
      {columns.map((column, index) => {
        const value = cells?.[column.index] ?? null;
        const differs = row.differing?.includes(column.name);
        const hasCursor = cursor?.column === index;
        const content = !cells ? (
          index === 0 && <span class="gap-label">{mark?.label}</span>
        ) : differs && row.was ? (
          <ChangedValue from={row.was[column.index] ?? null} to={value} />
        ) : differs ? (
          <mark>
            <CellValue value={value} />
          </mark>
        ) : (
          <CellValue value={value} />
        );
        return (
          <td
            key={column.index}
            id={hasCursor ? cursor.id : undefined}
            class={classes(
              column.isNumeric && 'numeric',
              index === 0 && 'pinned',
              differs && 'differs',
              hasCursor && 'cursor',
            )}
            title={value ?? undefined}
            onMouseDown={() => onPoint(index)}
            onDblClick={() => onOpen(index)}
          >
            {(hasCursor && cursor.input) || content}
          </td>
        );
      })}
      <td class="filler" aria-hidden="true" />
    </tr>
  );
}
