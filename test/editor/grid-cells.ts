import type { FrameLocator, Page } from 'playwright-core';

/** The rows that a table of the panel has drawn, each as its cells' text with ` | ` between. A mark gives its word. */
export function rowsOf(panel: Page | FrameLocator, name: string | RegExp) {
  return panel
    .getByRole('grid', { name })
    .locator('tbody tr[aria-rowindex]')
    .evaluateAll((rows) =>
      rows.map((row) =>
        [...row.querySelectorAll<HTMLElement>('td:not(.filler)')]
          .map((cell) => (cell.matches('.mark') ? cell.title : cell.textContent))
          .filter(Boolean)
          .join(' | '),
      ),
    );
}
