import type { Table } from '../../protocol/table';
import { indexOfName } from '../plan/names';

/** Where a column is, or -1. As in SQL, case does not matter. */
export function columnIndex(table: Pick<Table, 'columns'>, name: string): number {
  return indexOfName(table.columns, name);
}

/** `id` or `order_id`. */
export function looksLikeId(name: string): boolean {
  return /(^|_)id$/i.test(name);
}
