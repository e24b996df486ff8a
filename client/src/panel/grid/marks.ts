import type { DriftKind } from '../../../../server/src/protocol/report';
import type { Mark } from './pane';

export const changeMarks = {
  inserted: { tone: 'added', sign: '+', label: 'inserted' },
  updated: { tone: 'changed', sign: '~', label: 'updated' },
  deleted: { tone: 'removed', sign: '−', label: 'deleted' },
  rewritten: { tone: 'muted', sign: '=', label: 'unchanged' },
  ignored: { tone: 'muted', sign: '∅', label: 'not written' },
} satisfies Record<string, Mark>;

export const driftMarks: Record<DriftKind, Mark> = {
  missing: { tone: 'removed', sign: '−', label: 'missing' },
  stale: { tone: 'changed', sign: '≠', label: 'stale' },
  duplicated: { tone: 'changed', sign: '×2', label: 'duplicated' },
  extra: { tone: 'removed', sign: '+', label: 'extra' },
};
