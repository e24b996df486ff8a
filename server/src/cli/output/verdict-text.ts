import type { HazardVerdict, ModelVerdict } from '../../protocol/verdict';
import { bulleted, type DisplayPath, harmless, paint, place } from './terminal';
import { textTable } from './text-table';

const verdictLabels: Record<HazardVerdict['verdict'], string> = {
  holds: paint.green('holds'),
  breaks: paint.red('breaks'),
  unknown: paint.yellow('unknown'),
  'ruled-out': paint.dim('ruled out'),
};

/** With `isDetailed`, also every hazard, the assumptions and the first counterexample. */
export function verdictText(model: ModelVerdict, displayPath: DisplayPath, isDetailed: boolean): string {
  const { name, verdict, reason, hazards, limits, assumptions, refresh } = model;
  const broken = hazards.filter((hazard) => hazard.expected && hazard.verdict === 'breaks');
  const lines = [`${paint.bold(harmless(name))}  ${verdictLabels[verdict]}`];
  if (reason && broken.length === 0) lines.push(`  ${harmless(reason)}`);
  for (const { id, reason: story, link } of broken) {
    lines.push(`  ${paint.red(id)}: ${harmless(story ?? '')}${link ? ` ${paint.dim(place(link, displayPath))}` : ''}`);
  }
  if (refresh) {
    lines.push(`  full refresh ${refresh.verdict.replace('-', ' ')}: ${harmless(refresh.reason)}`);
    if (refresh.downstream.length > 0) lines.push(`  downstream: ${harmless(refresh.downstream.join(', '))}`);
  }
  if (!isDetailed) return [...lines, ...limits.map((limit) => paint.dim(`  ${harmless(limit)}`))].join('\n');

  const rows = hazards.map(({ id, verdict, expected, title }) => [
    id,
    !expected && verdict === 'breaks' ? 'a limit' : verdictLabels[verdict],
    paint.dim(title),
  ]);
  if (rows.length > 0) lines.push('', ...textTable(['hazard', 'verdict', 'what is tried'], rows));
  lines.push(...bulleted('Limits', limits), ...bulleted('Assumptions', assumptions));
  const counterexample = broken[0]?.scenario;
  if (counterexample)
    lines.push('', paint.bold('The smallest history that breaks it'), harmless(counterexample.trimEnd()));
  return lines.join('\n');
}
