import type { ReportTable } from '../../../../server/src/protocol/report';
import type { Table } from '../../../../server/src/protocol/table';
import type { Pane, PaneRow } from './pane';

export type ShownTable = Table & Partial<Pick<ReportTable, 'types' | 'rowCount'>>;

/** `absent` says why there is no table, when there is none. */
export function tablePane(title: string, table: ShownTable | null, rows: readonly PaneRow[], absent?: string): Pane {
  return {
    title,
    columns: table?.columns ?? [],
    types: table?.types ?? [],
    rowCount: table?.rowCount ?? table?.rows.length ?? 0,
    rows,
    absent,
  };
}
