import type { Cell, Row } from '../../protocol/table';

/** Where a column is, whatever its case or quotes; -1 if it is absent. */
export function columnIndex(columns: readonly string[], name: string): number {
  const exact = columns.indexOf(name);
  if (exact >= 0) return exact;
  const wanted = name.replace(/^["`[]|["`\]]$/g, '').toLowerCase();
  return columns.findIndex((column) => column.toLowerCase() === wanted);
}

/** The names that every one of these tables has, in the order of the first. */
export function sharedColumns(first: readonly string[], ...others: (readonly string[])[]): string[] {
  return first.filter((name) => others.every((columns) => columnIndex(columns, name) >= 0));
}

/** Reads the named cells of a table's rows. A column that the table lacks reads as NULL. */
export function cellReader(columns: readonly string[], names: readonly string[]): (row: Row) => Cell[] {
  const indexes = names.map((name) => columnIndex(columns, name));
  return (row) => indexes.map((index) => row[index] ?? null);
}

/** Gives two rows the same text exactly when they agree in the named columns. */
export function identityReader(columns: readonly string[], names: readonly string[]): (row: Row) => string {
  const read = cellReader(columns, names);
  return (row) => JSON.stringify(read(row));
}

/** Items that wait under an identity, each to be taken once, first come first served. */
export class Pool<Item> {
  private readonly waiting = new Map<string, Item[]>();

  constructor(items: readonly Item[], identify: (item: Item) => string) {
    for (const item of items.toReversed()) {
      const identity = identify(item);
      const group = this.waiting.get(identity);
      if (group) group.push(item);
      else this.waiting.set(identity, [item]);
    }
  }

  take(identity: string): Item | undefined {
    return this.waiting.get(identity)?.pop();
  }

  rest(): Item[] {
    return [...this.waiting.values()].flatMap((group) => group.toReversed());
  }
}

/** Numbers by value, other text by code point, NULL last. */
export function compareCells(left: Cell, right: Cell): number {
  if (left === right) return 0;
  if (left === null) return 1;
  if (right === null) return -1;
  return Number(left) - Number(right) || (left < right ? -1 : 1);
}

export function compareRows(left: readonly Cell[], right: readonly Cell[]): number {
  for (const [index, cell] of left.entries()) {
    const order = compareCells(cell, right[index] ?? null);
    if (order !== 0) return order;
  }
  return 0;
}
