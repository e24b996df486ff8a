import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

interface Props {
  label: string;
  text: string;
  /** Whether typing goes on after `text`, and does not replace it. */
  isStarted: boolean;
  /** `text` is undefined when the edit was abandoned or changed nothing. */
  onDone(text: string | undefined, keepsFocus: boolean): void;
}

export function CellInput({ label, text, isStarted, onDone }: Props): JSX.Element {
  const input = useRef<HTMLInputElement>(null);
  const isChanged = useRef(isStarted);
  const isDone = useRef(false);
  useLayoutEffect(() => {
    if (!input.current) return;
    input.current.value = text;
    input.current.focus();
    if (!isStarted) input.current.select();
  }, []);

  // Closing the input blurs it, which must not commit a second time.
  const finish = (commits: boolean, keepsFocus: boolean): void => {
    if (isDone.current) return;
    isDone.current = true;
    onDone(commits && isChanged.current ? input.current?.value : undefined, keepsFocus);
  };
  return (
    <input
      ref={input}
      class="cell-input"
      aria-label={label}
      spellcheck={false}
      onInput={() => {
        isChanged.current = true;
      }}
      onBlur={() => finish(true, false)}
      onKeyDown={(event) => {
        if (!event.isComposing && (event.key === 'Enter' || event.key === 'Escape'))
          finish(event.key === 'Enter', true);
      }}
    />
  );
}
