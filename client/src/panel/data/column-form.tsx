import type { JSX } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';

const types = ['varchar', 'integer', 'decimal(10,2)', 'boolean', 'date', 'timestamp'];

export function ColumnForm({ onAdd }: { onAdd(name: string, type: string): void }): JSX.Element {
  const name = useRef<HTMLInputElement>(null);
  const type = useRef<HTMLSelectElement>(null);
  useLayoutEffect(() => name.current?.select(), []);
  return (
    <form
      class="toolbar"
      onSubmit={(event) => {
        event.preventDefault();
        onAdd(name.current?.value.trim() ?? '', type.current?.value ?? '');
      }}
    >
      <input ref={name} class="code" size={16} aria-label="Name of the new column" defaultValue="new_column" />
      <select ref={type} aria-label="Type of the new column">
        {types.map((option) => (
          <option key={option}>{option}</option>
        ))}
      </select>
      <button type="submit" class="primary">
        Add
      </button>
    </form>
  );
}
