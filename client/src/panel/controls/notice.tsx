import type { ComponentChildren, JSX } from 'preact';

export type Level = 'good' | 'warning' | 'bad' | 'unsure' | 'info';

const strokes: Record<Level, string> = {
  good: 'M4.8 8.3l2.2 2.2 4.2-4.8',
  warning: 'M4.8 6.6h6.4M4.8 9.4h6.4M9.6 4.4l-3.2 7.2',
  bad: 'M5.5 5.5l5 5M10.5 5.5l-5 5',
  unsure: 'M6 6.3a2 2 0 1 1 3 1.7c-.7.4-1 .7-1 1.3M8 11.5v.1',
  info: 'M8 7.4v4M8 4.7v.1',
};

/** Each level has a shape of its own, and always stands beside words that say the same. */
export function LevelIcon({ level }: { level: Level }): JSX.Element {
  return (
    <svg class={`icon ${level}`} viewBox="0 0 16 16" aria-hidden="true">
      <circle cx="8" cy="8" r="7" />
      <path d={strokes[level]} />
    </svg>
  );
}

export function Notice({ level, children }: { level: Level; children: ComponentChildren }): JSX.Element {
  return (
    <div class={`notice ${level}`}>
      <LevelIcon level={level} />
      <div>{children}</div>
    </div>
  );
}
