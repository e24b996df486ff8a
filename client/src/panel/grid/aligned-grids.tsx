import type { ComponentChildren, JSX } from 'preact';
import { useMemo, useRef, useState } from 'preact/hooks';
import { counted } from '../../../../server/src/core/text/wording';
import { classes } from '../controls/classes';
import { CopyButton } from '../controls/copy-button';
import { Toggle } from '../controls/toggle';
import { useWidth } from '../controls/use-width';
import { clipboardText } from './clipboard-text';
import { columnLayout } from './column-layout';
import { Grid } from './grid';
import type { Pane, PaneEditor, Sorting } from './pane';
import { nextSorting, visibleLines } from './visible-lines';

interface Props {
  panes: readonly Pane[];
  keyColumns: readonly string[];
  /** What marked rows are, for the filters' labels: "Changed". Without it there are no such filters. */
  markedAs?: string;
  editor?: PaneEditor | undefined;
  selectedLine?: number | undefined;
  onSelect?(line: number): void;
  /** Goes at the start of the toolbar. */
  children?: ComponentChildren;
}

/** In pixels. Below this a pane would show little more than its key, so the panes stack. */
const MIN_PANE_WIDTH = 280;

/** Tables side by side that scroll, sort, filter and select as one. */
export function AlignedGrids(props: Props): JSX.Element {
  const { panes, keyColumns, markedAs } = props;
  const container = useRef<HTMLDivElement>(null);
  const isStacked = useWidth(container) < panes.length * MIN_PANE_WIDTH;
  const [search, setSearch] = useState('');
  const [sorting, setSorting] = useState<Sorting>();
  const [onlyMarked, setOnlyMarked] = useState(false);
  const [onlyDiffering, setOnlyDiffering] = useState(false);
  const [ownSelection, setOwnSelection] = useState<number>();

  const lines = useMemo(
    () => visibleLines(panes, { search, onlyMarked, sorting }),
    [panes, search, onlyMarked, sorting],
  );
  const differing = useMemo(
    () => [...new Set(panes.flatMap((pane) => pane.rows.flatMap((row) => row.differing ?? [])))],
    [panes],
  );
  const narrowedTo = onlyDiffering && differing.length > 0 ? differing : undefined;
  const layouts = useMemo(
    () => panes.map((pane) => columnLayout(pane, keyColumns, narrowedTo)),
    [panes, keyColumns, narrowedTo],
  );

  const followScroll = (leader: HTMLElement): void => {
    if (isStacked) return;
    for (const grid of container.current?.querySelectorAll('.grid') ?? []) grid.scrollTop = leader.scrollTop;
  };
  return (
    <div class="aligned-grids" ref={container}>
      <div class="toolbar">
        {props.children}
        <span class="stretch" />
        {markedAs && <Toggle label={`${markedAs} rows`} isOn={onlyMarked} onChange={setOnlyMarked} />}
        {markedAs && differing.length > 0 && (
          <Toggle label={`${markedAs} columns`} isOn={onlyDiffering} onChange={setOnlyDiffering} />
        )}
        <input
          type="search"
          placeholder="Filter rows"
          aria-label="Filter rows"
          value={search}
          onInput={(event) => setSearch(event.currentTarget.value)}
        />
      </div>
      <div class={classes('panes', isStacked && 'stacked')}>
        {panes.map((pane, index) => {
          const columns = layouts[index] ?? [];
          // Gaps keep rows level with their neighbours, which a stack has no need of.
          const shown = isStacked ? lines.filter((line) => pane.rows[line]?.cells || pane.rows[line]?.mark) : lines;
          return (
            <section key={pane.title} class={classes('pane', columns.length === 0 && 'absent')}>
              <header>
                <h3>{pane.title}</h3>
                {columns.length > 0 && <span class="quiet">{sizeOf(pane, lines)}</span>}
                {columns.length > 0 && (
                  <CopyButton subject={pane.title} text={() => clipboardText(pane, columns, lines)} />
                )}
              </header>
              {columns.length === 0 ? (
                <p class="placeholder">{pane.absent}</p>
              ) : (
                <Grid
                  pane={pane}
                  columns={columns}
                  lines={shown}
                  sorting={sorting}
                  selectedLine={props.onSelect ? props.selectedLine : ownSelection}
                  editor={props.editor}
                  onSort={(column) => setSorting(nextSorting(sorting, column))}
                  onSelect={props.onSelect ?? setOwnSelection}
                  onScroll={followScroll}
                />
              )}
              {columns.length > 0 && shown.length === 0 && (
                <p class="placeholder">{pane.rowCount === 0 ? 'No rows' : 'No rows pass the filter'}</p>
              )}
            </section>
          );
        })}
      </div>
    </div>
  );
}

function sizeOf(pane: Pane, lines: readonly number[]): string {
  const shown = lines.filter((line) => pane.rows[line]?.cells).length;
  const whole = counted(pane.rowCount, 'row');
  return shown < pane.rowCount ? `${shown.toLocaleString('en-US')} of ${whole}` : whole;
}
