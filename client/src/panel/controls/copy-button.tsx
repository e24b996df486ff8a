import type { JSX } from 'preact';
import { useState } from 'preact/hooks';

interface Props {
  subject: string;
  text(): string;
}

export function CopyButton({ subject, text }: Props): JSX.Element {
  const [label, setLabel] = useState('Copy');
  const copy = (): void => {
    navigator.clipboard.writeText(text()).then(
      () => setLabel('Copied'),
      () => setLabel('Not allowed to copy'),
    );
  };
  return (
    <button type="button" class="plain copy" onClick={copy} onBlur={() => setLabel('Copy')}>
      {label}
      <span class="unseen"> {subject}</span>
    </button>
  );
}
