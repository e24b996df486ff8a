import type { JSX } from 'preact';
import type { Cell } from '../../../../server/src/protocol/table';

export function CellValue({ value }: { value: Cell }): JSX.Element {
  if (value === null) return <span class="null">NULL</span>;
  if (value === '') return <span class="empty-text">''</span>;
  return <>{value}</>;
}

export function ChangedValue({ from, to }: { from: Cell; to: Cell }): JSX.Element {
  return (
    <span class="old-to-new">
      <del>
        <CellValue value={from} />
      </del>
      <span class="arrow">→</span>
      <ins>
        <CellValue value={to} />
      </ins>
    </span>
  );
}
