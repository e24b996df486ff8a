import type { Value } from '../sql/scopes';
import type { Window } from '../sql/tree';

const randomFunctions = /uuid|^(rand|random|newid|monotonically_increasing_id|seq[1248])$/;

export function isRandom(value: Value): boolean {
  return (
    value.kind === 'call' &&
    randomFunctions.test(value.name) &&
    (value.args.length === 0 || value.name.startsWith('rand'))
  );
}

export function isRank(value: Value): value is Window & { readonly name: 'row_number' | 'rank' | 'dense_rank' } {
  return value.kind === 'window' && /^(row_number|rank|dense_rank)$/.test(value.name);
}
