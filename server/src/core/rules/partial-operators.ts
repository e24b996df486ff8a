import type { PartialOperator, Slice } from '../facts/slice/slice';

/** One filter spoils many columns, and many filters one select. The first operator stands for the rest. */
export function firstOfEachMistake(slice: Slice | undefined, kind: PartialOperator['kind']): PartialOperator[] {
  const seen = new Set<unknown>();
  return (slice?.partialOperators ?? []).filter((operator) => {
    if (operator.kind !== kind) return false;
    const causes = [operator.filter, operator.select];
    const isNew = !causes.some((cause) => seen.has(cause));
    for (const cause of causes) seen.add(cause);
    return isNew;
  });
}
