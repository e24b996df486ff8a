import axe from 'axe-core';
import type { Locator } from 'playwright-core';

/** What axe-core finds serious or critical in the page that holds `body`, one line for each element. */
export async function seriousViolations(body: Locator) {
  await body.evaluate(new Function(axe.source) as () => void);
  const { violations } = await body.evaluate(() => (window as unknown as { axe: typeof axe }).axe.run());
  return violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`));
}
