import type { JSX } from 'preact';
import { useLayoutEffect, useState } from 'preact/hooks';

interface Props {
  label: string;
  value: string;
  placeholder?: string;
  /** In characters. */
  size: number;
  onCommit(text: string): void;
}

/**
 * Reports its text on Enter or on leaving, so that a half-typed value is never played. Text that is refused stays in
 * the field, to be put right.
 */
export function TextField({ label, value, placeholder, size, onCommit }: Props): JSX.Element {
  const [typed, setTyped] = useState<{ text: string; isReported: boolean }>();
  useLayoutEffect(() => setTyped(undefined), [value]);
  const commit = (): void => {
    if (!typed || typed.isReported || typed.text === value) return;
    setTyped({ ...typed, isReported: true });
    onCommit(typed.text);
  };
  return (
    <label class="field">
      <span>{label}</span>
      <input
        class="code"
        size={size}
        spellcheck={false}
        placeholder={placeholder}
        value={typed?.text ?? value}
        onInput={(event) => setTyped({ text: event.currentTarget.value, isReported: false })}
        onBlur={commit}
        onKeyDown={(event) => {
          if (event.key === 'Enter') commit();
          if (event.key === 'Escape') setTyped(undefined);
        }}
      />
    </label>
  );
}
