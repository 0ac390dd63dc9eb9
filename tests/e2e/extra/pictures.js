// Takes the pictures of the README and of the walkthrough, in the light and the dark theme: `npm run pictures`.

import { join } from 'node:path';
import { after, test } from 'node:test';

import { Workbench } from '../editors/vscode.js';
import { SAMPLES, Workspace } from '../samples.js';
import { REPOSITORY, buildLacuna } from '../tools.js';

const { delivery, rates, symbols } = SAMPLES.java;
const workbench = await Workbench.start(buildLacuna());
after(() => workbench.stop());

for (const theme of ['light', 'dark']) {
  test(`the ${theme} pictures`, async (t) => {
    const workspace = new Workspace(t, 'java', 'samples', 'shipping');
    const window = await workbench.open(t, workspace, { viewport: { width: 1500, height: 620 } });
    const { page } = window;
    const picture = (name, clip) =>
      page.screenshot({ path: join(REPOSITORY, 'editors', 'vscode', 'media', `${name}-${theme}.png`), clip });
    if (theme === 'dark') await window.command('Preferences: Toggle between Light/Dark Themes');
    await window.awaitStatus(/3 gaps/);
    await window.status.click();
    const gap = page.getByRole('tree', { name: 'Test Gaps' }).getByRole('treeitem').filter({ hasText: symbols.sealed });
    await gap.click();
    await window.editor.locator('.squiggly-info').first().waitFor();
    await gap.hover();
    await picture('gaps', { x: 0, y: 36, width: 900, height: 400 });

    await gap.getByRole('button', { name: 'Generate the Missing Test' }).click();
    const tests = page.locator(`.monaco-editor[data-uri$="/${delivery.testFile}"]`);
    await tests.locator('.codelens-decoration a', { hasText: 'Run' }).first().waitFor();
    await window.save();
    await page.locator('.tab.active:not(.dirty) .monaco-icon-label:not(.strikethrough)').waitFor();
    await tests.locator('.codelens-decoration a', { hasText: 'Run' }).first().click();
    await tests.locator('.testing-run-glyph.codicon-testing-passed-icon').waitFor();
    await picture('run', { x: 348, y: 36, width: 900, height: 480 });

    await window.command('View: Move Editor into Right Group');
    await window.command('View: Focus First Editor Group');
    await window.open(rates.source);
    await window.moveTo(workspace.find(rates.source, `${symbols.switching}(`));
    const action = page.locator('.action-widget .monaco-list-row.action', { hasText: 'Write tests for' }).first();
    await window.offer(action, () => page.keyboard.press('Control+.'));
    await picture('write', { x: 348, y: 200, width: 660, height: 390 });
    await page.screenshot({ path: join(REPOSITORY, 'docs', `vscode-${theme}.png`) });
  });
}
