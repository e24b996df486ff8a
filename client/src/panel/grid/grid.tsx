import type { JSX } from 'preact';
import { useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Cell } from '../../../../server/src/protocol/table';
import { classes } from '../controls/classes';
import { CellInput } from './cell-input';
import type { ColumnLayout } from './column-layout';
import { type Cursor, movedCursor } from './cursor';
import { GridRow } from './grid-row';
import type { Pane, PaneEditor, Sorting } from './pane';
import { ROW_HEIGHT, useVirtualRows } from './use-virtual-rows';

interface Props {
  pane: Pane;
  columns: readonly ColumnLayout[];
  lines: readonly number[];
  sorting: Sorting | undefined;
  selectedLine: number | undefined;
  editor: PaneEditor | undefined;
  onSort(column: string): void;
  onSelect(line: number): void;
  onScroll(scroller: HTMLElement): void;
}

const MARK_WIDTH = 3;

/** A virtualised table that is one tab stop: the arrow keys move a cursor within it. */
export function Grid(props: Props): JSX.Element {
  const { pane, columns, lines, sorting, selectedLine, editor } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const table = useRef<HTMLTableElement>(null);
  const cursorId = useId();
  const [place, setPlace] = useState({ isInHeader: false, column: 0 });
  const [draft, setDraft] = useState<{ text: string; isStarted: boolean }>();
  const visible = useVirtualRows(scroller, lines.length);

  const selectedRow = selectedLine === undefined ? -1 : lines.indexOf(selectedLine);
  const cursor: Cursor = {
    row: place.isInHeader ? -1 : selectedRow,
    column: Math.min(place.column, columns.length - 1),
  };
  const column = columns[cursor.column];
  const line = lines[cursor.row];
  const value = line === undefined || !column ? undefined : pane.rows[line]?.cells?.[column.index];
  const hasMarks = pane.rows.some((row) => row.mark);

  useLayoutEffect(() => {
    if (selectedRow >= 0) visible.scrollTo(selectedRow);
  }, [selectedRow]);
  useLayoutEffect(() => {
    if (!table.current?.matches(':focus')) return;
    document.getElementById(cursorId)?.scrollIntoView({ block: 'nearest', inline: 'nearest' });
  }, [cursor.column]);

  const moveTo = (target: Cursor): void => {
    setPlace({ isInHeader: target.row < 0, column: target.column });
    const targetLine = lines[target.row];
    if (targetLine !== undefined) props.onSelect(targetLine);
  };
  const write = (text: Cell | undefined): void => {
    if (text !== undefined && text !== value && line !== undefined && column) editor?.setCell(line, column.name, text);
  };
  const open = (): void => {
    if (editor && value !== undefined) setDraft({ text: value ?? '', isStarted: false });
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    const target = movedCursor(cursor, event, { rows: lines.length, columns: columns.length });
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (target) moveTo(target);
    else if (cursor.row < 0 && column && (event.key === 'Enter' || event.key === ' ')) props.onSort(column.name);
    else if (hasModifier && event.key === 'c' && value !== undefined) void navigator.clipboard.writeText(value ?? '');
    else if (!editor || value === undefined || hasModifier) return;
    else if (event.key === 'Enter' || event.key === 'F2') open();
    else if (event.key === 'Delete' || event.key === 'Backspace') write(null);
    else if (event.key.length === 1) setDraft({ text: event.key, isStarted: true });
    else return;
    event.preventDefault();
  };

  const input = draft && column && (
    <CellInput
      label={`Value of ${column.name}`}
      {...draft}
      onDone={(text, keepsFocus) => {
        setDraft(undefined);
        write(text);
        if (keepsFocus) table.current?.focus({ preventScroll: true });
      }}
    />
  );
  const markWidth = hasMarks ? MARK_WIDTH : 0;
  const isCursorDrawn = cursor.row < 0 || (cursor.row >= visible.first && cursor.row < visible.end);
  return (
    <div
      ref={scroller}
      class={classes('grid', editor && 'editable')}
      style={{ '--mark-width': `${markWidth}ch`, scrollPaddingLeft: `${markWidth + (columns[0]?.width ?? 0)}ch` }}
      onScroll={(event) => props.onScroll(event.currentTarget)}
    >
      <table
        ref={table}
        // biome-ignore lint/a11y/noNoninteractiveElementToInteractiveRole: ARIA allows a table to be a grid.
        role="grid"
        tabIndex={0}
        aria-label={pane.title}
        aria-readonly={!editor}
        aria-rowcount={lines.length + 1}
        aria-activedescendant={isCursorDrawn ? cursorId : undefined}
        onKeyDown={onKeyDown}
        style={{ minWidth: `${columns.reduce((sum, { width }) => sum + width, markWidth)}ch` }}
      >
        <thead>
          <tr aria-rowindex={1}>
            {hasMarks && (
              <th class="mark pinned">
                <span class="unseen">Change</span>
              </th>
            )}
            {columns.map(({ name, type, width, isKey, isNumeric }, index) => {
              const order = sorting?.column === name ? (sorting.descending ? 'descending' : 'ascending') : undefined;
              const hasCursor = cursor.row < 0 && cursor.column === index;
              return (
                <th
                  key={index}
                  id={hasCursor ? cursorId : undefined}
                  class={classes(
                    isNumeric && 'numeric',
                    index === 0 && 'pinned',
                    isKey && 'key',
                    hasCursor && 'cursor',
                  )}
                  style={{ width: `${width}ch` }}
                  title={[name, type, isKey && 'key'].filter(Boolean).join(' · ')}
                  aria-sort={order}
                  onClick={() => props.onSort(name)}
                >
                  {name}
                </th>
              );
            })}
            <td class="filler" aria-hidden="true" />
          </tr>
        </thead>
        <tbody>
          <Spacer rows={visible.first} />
          {lines.slice(visible.first, visible.end).map((shown, offset) => {
            const position = visible.first + offset;
            return (
              <GridRow
                key={shown}
                row={pane.rows[shown] ?? { cells: null }}
                position={position}
                columns={columns}
                hasMarks={hasMarks}
                isSelected={position === selectedRow}
                cursor={position === cursor.row ? { id: cursorId, column: cursor.column, input } : undefined}
                onPoint={(index) => moveTo({ row: position, column: index })}
                onOpen={open}
              />
            );
          })}
          <Spacer rows={lines.length - visible.end} />
        </tbody>
      </table>
    </div>
  );
}

function Spacer({ rows }: { rows: number }): JSX.Element | null {
  return rows > 0 ? (
    <tr>
      <td class="filler" aria-hidden="true" style={{ height: `${rows * ROW_HEIGHT}px` }} />
    </tr>
  ) : null;
}
