import { openEditor } from '../editor/harness/editor';
import { median, milliseconds } from './timing';

/** Runs in the page. Playwright's own waits poll, which would add to the time. */
function textAppears(body: Element, text: string) {
  return new Promise<void>((resolve) => {
    const observer = new MutationObserver(() => body.textContent!.includes(text) && resolve());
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
    const edit = await median(9, async (index) => {
      const redrawn = panel.locator('body').evaluate(textAppears, `added_${index}`);
      await page.keyboard.insertText(`${index} as added_${index}, `);
      await redrawn;
    });

    await editor.runCommand('Developer: Show Running Extensions');
    const entry = await page.locator('.runtime-extensions-editor .extension', { hasText: 'Highwater' }).innerText();
    return { paint, rows, edit, activation: Number(/Activation: (\d+)\s*ms/.exec(entry)![1]) };
  } finally {
    await editor.close();
  }
}
