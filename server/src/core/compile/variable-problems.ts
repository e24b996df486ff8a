import type { Problem } from '../project/problem';
import { SETTINGS_FILE } from '../project/settings';
import type { Notes } from '../project/variables';

/** Each unset variable once, where it is first read, and each other problem once. */
export function variableProblems(notes: readonly Notes[]): Problem[] {
  const first = new Map<string, Problem>();
  for (const { kind, name, location } of notes.flatMap(({ unset }) => unset)) {
    const message = `${kind}('${name}') has no value, so what depends on it is not checked. Set it under \`${kind === 'var' ? 'vars' : 'env'}\` in ${SETTINGS_FILE}.`;
    if (!first.has(message)) first.set(message, { kind: 'unset-variable', message, location });
  }
  for (const problem of notes.flatMap(({ problems }) => problems)) {
    if (!first.has(problem.message)) first.set(problem.message, problem);
  }
  return [...first.values()];
}
