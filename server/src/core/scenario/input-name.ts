import { formatNodeReference, parseNodeReference } from '../project/node-reference';
import type { ProjectNode } from '../project/nodes';
import type { InputName } from './scenario';

const namePart = /(?:"([^"]+)"|`([^`]+)`|\[([^\]]+)\]|([\p{L}\p{N}_$*-]+))(?:\.(?=.)|$)/guy;

/** Reads `source('a', 'b')`, `ref('m')`, `this` or `schema.table`. */
export function parseInputName(text: string): InputName | undefined {
  const reference = parseNodeReference(text);
  if (!reference) return parseRelation(text.trim());
  if (reference.kind === 'this') return reference;
  if (reference.kind === 'source') return { kind: 'source', source: reference.sourceName, table: reference.name };
  const { name, packageName, version } = reference;
  return { kind: 'ref', name, ...(packageName && { package: packageName }), ...(version && { version }) };
}

function parseRelation(text: string): InputName | undefined {
  const matches = [...text.matchAll(namePart)];
  if (matches.length === 0 || matches.map(([match]) => match).join('') !== text) return undefined;
  // BigQuery allows a whole dotted name in one pair of backticks.
  const parts = matches.flatMap(
    ([, quoted, ticked, bracketed, plain]) => ticked?.split('.') ?? quoted ?? bracketed ?? plain ?? [],
  );
  return parts.includes('') ? undefined : { kind: 'relation', parts };
}

export function formatInputName(input: InputName): string {
  switch (input.kind) {
    case 'this':
      return formatNodeReference(input);
    case 'source':
      return formatNodeReference({ kind: 'source', sourceName: input.source, name: input.table });
    case 'ref':
      return formatNodeReference({ ...input, packageName: input.package });
    case 'relation':
      return input.parts.map((part) => (/^\w+$/.test(part) && part !== 'this' ? part : `"${part}"`)).join('.');
  }
}

export function inputNameOf(node: ProjectNode): InputName {
  if (node.kind === 'source') return { kind: 'source', source: node.sourceName, table: node.name };
  const version = node.kind === 'model' ? node.version : undefined;
  return { kind: 'ref', name: node.name, ...(version && { version }) };
}
