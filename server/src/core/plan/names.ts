import type { Column } from '../../protocol/table';
import type { AdapterProfile } from '../warehouse/profile';

const columnPattern = /^(?:"([^"]+)"|`([^`]+)`|\[([^\]]+)\]|([\p{L}_][\p{L}\p{N}_$]*))$/u;

/** Reserved words that people do use as column names. */
const reservedWords = new Set(
  'all check column default desc end from group index key limit order range rows select table to user values when where'.split(
    ' ',
  ),
);

/** The column that a config names, without its quotes. Undefined for an expression. */
export function columnNamed(text: string): string | undefined {
  return columnPattern
    .exec(text.trim())
    ?.slice(1)
    .find((name) => name !== undefined);
}

/** A name in the adapter's dialect, in quotes only where it needs them. */
export function nameFor(profile: AdapterProfile, name: string): string {
  const { quoteCharacter: quote, quoting } = profile.relations;
  const isPlain = (quoting.identifier ? /^[a-z_][a-z\d_]*$/ : /^[a-z_]\w*$/i).test(name);
  return isPlain && !reservedWords.has(name.toLowerCase())
    ? name
    : quote + name.replaceAll(quote, quote + quote) + quote;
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
