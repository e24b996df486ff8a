import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { mergeLines } from '../../../../server/src/core/explain/merge-lines';
import { listed } from '../../../../server/src/core/text/wording';
import type { RefreshVerdict } from '../../../../server/src/protocol/verdict';
import { type Level, Notice } from '../controls/notice';
import { AlignedGrids } from '../grid/aligned-grids';
import { driftMarks } from '../grid/marks';
import type { Mark, Pane } from '../grid/pane';
import { tablePane } from '../grid/table-pane';

const answers: Record<RefreshVerdict['verdict'], { level: Level; title: string }> = {
  needed: { level: 'warning', title: 'Yes, run a full refresh.' },
  'not-needed': { level: 'good', title: 'No full refresh is needed.' },
  unknown: { level: 'unsure', title: 'Could not tell whether a full refresh is needed.' },
};

/** What a rebuild would do to a row is what is wrong with it until then. */
const marks = new Map<string, Mark>([
  ['inserted', driftMarks.missing],
  ['updated', driftMarks.stale],
  ['deleted', driftMarks.extra],
]);

export function RefreshAnswer({ answer, keyColumns }: { answer: RefreshVerdict; keyColumns: string[] }): JSX.Element {
  const { verdict, reason, downstream } = answer;
  const panes = useMemo(() => panesOf(answer, keyColumns), [answer, keyColumns]);
  return (
    <>
      <Notice level={answers[verdict].level}>
        <b>{answers[verdict].title}</b> {reason}
        {verdict === 'needed' && downstream.length > 0 && <div>Downstream, refresh {listed(downstream)} as well.</div>}
      </Notice>
      {verdict === 'needed' && panes && <AlignedGrids panes={panes} keyColumns={keyColumns} markedAs="Differing" />}
    </>
  );
}

function panesOf({ table, rebuilt }: RefreshVerdict, key: string[]): Pane[] | undefined {
  if (!table || !rebuilt) return undefined;
  const lines = mergeLines({ before: table, incoming: null, after: rebuilt }, key);
  return [
    tablePane(
      'Carrying on',
      table,
      lines.map((line) => ({ cells: line.before, mark: marks.get(line.change), differing: line.changedColumns })),
    ),
    tablePane(
      'After a full refresh',
      rebuilt,
      lines.map((line) => ({ cells: line.after, differing: line.changedColumns })),
    ),
  ];
}
