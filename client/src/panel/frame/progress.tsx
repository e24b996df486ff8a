import type { JSX } from 'preact';
import { Notice } from '../controls/notice';
import type { Session } from '../session/session';

/** What is under way, and why the last action was refused. It floats, so that nothing moves while the user types. */
export function Progress({ session }: { session: Session }): JSX.Element {
  const activity = session.activities.current;
  return (
    <footer class="floating">
      <div role="alert">
        {session.refusal && (
          <Notice level="bad">
            <span class="message">{session.refusal}</span>{' '}
            <button type="button" class="plain" onClick={() => session.dismissRefusal()}>
              Dismiss
            </button>
          </Notice>
        )}
      </div>
      {activity && (
        <div class="activity">
          <progress aria-label={activity.label} value={activity.share} key={activity.share === undefined} />
          <span>{activity.label}</span>
          <button type="button" class="plain" onClick={() => session.activities.cancel()}>
            Cancel
          </button>
        </div>
      )}
    </footer>
  );
}
