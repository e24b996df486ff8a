import type { JSX } from 'preact';

interface Props {
  label: string;
  isOn: boolean;
  onChange(isOn: boolean): void;
}

export function Toggle({ label, isOn, onChange }: Props): JSX.Element {
  return (
    <label class="toggle">
      <input type="checkbox" checked={isOn} onChange={(event) => onChange(event.currentTarget.checked)} />
      {label}
    </label>
  );
}
