// The packed VS Code extension, in the real workbench.

import assert from 'node:assert/strict';
import { readFileSync, rmSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { after, describe, test } from 'node:test';

import { Workbench } from './editors/vscode.js';
import { awaitMarks, awaitShown, journeys, runsCode } from './journeys.js';
import { SAMPLES, Workspace } from './samples.js';
import { REPOSITORY, buildLacuna, eventually, mustRun } from './tools.js';

const lacuna = buildLacuna();
const { rates, delivery, symbols } = SAMPLES.go;
const GAPS = [symbols.guarded, symbols.switching];

function configure(workspace, settings) {
  workspace.write('.vscode/settings.json', JSON.stringify(settings));
}

/** Gives the tests of a suite one workbench, and returns the way to open a workspace in it. */
function sharedWorkbench(options) {
  let workbench;
  after(() => workbench?.stop());
  return async (t, workspace) => (workbench ??= await Workbench.start(lacuna, options)).open(t, workspace);
}

test('each kind of test has a command, in the palette and in the menu', () => {
  const { contributes } = JSON.parse(readFileSync(join(REPOSITORY, 'editors', 'vscode', 'package.json'), 'utf8'));
  const kinds = /--kind.*?possible values: (.*?)]/s.exec(mustRun([lacuna, 'generate', '-h']))[1].split(/,\s+/);
  const expected = ['all', ...kinds].map((kind) => `lacuna.generate.${kind}`);
  for (const entries of [contributes.commands, contributes.menus['lacuna.generate']]) {
    const missing = expected.filter((name) => !entries.some(({ command }) => command === name));
    assert.deepEqual(missing, []);
  }
});

describe('VS Code', () => {
  const open = sharedWorkbench();
  journeys(open);

  test('a report adds findings and marks, and tests are verified, strengthened and run', async (t) => {
    const workspace = new Workspace(t, 'go', 'evidence/projects');
    const window = await open(t, workspace, { viewport: { width: 1400, height: 1400 } });
    await runsCode(window, workspace, {
      toggleCoverage: () => window.command('Lacuna: Toggle Coverage Marks'),
      countCoverageMarks: () => window.editor.locator('.view-overlays [class*="TextEditorDecorationType"]').count(),
      runFirstTest: async () => {
        await window.moveTo({ line: 1, column: 1 });
        await window.editor.locator('.codelens-decoration a', { hasText: 'Run' }).first().click();
      },
    });
  });

  test('the status item leads to the gaps, where a click opens one and a button writes its test', async (t) => {
    const workspace = new Workspace(t, 'go');
    const window = await open(t, workspace);
    const rows = window.page.getByRole('tree', { name: 'Test Gaps' }).getByRole('treeitem');
    const awaitRows = (expected) =>
      eventually(async () => assert.deepEqual(await rows.locator('.label-name').allInnerTexts(), expected));
    await window.awaitStatus(/3 gaps/);
    await window.status.click();
    await awaitRows([delivery.source, symbols.sealed, rates.source, ...GAPS]);

    await rows.filter({ hasText: symbols.switching }).click();
    await awaitShown(window, rates.source, workspace.find(rates.source, `${symbols.switching}(`).line);

    const ofClosedFile = rows.filter({ hasText: symbols.sealed });
    await ofClosedFile.hover();
    await ofClosedFile.getByRole('button', { name: 'Generate the Missing Test' }).click();
    await awaitShown(window, delivery.testFile);
    await awaitRows([rates.source, ...GAPS]);
    await window.awaitStatus(/2 gaps/);
  });

  test('a command writes one kind of test, and a lens lists the tests of a function', async (t) => {
    const workspace = new Workspace(t, 'go');
    const window = await open(t, workspace);
    await window.open(rates.source);
    await window.editor.locator('.codelens-decoration a', { hasText: '4 tests' }).click();
    await window.pick('TestQuotePricesLetters');
    await awaitShown(window, rates.testFile, workspace.find(rates.testFile, 'TestQuotePricesLetters').line);

    await window.open(rates.source);
    await window.moveTo(workspace.find(rates.source, 'case Europe'));
    await window.command('Lacuna: Generate Boundary Tests');
    await window.awaitMessage(/No test was written/);
    await window.command('Lacuna: Generate Enum Tests');
    await awaitShown(window, rates.testFile);
    await window.open(rates.source);
    await awaitMarks(window, [symbols.guarded]);
  });

  test("a draft's placeholder is selected, so that typing replaces it", async (t) => {
    const workspace = new Workspace(t, 'go');
    rmSync(workspace.path(rates.testFile));
    const window = await open(t, workspace);
    await window.open(rates.source);
    await awaitMarks(window, [symbols.tested, ...GAPS]);
    await window.moveTo(workspace.find(rates.source, `${symbols.tested}(`));
    await window.command('Lacuna: Generate Basic Tests');
    await window.page.locator('[id="status.editor.selection"]', { hasText: 'selected' }).waitFor();
    await window.type('nil');
    await window.save();
    await eventually(() => assert.match(workspace.read(rates.testFile), /want :?= nil\n/));
  });

  test("a hover has the language's own part first", async (t) => {
    const { rates, symbols } = SAMPLES.typescript;
    const workspace = new Workspace(t, 'typescript');
    const window = await open(t, workspace);
    await window.open(rates.source);
    await awaitMarks(window, [symbols.guarded, symbols.switching]);
    await window.moveTo(workspace.find(rates.source, `${symbols.tested}(`));
    const hover = window.page.locator('.monaco-hover', { hasText: /function\squoteFor.*4 tests reach/s });
    await window.offer(hover, () => window.command('Show or Focus Hover'));
  });

  test('rules follow the settings, and lacuna.toml is completed from its schema', async (t) => {
    const workspace = new Workspace(t, 'go');
    configure(workspace, { 'lacuna.rules': { 'untested-method': 'off' } });
    const window = await open(t, workspace);
    await window.awaitStatus(/no gaps/);
    configure(workspace, { 'lacuna.rules': {} });
    await window.awaitStatus(/3 gaps/);

    workspace.write('lacuna.toml', '[rules]\n');
    await window.open('lacuna.toml');
    await window.moveTo({ line: 2, column: 1 });
    for (const [typed, suggestion] of [
      ['untested-m', 'untested-method'],
      [' = ', 'off'],
    ]) {
      await window.type(typed);
      await window.page.keyboard.press('Control+Space');
      await window.page.locator('.suggest-widget .monaco-list-row', { hasText: suggestion }).click();
    }
    await window.save();
    await eventually(() => assert.equal(workspace.read('lacuna.toml'), '[rules]\nuntested-method = "off"'));
    await window.awaitStatus(/no gaps/);
  });

  test('a missing server and a crash each give a message that says what to do', async (t) => {
    const workspace = new Workspace(t, 'go');
    configure(workspace, { 'lacuna.serverPath': 'bin/lacuna' });
    const window = await open(t, workspace);
    await window.awaitMessage(/cannot find its server.*Correct or clear the setting lacuna.serverPath/);
    await window.awaitStatus(/stopped/);

    const server = workspace.wrapServer('bin/lacuna', lacuna);
    await window.command('Lacuna: Restart Server');
    await window.open(rates.source);
    await awaitMarks(window, GAPS);

    process.kill(server.pid(), 'SIGKILL');
    const message = await window.awaitMessage(/server has stopped/);
    await awaitMarks(window, []);
    await message.getByRole('button', { name: 'Restart' }).click();
    await awaitMarks(window, GAPS);
    await window.awaitStatus(/3 gaps/);

    await window.command('Lacuna: Show Log');
    await window.page
      .locator('.panel .view-line', { hasText: /Starting\slacuna/ })
      .first()
      .waitFor();
  });
});

describe('VS Code, with workspace trust', () => {
  const open = sharedWorkbench({ asksForTrust: true });

  test("a workspace's own binary is run only once the workspace is trusted", async (t) => {
    const workspace = new Workspace(t, 'go');
    const server = workspace.wrapServer('bin/lacuna', lacuna);
    configure(workspace, { 'lacuna.serverPath': server.path });
    const window = await open(t, workspace);
    await window.open(rates.source);
    await awaitMarks(window, GAPS);
    assert.throws(server.pid, { code: 'ENOENT' });

    await window.command('Workspaces: Manage Workspace Trust');
    await window.trust();
    await eventually(server.pid);
  });
});

describe('VS Code, with an extension that has no server inside', () => {
  const PATH = dirname(lacuna) + delimiter + process.env.PATH;
  const open = sharedWorkbench({ asksForTrust: true, packing: ['--no-server'], env: { PATH } });

  test('the binary on PATH is run, but not in an untrusted workspace', async (t) => {
    const window = await open(t, new Workspace(t, 'go'));
    const message = await window.awaitMessage(/cannot find its server.*trust this workspace/);
    await message.getByRole('button', { name: 'Manage Trust' }).click();
    await window.trust();
    await window.awaitStatus(/3 gaps/);
  });
});
