// The packed VS Code extension, in the real workbench.

import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import { after, describe, test } from 'node:test';

import { Workbench } from './editors/vscode.js';
import { everyday } from './everyday.js';
import { awaitMarks, awaitShown, journeys, runsCode } from './journeys.js';
import { SAMPLES, Workspace } from './samples.js';
import { buildLacuna, eventually } from './tools.js';

const lacuna = buildLacuna();
const { rates, delivery, symbols } = SAMPLES.go;
const GAPS = [symbols.guarded, symbols.switching];
const WEAK_TESTS = [rates.testFile, 'TestQuoteHandlesHeavyParcels', 'TestQuoteRoundsTheWeightUp'];

function configure(workspace, settings) {
  workspace.write('.vscode/settings.json', JSON.stringify(settings));
}

async function writeKind(window, kind) {
  await window.command('Lacuna: Write Tests of One Kind');
  await window.pick(new RegExp(`^${kind}$`));
}

/** Gives the tests of a suite one workbench, and returns the way to open a workspace in it. */
function sharedWorkbench(options) {
  let workbench;
  after(() => workbench?.stop());
  return async (t, workspace) => (workbench ??= await Workbench.start(lacuna, options)).open(t, workspace);
}

describe('VS Code', () => {
  const open = sharedWorkbench();
  journeys(open);
  everyday(open, {
    runWithCoverage: (window) => window.command('Lacuna: Run Tests with Coverage'),
    awaitCoverage: (window, file) => window.page.getByRole('treeitem', { name: file }).getByText(/\d+%/).waitFor(),
    writeSnapshot: (window) => writeKind(window, 'snapshot'),
    saveAll: (window) => window.command('File: Save All Files'),
    awaitHover: async (window, pattern) => {
      const hover = window.page.locator('.monaco-hover', { hasText: pattern });
      await window.offer(hover, () => window.command('Show or Focus Hover'));
      const text = await hover.innerText();
      await window.page.keyboard.press('Escape');
      return text;
    },
  });

  test('a report adds findings and marks, and tests are verified, strengthened and run', async (t) => {
    const workspace = new Workspace(t, 'go', 'evidence/projects');
    const window = await open(t, workspace, { viewport: { width: 1400, height: 1400 } });
    await runsCode(window, workspace, {
      toggleCoverage: () => window.command('Lacuna: Toggle Coverage Marks'),
      countCoverageMarks: () => window.editor.locator('.view-overlays [class*="TextEditorDecorationType"]').count(),
      awaitResult: async (_, state, failure) => {
        await window.editor.locator(`.testing-run-glyph.codicon-testing-${state}-icon`).waitFor();
        const inline = window.editor.locator('.test-error-content-widget, [class*="test-message-inline"]');
        if (failure) await inline.first().waitFor();
      },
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
    await awaitRows([rates.source, ...GAPS, delivery.source, symbols.sealed, ...WEAK_TESTS]);

    await rows.filter({ hasText: symbols.switching }).click();
    await awaitShown(window, rates.source, workspace.find(rates.source, `${symbols.switching}(`).line);

    const ofClosedFile = rows.filter({ hasText: symbols.sealed });
    await ofClosedFile.hover();
    await ofClosedFile.getByRole('button', { name: 'Generate the Missing Test' }).click();
    await awaitShown(window, delivery.testFile);
    await awaitRows([rates.source, ...GAPS, ...WEAK_TESTS]);
    await window.awaitStatus(/2 gaps/);
  });

  test('the view lists weak tests, filters by rule, groups by folder and excludes one', async (t) => {
    const workspace = new Workspace(t, 'go');
    workspace.write('legacy/old.go', 'package legacy\n\nfunc Old(n int) int {\n\tif n > 1 {\n\t\treturn 2\n\t}\n\treturn n\n}\n');
    workspace.write('lost/lost_test.go', 'package lost\n\nimport "testing"\n\nfunc testLost(t *testing.T) { t.Fail() }\n');
    const window = await open(t, workspace);
    const rows = window.page.getByRole('tree', { name: 'Test Gaps' }).getByRole('treeitem');
    const awaitRows = (expected) =>
      eventually(async () => assert.deepEqual(await rows.locator('.label-name').allInnerTexts(), expected));
    await window.awaitStatus(/4 gaps, 3 weak tests/);
    await window.status.click();
    // The rows move while the files above them unfold.
    const untested = [rates.source, ...GAPS, delivery.source, symbols.sealed, 'old.go', 'Old'];
    await awaitRows([...untested, 'lost_test.go', 'testLost', ...WEAK_TESTS]);
    await rows.filter({ hasText: 'old.go' }).click({ button: 'right' });
    const exclude = window.page.getByRole('menuitem', { name: 'Exclude This Folder' });
    await exclude.hover();
    await window.page.keyboard.press('Enter');
    await window.awaitStatus(/3 gaps, 3 weak tests/);
    assert.equal(workspace.read('lacuna.toml'), 'exclude = ["/legacy"]\n');

    await window.command('Lacuna: Filter Gaps by Rule');
    await window.pick('never-run');
    await window.command('Lacuna: Toggle Grouping Gaps by Folder');
    await awaitRows(['lost', 'lost_test.go', 'testLost']);

    await window.command('Lacuna: Show the Audit');
    await window.page.locator('.terminal-wrapper.active').waitFor();
    configure(workspace, { 'lacuna.enable': false });
    await window.awaitStatus(/off/);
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
    await writeKind(window, 'boundary');
    await window.awaitMessage(/No test was written/);
    await writeKind(window, 'enum');
    await awaitShown(window, rates.testFile);
    await window.open(rates.source);
    await awaitMarks(window, [symbols.guarded]);
  });

  test("Tab goes through a draft's placeholders, and one undo takes the draft back", async (t) => {
    const workspace = new Workspace(t, 'typescript');
    const body = "switch (unit) {\n    case 'kg': return Math.cbrt(n);\n    case 'lb': return Math.log(n);\n  }";
    workspace.write('src/fee.ts', `export function fee(unit: 'kg' | 'lb', n: number): number {\n  ${body}\n}\n`);
    const window = await open(t, workspace);
    const selected = window.page.locator('[id="status.editor.selection"]', { hasText: 'selected' });
    const draft = async () => {
      await window.open('src/fee.ts');
      await awaitMarks(window, ['fee']);
      await window.moveTo({ line: 2, column: 1 });
      await writeKind(window, 'enum');
      await selected.waitFor();
      await window.editor.locator('.codelens-decoration a', { hasText: 'Run' }).waitFor();
    };
    await draft();
    await window.page.keyboard.press('Control+z');
    await window.editor.locator('.view-line', { hasText: 'TODO' }).first().waitFor({ state: 'detached' });

    await draft();
    await window.type('11');
    await window.page.keyboard.press('Tab');
    await selected.filter({ hasText: 'Ln 7' }).waitFor();
    await window.type('22');
    await window.save();
    await eventually(() => assert.match(workspace.read('src/fee.test.ts'), /kg.*\b11\b.*lb.*\b22\b/s));
  });

  test('a new test file is not on the disk until it is saved, and leaves nothing if it is not', async (t) => {
    const { rates, symbols } = SAMPLES.java;
    const workspace = new Workspace(t, 'java');
    rmSync(workspace.path('src/test'), { recursive: true });
    const window = await open(t, workspace);
    await window.open(rates.source);
    await window.awaitStatus(/4 gaps/);
    await window.moveTo(workspace.find(rates.source, `${symbols.guarded}(`));
    await window.act(/Write tests for .Rates.cratesFor/);
    await awaitShown(window, rates.testFile);
    await window.awaitStatus(/3 gaps/);
    assert.ok(!existsSync(workspace.path('src/test')));

    await window.command('View: Close Editor');
    await window.page.getByRole('button', { name: "Don't Save" }).click();
    await window.awaitStatus(/4 gaps/);
    assert.deepEqual(readdirSync(workspace.path('src')), ['main']);
  });

  test("the view keeps to a branch's files, whose tests a command runs", async (t) => {
    const workspace = new Workspace(t, 'go');
    workspace.commit();
    workspace.write(rates.source, workspace.read(rates.source).replace('*Quote {', '$&\n\t_ = grams'));
    const window = await open(t, workspace);
    await window.awaitStatus(/3 gaps/);
    await window.command('Lacuna: Toggle Only Gaps Changed on This Branch');
    await window.awaitStatus(/2 gaps on this branch/);
    await window.command('Lacuna: Run the Tests That My Changes Affect');
    await window.page.locator('.xterm-rows', { hasText: /tests?\spassed,\sand\s0\sfailed/ }).waitFor();
  });

  test('a key jumps, a save fixes, the lenses have a switch, and the walkthrough leads to the gaps', async (t) => {
    const { slop } = SAMPLES.go;
    const workspace = new Workspace(t, 'go');
    const onSave = { 'editor.codeActionsOnSave': { 'source.fixAll.lacuna': 'explicit' } };
    configure(workspace, onSave);
    workspace.write(slop.file, slop.text);
    const window = await open(t, workspace);
    await window.open(slop.file);
    await awaitMarks(window, [slop.marked]);
    await eventually(async () => {
      await window.save();
      assert.match(workspace.read(slop.file), slop.mended);
    });

    await window.open(rates.source);
    await window.editor.locator('.codelens-decoration a').first().waitFor();
    configure(workspace, { 'lacuna.codeLens': false });
    await window.editor.locator('.codelens-decoration a').first().waitFor({ state: 'detached' });
    await awaitMarks(window, GAPS);
    await window.moveTo({ line: 1, column: 1 });
    await window.page.keyboard.press('Control+;');
    await window.page.keyboard.press('t');
    await awaitShown(window, rates.testFile);

    await window.command('Welcome: Open Walkthrough');
    await window.pick('Get Started with Lacuna');
    await window.page.getByRole('button', { name: 'Show Test Gaps' }).click();
    await window.page.getByRole('tree', { name: 'Test Gaps' }).waitFor();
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
