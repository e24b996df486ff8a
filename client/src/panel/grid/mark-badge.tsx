import type { JSX } from 'preact';
import type { Mark } from './pane';

/** A mark with its word spelt out, which is also the legend for the sign in a table's margin. */
export function MarkBadge({ mark, count }: { mark: Mark; count?: number }): JSX.Element {
  return (
    <span class={`badge ${mark.tone}`}>
      <b aria-hidden="true">{mark.sign}</b>
      {count === undefined ? mark.label : `${count.toLocaleString('en-US')} ${mark.label}`}
    </span>
  );
}
