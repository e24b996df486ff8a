import type { Column } from '../../protocol/table';

const columnPattern = /^(?:"([^"]+)"|`([^`]+)`|\[([^\]]+)\]|([\p{L}_][\p{L}\p{N}_$]*))$/u;

/** The column that a config names, without its quotes. Undefined for an expression. */
export function columnNamed(text: string): string | undefined {
  return columnPattern
    .exec(text.trim())
    ?.slice(1)
    .find((name) => name !== undefined);
}

export function namesOf(columns: readonly Column[]): string[] {
  return columns.map(({ name }) => name);
}

export function indexOfName(names: readonly string[], name: string): number {
  const wanted = name.toLowerCase();
  return names.findIndex((other) => other.toLowerCase() === wanted);
}

export function includesName(names: readonly string[], name: string): boolean {
  return indexOfName(names, name) >= 0;
}

export function findColumn(columns: readonly Column[], name: string): Column | undefined {
  return columns[indexOfName(namesOf(columns), name)];
}
