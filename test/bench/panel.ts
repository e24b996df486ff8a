import { openEditor } from '../editor/harness/editor';
import { milliseconds, percentile } from './timing';

/** Runs in the panel, and gives the time at which the text is there. Playwright's own waits would add to it. */
function whenTextAppears(body: Element, text: string) {
  return new Promise<number>((resolve) => {
    const observer = new MutationObserver(() => body.textContent!.includes(text) && resolve(Date.now()));
    observer.observe(body, { childList: true, subtree: true, characterData: true });
  });
}

/** In real VS Code. `path` is a model whose third line starts with `select`, so that a column can be typed there. */
export async function timePanel(project: string, path: string) {
  const editor = await openEditor({ project });
  const { page, panel } = editor;
  try {
    await editor.openFile(path);
    const lens = page.locator('.codelens-decoration a', { hasText: 'Preview merge' });
    await lens.waitFor();
    await lens.click();
    const paint = await milliseconds(() => panel.locator('body *').first().waitFor({ state: 'attached' }));
    const rows = paint + (await milliseconds(() => panel.getByRole('gridcell').first().waitFor()));

    await editor.openFile(path);
    await editor.goTo(3, 8);
    const edits: number[] = [];
    for (let index = 0; index < 9; index++) {
      const redrawn = panel.locator('body').evaluate(whenTextAppears, `added_${index}`);
      await page.waitForTimeout(1000);
      const typedAt = Date.now();
      await page.keyboard.insertText(`${index} as added_${index}, `);
      edits.push((await redrawn) - typedAt);
    }
    const edit = percentile(edits, 0.5);

    await editor.runCommand('Developer: Show Running Extensions');
    const entry = await page.locator('.runtime-extensions-editor .extension', { hasText: 'Highwater' }).innerText();
    return { paint, rows, edit, activation: Number(/Activation: (\d+)\s*ms/.exec(entry)![1]) };
  } finally {
    await editor.close();
  }
}
