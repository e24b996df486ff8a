import type { JSX } from 'preact';
import type { PanelView } from '../../../../server/src/protocol/panel';
import type { Preview } from '../../../../server/src/protocol/preview';
import { Assumptions } from '../controls/assumptions';
import { Notice } from '../controls/notice';
import { MergeView } from '../views/merge-view';
import { SqlView } from '../views/sql-view';
import { TimelineView } from '../views/timeline-view';
import { VersusView } from '../views/versus-view';

export const viewNames: Record<PanelView, string> = {
  merge: 'Merge',
  versus: 'Versus full refresh',
  timeline: 'Timeline',
  sql: 'SQL',
  data: 'Data',
  hazards: 'Hazards',
};

interface Props {
  preview: Preview;
  runIndex: number;
  view: Exclude<PanelView, 'data' | 'hazards'>;
}

/** One of the views that need nothing but a preview, for one of its runs. */
export function ReportView({ preview, runIndex, view }: Props): JSX.Element | null {
  const { report } = preview;
  const run = report.runs[runIndex];
  const explanation = preview.explanation.runs[runIndex];
  if (!run || !explanation) return null;
  const unmet =
    run.expectation?.outcome === 'met' || run.expectation?.kind === 'rebuilt' ? undefined : run.expectation?.message;
  const isNews = (message: string | null | undefined): boolean =>
    Boolean(message && !preview.explanation.summary.sentence.includes(message));
  return (
    <>
      {isNews(run.error) && (
        <Notice level="bad">
          <b>Run {runIndex + 1} fails.</b> <span class="message">{run.error}</span>
        </Notice>
      )}
      {isNews(unmet) && !run.error && <Notice level="bad">{unmet}</Notice>}
      {view === 'merge' && <MergeView report={report} run={run} runIndex={runIndex} />}
      {view === 'versus' && <VersusView report={report} run={run} reasons={explanation.reasons} />}
      {view === 'timeline' && <TimelineView timelines={explanation.timelines} />}
      {view === 'sql' && <SqlView preview={preview} run={run} />}
      <Assumptions assumptions={report.assumptions} />
    </>
  );
}
