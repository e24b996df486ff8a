import type { InputName } from './scenario';

const argument = /\s*(?:(\w+)\s*=\s*)?(?:'([^']*)'|"([^"]*)"|(\d+(?:\.\d+)?))\s*(?:,|$)/gy;
const namePart = /(?:"([^"]+)"|`([^`]+)`|\[([^\]]+)\]|([\p{L}\p{N}_$-]+))(?:\.(?=.)|$)/guy;

/** Reads `source('a', 'b')`, `ref('m')`, `this` or `schema.table`, with or without Jinja's braces. */
export function parseInputName(text: string): InputName | undefined {
  const trimmed = text.trim();
  const bare = trimmed.startsWith('{{') && trimmed.endsWith('}}') ? trimmed.slice(2, -2).trim() : trimmed;
  if (bare === 'this') return { kind: 'this' };
  const call = /^(source|ref)\s*\((.*)\)$/s.exec(bare);
  return call ? parseCall(call[1] === 'source', (call[2] ?? '').trim()) : parseRelation(bare);
}

function parseCall(isSource: boolean, text: string): InputName | undefined {
  const names: string[] = [];
  let version: string | undefined;
  for (const [, keyword, single, double, number] of wholeMatches(text, argument)) {
    const value = single ?? double ?? number ?? '';
    if (!keyword) names.push(value);
    else if (!isSource && (keyword === 'v' || keyword === 'version')) version = value;
    else return undefined;
  }
  const [first, second] = names;
  if (!first || second === '' || names.length > 2) return undefined;
  if (isSource) return second ? { kind: 'source', source: first, table: second } : undefined;
  return { kind: 'ref', name: second ?? first, ...(second && { package: first }), ...(version && { version }) };
}

function parseRelation(text: string): InputName | undefined {
  // BigQuery allows a whole dotted name in one pair of backticks.
  const parts = wholeMatches(text, namePart).flatMap(
    ([, quoted, ticked, bracketed, plain]) => ticked?.split('.') ?? quoted ?? bracketed ?? plain ?? [],
  );
  return parts.length > 0 && !parts.includes('') ? { kind: 'relation', parts } : undefined;
}

/** The consecutive matches of a sticky pattern, or none if they do not cover the text. */
function wholeMatches(text: string, pattern: RegExp): RegExpExecArray[] {
  const matches = [...text.matchAll(pattern)];
  return matches.reduce((length, [match]) => length + match.length, 0) === text.length ? matches : [];
}

export function formatInputName(input: InputName): string {
  const quoted = (name: string): string => (name.includes("'") ? `"${name}"` : `'${name}'`);
  switch (input.kind) {
    case 'this':
      return 'this';
    case 'source':
      return `source(${quoted(input.source)}, ${quoted(input.table)})`;
    case 'ref': {
      const names = input.package ? [input.package, input.name] : [input.name];
      const version = input.version ? [`v=${quoted(input.version)}`] : [];
      return `ref(${[...names.map(quoted), ...version].join(', ')})`;
    }
    case 'relation':
      return input.parts.map((part) => (/^\w+$/.test(part) && part !== 'this' ? part : `"${part}"`)).join('.');
  }
}
