import { type Editor, openEditor } from '../editor/harness/editor';
import { percentile } from './timing';

/** Runs in the panel, and gives the time at which the text has been drawn. Playwright's own waits would add to it. */
function whenDrawn(root: Element, text: string) {
  return new Promise<number>((resolve) => {
    const observer = new MutationObserver(() => {
      if (!root.textContent!.includes(text)) return;
      observer.disconnect();
      // A timer that is set during a frame fires once that frame is painted.
      requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    });
    observer.observe(root, { childList: true, subtree: true, characterData: true });
    // The text may be there already.
    root.append('');
  });
}

function whenFirstPainted() {
  return performance.timeOrigin + performance.getEntriesByName('first-contentful-paint')[0]!.startTime;
}

/** The median wait for nine edits, a second apart. Each types its `keys` at once, which makes a new `column`. */
async function timeEdits({ page, panel }: Editor, edit: (index: number) => { keys: string; column: string }) {
  const waits: number[] = [];
  for (let index = 0; index < 9; index++) {
    const { keys, column } = edit(index);
    const drawn = panel.locator('#root').evaluate(whenDrawn, column);
    await page.waitForTimeout(1000);
    const typedAt = Date.now();
    await page.keyboard.insertText(keys);
    waits.push((await drawn) - typedAt);
  }
  return percentile(waits, 0.5);
}

/** In real VS Code. `path` is a model whose third line starts with `select`, so that a column can be typed there. */
export async function timePanel(project: string, path: string) {
  const editor = await openEditor({ project });
  const { page, panel } = editor;
  try {
    await editor.openFile(path);
    const lens = page.locator('.codelens-decoration a', { hasText: 'Preview merge' });
    await lens.hover();
    const clickedAt = Date.now();
    await lens.click();
    const rows = (await panel.locator('#root').evaluate(whenDrawn, 'Incoming batch')) - clickedAt;
    await panel.getByRole('gridcell').first().waitFor();
    const paint = (await panel.locator('#root').evaluate(whenFirstPainted)) - clickedAt;

    await editor.openFile(path);
    await editor.goTo(3, 8);
    const edit = await timeEdits(editor, (index) => ({
      keys: `${index} as added_${index}, `,
      column: `added_${index}`,
    }));
    for (const key of ['ArrowLeft', 'ArrowLeft']) await page.keyboard.press(key);
    const keystroke = await timeEdits(editor, (index) => ({ keys: 'x', column: `added_8${'x'.repeat(index + 1)}` }));

    await editor.runCommand('Developer: Show Running Extensions');
    const entry = await page.locator('.runtime-extensions-editor .extension', { hasText: 'Highwater' }).innerText();
    return { paint, rows, edit, keystroke, activation: Number(/Activation: (\d+)\s*ms/.exec(entry)![1]) };
  } finally {
    await editor.close();
  }
}
