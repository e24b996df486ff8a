import type { Undecided } from '../../protocol/report';
import { type DisplayPath, harmless, place, print, printJson } from './terminal';

export function printUndecided({ model, reason, source }: Undecided, format: string, displayPath: DisplayPath): void {
  if (format === 'json') printJson({ model, reason, source });
  else print(`${source ? place(source, displayPath) : harmless(model)}: ${harmless(reason)}`);
}
