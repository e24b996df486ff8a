import type { Scopes } from '../sql/scopes';
import type { Query } from '../sql/tree';
import { tablesIn } from '../sql/walk';

/** A query and every CTE that it reads, directly or through others. */
export function queriesReadBy(scopes: Scopes, query: Query): ReadonlySet<Query> {
  const reached = new Set([query]);
  for (const current of reached) {
    for (const cte of tablesIn(current).flatMap((table) => scopes.queryOf(table) ?? [])) reached.add(cte);
  }
  return reached;
}
