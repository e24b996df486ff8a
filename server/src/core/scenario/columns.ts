import type { Table } from '../../protocol/table';

/** Where a column is, or -1. As in SQL, case does not matter. */
export function columnIndex(table: Pick<Table, 'columns'>, name: string): number {
  const wanted = name.toLowerCase();
  return table.columns.findIndex((column) => column.toLowerCase() === wanted);
}

/** `id` or `order_id`. */
export function looksLikeId(name: string): boolean {
  return /(^|_)id$/i.test(name);
}
