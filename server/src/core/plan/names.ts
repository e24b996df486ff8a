import type { AdapterProfile } from '../warehouse/profile';

const columnPattern = /^(?:"([^"]+)"|`([^`]+)`|\[([^\]]+)\]|([\p{L}_][\p{L}\p{N}_$]*))$/u;

/** The column that a config names, without its quotes. Undefined for an expression. */
export function columnNamed(text: string): string | undefined {
  return columnPattern
    .exec(text.trim())
    ?.slice(1)
    .find((name) => name !== undefined);
}

export function quoteFor(profile: AdapterProfile, name: string): string {
  const quote = profile.relations.quoteCharacter;
  return quote + name.replaceAll(quote, quote + quote) + quote;
}

export function includesName(names: readonly string[], name: string): boolean {
  return names.some((other) => other.toLowerCase() === name.toLowerCase());
}
