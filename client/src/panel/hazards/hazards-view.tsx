import type { JSX } from 'preact';
import { counted } from '../../../../server/src/core/text/wording';
import type { HazardVerdict, ModelVerdict } from '../../../../server/src/protocol/verdict';
import { classes } from '../controls/classes';
import { type Level, LevelIcon, Notice } from '../controls/notice';
import { SourceButton } from '../controls/source-button';
import { Assumptions } from '../frame/report-view';
import { presetLabels } from '../session/scenario-shelf';
import type { Session } from '../session/session';
import { RefreshAnswer } from './refresh-answer';

/** `isOnOtherAdapter`: the preview has been switched to another adapter, which verify does not follow. */
export function HazardsView({
  session,
  isOnOtherAdapter,
}: {
  session: Session;
  isOnOtherAdapter: boolean;
}): JSX.Element {
  const { inquiries } = session;
  const { model } = session.scenarios;
  const found = inquiries.verdict?.model === model && !inquiries.settled ? inquiries.verdict : undefined;
  const isOutdated = found !== undefined && !inquiries.isCurrent(found);
  const hazards = inquiries.settled ?? found?.value.hazards ?? [];
  const play = (label: string): void => {
    session.choose(label);
    session.show('merge');
  };
  return (
    <>
      <div class="toolbar">
        <span class="quiet">Try</span>
        {Object.values(presetLabels).map((label) => (
          <button key={label} type="button" onClick={() => play(label)}>
            {label}
          </button>
        ))}
        <span class="stretch" />
        <button
          type="button"
          disabled={Boolean(inquiries.settled)}
          onClick={() => session.attempt(() => inquiries.checkRefresh(model))}
        >
          Do I need a full refresh?
        </button>
      </div>
      {inquiries.refresh?.model === model && inquiries.isCurrent(inquiries.refresh) && (
        <RefreshAnswer answer={inquiries.refresh.value} alignment={session.preview?.report ?? { key: [] }} />
      )}
      {isOnOtherAdapter && <p class="quiet">Hazards are tried on the project's own adapter.</p>}
      {inquiries.settled && <Notice level="info">Trying each hazard on generated data…</Notice>}
      {!inquiries.settled && (!found || isOutdated) && (
        <Notice level="info">
          {found ? 'The project has changed since these results.' : 'The hazards have not been tried.'}{' '}
          <button type="button" class="plain" onClick={() => session.show('hazards')}>
            Verify now
          </button>
        </Notice>
      )}
      <div class={classes('view', isOutdated && 'outdated')}>
        {found && !isOutdated && <Conclusion verdict={found.value} />}
        <HazardList
          session={session}
          title="Expected of this model"
          hazards={hazards.filter((hazard) => hazard.expected)}
        />
        {found && found.value.limits.length > 0 && (
          <section>
            <h2>Limits</h2>
            <ul class="limits">
              {found.value.limits.map((limit) => (
                <li key={limit}>{limit}</li>
              ))}
            </ul>
          </section>
        )}
        <HazardList
          session={session}
          title="Beyond what is expected"
          hazards={hazards.filter((hazard) => !hazard.expected)}
        />
        <Assumptions assumptions={found?.value.assumptions ?? []} />
      </div>
    </>
  );
}

function Conclusion({ verdict }: { verdict: ModelVerdict }): JSX.Element {
  const expected = verdict.hazards.filter((hazard) => hazard.expected && hazard.verdict !== 'ruled-out');
  const broken = expected.filter((hazard) => hazard.verdict === 'breaks').length;
  if (verdict.verdict === 'unknown') {
    return (
      <Notice level="unsure">
        <b>Could not tell.</b> {verdict.reason}
      </Notice>
    );
  }
  return verdict.verdict === 'holds' ? (
    <Notice level="good">
      <b>The model holds</b> against the {counted(expected.length, 'hazard')} expected of it, on generated data.
    </Notice>
  ) : (
    <Notice level="bad">
      <b>The model breaks</b> on {broken} of the {counted(expected.length, 'hazard')} expected of it.
    </Notice>
  );
}

function statusOf({ verdict, expected }: HazardVerdict): { level: Level; word: string } {
  if (verdict === 'breaks') return expected ? { level: 'bad', word: 'breaks' } : { level: 'warning', word: 'limit' };
  if (verdict === 'holds') return { level: 'good', word: 'holds' };
  return verdict === 'unknown' ? { level: 'unsure', word: 'unknown' } : { level: 'info', word: 'ruled out' };
}

function HazardList(props: { session: Session; title: string; hazards: readonly HazardVerdict[] }): JSX.Element | null {
  if (props.hazards.length === 0) return null;
  return (
    <section>
      <h2>{props.title}</h2>
      <ul class="hazards">
        {props.hazards.map((hazard) => (
          <Hazard key={hazard.id} session={props.session} hazard={hazard} />
        ))}
      </ul>
    </section>
  );
}

function Hazard({ session, hazard }: { session: Session; hazard: HazardVerdict }): JSX.Element {
  const { id, title, reason, scenario, size, link } = hazard;
  const { level, word } = statusOf(hazard);
  const load = (): void => {
    session.choose(`Counterexample: ${id}`, scenario, id);
    session.show('versus');
  };
  const save = (): Promise<void> => {
    load();
    return session.save();
  };
  return (
    <li data-hazard={id}>
      <span class="hazard-status">
        <LevelIcon level={level} />
        {word}
      </span>
      <div class="hazard-story">
        <div>
          <b>{title}</b> <code class="quiet">{id}</code>
        </div>
        {reason && (
          <p>
            {reason} <SourceButton link={link} />
          </p>
        )}
      </div>
      {scenario && (
        <div class="toolbar">
          <button
            type="button"
            title={size && `${counted(size.runs, 'run')}, ${counted(size.rows, 'row')}`}
            onClick={load}
          >
            Load<span class="unseen"> the {id} counterexample</span>
          </button>
          <button type="button" title="Keep it as a regression scenario" onClick={save}>
            Save<span class="unseen"> the {id} counterexample</span>
          </button>
        </div>
      )}
    </li>
  );
}
