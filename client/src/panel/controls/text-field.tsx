import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

interface Props {
  label: string;
  value: string;
  placeholder?: string;
  /** In characters. */
  size: number;
  onCommit(text: string): void;
}

/** Reports its text on Enter or on leaving, so that a half-typed value is never played. */
export function TextField({ label, value, placeholder, size, onCommit }: Props): JSX.Element {
  const [typed, setTyped] = useState<string>();
  const commit = (): void => {
    setTyped(undefined);
    if (typed !== undefined && typed !== value) onCommit(typed);
  };
  return (
    <label class="field">
      <span>{label}</span>
      <input
        class="code"
        size={size}
        spellcheck={false}
        placeholder={placeholder}
        value={typed ?? value}
        onInput={(event) => setTyped(event.currentTarget.value)}
        onBlur={commit}
        onKeyDown={(event) => {
          if (event.key === 'Enter') commit();
          if (event.key === 'Escape') setTyped(undefined);
        }}
      />
    </label>
  );
}
