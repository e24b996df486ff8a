import type { JSX } from 'preact';
import { useState } from 'preact/hooks';
import type { PanelView } from '../../../../server/src/protocol/panel';
import type { Preview } from '../../../../server/src/protocol/preview';
import { CopyButton } from '../controls/copy-button';
import { Tabs } from '../controls/tabs';
import { AlignedGrids } from '../grid/aligned-grids';
import { tablePane } from '../grid/table-pane';
import { Heading, Verdict } from './heading';
import { ReportView, viewNames } from './report-view';
import { RunStrip } from './run-strip';

type View = Exclude<PanelView, 'hazards'>;

const viewTabs = (['merge', 'versus', 'timeline', 'sql', 'data'] as const).map((id) => ({
  id,
  content: viewNames[id],
}));

/** The panel without an editor or a worker behind it: one preview, to read. */
export function SharedReport({ preview }: { preview: Preview }): JSX.Element {
  const { report, explanation } = preview;
  const [runIndex, setRunIndex] = useState(report.runs.length - 1);
  const [view, setView] = useState<View>(report.verdict === 'drifts' ? 'versus' : 'merge');
  return (
    <>
      <header>
        <Heading model={report.model} report={report} adapter={<code>{report.adapter}</code>} />
        <Verdict summary={explanation.summary} />
        <RunStrip runs={report.runs} selected={runIndex} onSelect={setRunIndex} />
        <Tabs<View> label="Views" look="view-tabs" tabs={viewTabs} selected={view} onSelect={setView} />
      </header>
      <main>
        <div class="view" role="tabpanel" aria-label={viewNames[view]}>
          {view === 'data' ? (
            <Inputs preview={preview} runIndex={runIndex} />
          ) : (
            <ReportView preview={preview} runIndex={runIndex} view={view} />
          )}
        </div>
      </main>
    </>
  );
}

function Inputs({ preview, runIndex }: { preview: Preview; runIndex: number }): JSX.Element {
  return (
    <>
      {preview.report.runs[runIndex]?.inputs.map(({ input, table }) => (
        <AlignedGrids
          key={input}
          panes={[
            tablePane(
              input,
              table,
              table.rows.map((cells) => ({ cells })),
            ),
          ]}
          keyColumns={[]}
        />
      ))}
      <section>
        <div class="toolbar">
          <h2>Scenario</h2>
          <span class="stretch" />
          <CopyButton subject="the scenario" text={() => preview.scenario} />
        </div>
        <pre class="sql">{preview.scenario}</pre>
      </section>
    </>
  );
}
