import type { Problem } from '../project/problem';
import { SETTINGS_FILE } from '../project/settings';
import type { UnsetVariable } from '../project/variables';

interface Notes {
  readonly unset: readonly UnsetVariable[];
  readonly problems: readonly Problem[];
}

/** Each unset variable once, where it is first read, and each value that cannot be rendered once. */
export function variableProblems(notes: readonly Notes[]): Problem[] {
  const first = new Map<string, Problem>();
  for (const { kind, name, location } of notes.flatMap(({ unset }) => unset)) {
    const message = `${kind}('${name}') has no value, so what depends on it is not checked. Set it under \`${kind === 'var' ? 'vars' : 'env'}\` in ${SETTINGS_FILE}.`;
    if (!first.has(message)) first.set(message, { kind: 'unset-variable', message, location });
  }
  return [...first.values(), ...new Set(notes.flatMap(({ problems }) => problems))];
}
