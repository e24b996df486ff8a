import type { AdapterProfile } from './profile';

/** Reserved words that people do use as column names. */
const reservedWords = new Set(
  'all check column default desc end from group index key limit order range rows select table to user values when where'.split(
    ' ',
  ),
);

/** A name in the adapter's dialect, in quotes only where it needs them. */
export function nameFor(profile: AdapterProfile, name: string): string {
  const { quoteCharacter: quote, quoting } = profile.relations;
  const isPlain = (quoting.identifier ? /^[a-z_][a-z\d_]*$/ : /^[a-z_]\w*$/i).test(name);
  return isPlain && !reservedWords.has(name.toLowerCase())
    ? name
    : quote + name.replaceAll(quote, quote + quote) + quote;
}
