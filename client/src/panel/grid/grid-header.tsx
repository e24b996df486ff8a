import type { JSX } from 'preact';
import { classes } from '../controls/classes';
import type { ColumnLayout } from './column-layout';
import type { Sorting } from './pane';

interface Props {
  columns: readonly ColumnLayout[];
  sorting: Sorting | undefined;
  /** The cursor, when it is in the header. */
  cursor: { id: string; column: number } | undefined;
  onSort(column: string): void;
}

export function GridHeader({ columns, sorting, cursor, onSort }: Props): JSX.Element {
  return (
    <thead>
      <tr aria-rowindex={1}>
        <th class="mark pinned">
          <span class="unseen">Change</span>
        </th>
        {columns.map(({ name, type, width, isKey, isNumeric }, index) => (
          <th
            key={index}
            id={cursor?.column === index ? cursor.id : undefined}
            class={classes(
              isNumeric && 'numeric',
              index === 0 && 'pinned',
              isKey && 'key',
              cursor?.column === index && 'cursor',
            )}
            style={{ width: `${width}ch` }}
            title={[name, type, isKey && 'key'].filter(Boolean).join(' · ')}
            aria-sort={sorting?.column === name ? sorting.order : undefined}
            onClick={() => onSort(name)}
          >
            {name}
          </th>
        ))}
        <td class="filler" aria-hidden="true" />
      </tr>
    </thead>
  );
}
