import type { JSX } from 'preact';
import { useId, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Cell } from '../../../../server/src/protocol/table';
import { classes } from '../controls/classes';
import { CellInput } from './cell-input';
import { type ColumnLayout, MARK_WIDTH, tableWidth } from './column-layout';
import { type Cursor, movedCursor } from './cursor';
import { GridHeader } from './grid-header';
import { GridRow } from './grid-row';
import type { Pane, PaneEditor, Sorting } from './pane';
import { ROW_HEIGHT, TALL_ROW_HEIGHT, useVirtualRows } from './use-virtual-rows';

export interface GridProps {
  pane: Pane;
  /** The panes with which its rows must stay level, itself included. */
  neighbours: readonly Pane[] | undefined;
  columns: readonly ColumnLayout[];
  lines: readonly number[];
  sorting: Sorting | undefined;
  selectedLine: number | undefined;
  editor: PaneEditor | undefined;
  onSort(column: string): void;
  onSelect(line: number): void;
  onScroll(scroller: HTMLElement): void;
}

/** A virtualised table that is one tab stop: the arrow keys move a cursor within it. */
export function Grid(props: GridProps): JSX.Element {
  const { pane, neighbours, columns, lines, sorting, selectedLine, editor } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const table = useRef<HTMLTableElement>(null);
  const cursorId = useId();
  const [place, setPlace] = useState({ isInHeader: false, column: 0 });
  const [draft, setDraft] = useState<{ text: string; isStarted: boolean }>();
  const heights = useMemo(
    () =>
      lines.map((line) => ((neighbours ?? [pane]).some(({ rows }) => rows[line]?.was) ? TALL_ROW_HEIGHT : ROW_HEIGHT)),
    [lines, pane, neighbours],
  );
  const visible = useVirtualRows(scroller, heights);

  const selectedRow = selectedLine === undefined ? -1 : lines.indexOf(selectedLine);
  const cursor: Cursor = {
    row: place.isInHeader ? -1 : selectedRow,
    column: Math.min(place.column, columns.length - 1),
  };
  const column = columns[cursor.column];
  const line = lines[cursor.row];
  const value = line === undefined || !column ? undefined : pane.rows[line]?.cells?.[column.index];
  const isEditable = editor && value !== undefined && !pane.rows[line ?? -1]?.isGone;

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
    if (isEditable) setDraft({ text: value ?? '', isStarted: false });
  };

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== table.current) return;
    const target = movedCursor(cursor, event, { rows: lines.length, columns: columns.length });
    const hasModifier = event.ctrlKey || event.metaKey || event.altKey;
    if (target) moveTo(target);
    else if (cursor.row < 0 && column && (event.key === 'Enter' || event.key === ' ')) props.onSort(column.name);
    else if (hasModifier && event.key === 'c' && value !== undefined) void navigator.clipboard.writeText(value ?? '');
    else if (!isEditable || hasModifier) return;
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
  const isCursorDrawn = cursor.row < 0 || (cursor.row >= visible.first && cursor.row < visible.end);
  return (
    <div
      ref={scroller}
      class={classes('grid', editor && 'editable')}
      style={{ '--mark-width': `${MARK_WIDTH}ch`, scrollPaddingLeft: `${MARK_WIDTH + (columns[0]?.width ?? 0)}ch` }}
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
        style={{ minWidth: `${tableWidth(columns)}ch` }}
      >
        <GridHeader
          columns={columns}
          sorting={sorting}
          cursor={cursor.row < 0 ? { id: cursorId, column: cursor.column } : undefined}
          onSort={props.onSort}
        />
        <tbody>
          <Spacer height={visible.above} />
          {lines.slice(visible.first, visible.end).map((shown, offset) => {
            const position = visible.first + offset;
            return (
              <GridRow
                key={shown}
                row={pane.rows[shown] ?? { cells: null }}
                position={position}
                columns={columns}
                height={heights[position]}
                isSelected={position === selectedRow}
                cursor={position === cursor.row ? { id: cursorId, column: cursor.column, input } : undefined}
                onPoint={(index) => moveTo({ row: position, column: index })}
                onOpen={open}
              />
            );
          })}
          <Spacer height={visible.below} />
        </tbody>
      </table>
    </div>
  );
}

function Spacer({ height }: { height: number }): JSX.Element | null {
  if (height <= 0) return null;
  return (
    <tr style={{ height: `${height}px` }}>
      <td class="filler" aria-hidden="true" />
    </tr>
  );
}
