// The everyday conveniences, in either editor: settings, hovers, and runs with coverage or snapshots.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { awaitMark, awaitMarks, awaitShown } from './journeys.js';
import { SAMPLES, Workspace } from './samples.js';
import { eventually, mustRun } from './tools.js';

const { rates, symbols } = SAMPLES.go;
const GAPS = [symbols.guarded, symbols.switching];

const INVOICE = `package shipping

type Invoice struct {
	Customer, Street, City, Country string
	Net, Tax, Postage, Total        int
}

func NewInvoice(customer string, net int) Invoice {
	return Invoice{customer, "Main Street", "Springfield", "US", net, net / 5, 499, net + net/5 + 499}
}
`;

/** Declares the tests. `start` is as for `journeys`, and each editor has its own ways for some steps. */
export function everyday(start, { runWithCoverage, awaitCoverage, writeSnapshot, saveAll, awaitHover }) {
  test('a rule is turned off from its finding, and a misspelt one is corrected in the settings', async (t) => {
    const workspace = new Workspace(t, 'go');
    const editor = await start(t, workspace);
    await editor.open(rates.source);
    await awaitMarks(editor, GAPS);
    await editor.moveTo(workspace.find(rates.source, `${symbols.guarded}(`));
    await editor.act(/Turn .untested-method. off/);
    await awaitMark(editor, symbols.switching, false);
    assert.match(workspace.read('lacuna.toml'), /untested-method = "off"/);

    workspace.write('lacuna.toml', '[rules]\nuntested-metod = "off"\n');
    await editor.open('lacuna.toml');
    await editor.moveTo({ line: 2, column: 3 });
    await eventually(() => editor.act(/Change to .untested-method/));
    await eventually(async () => {
      await editor.save();
      assert.equal(workspace.read('lacuna.toml'), '[rules]\nuntested-method = "off"\n');
    });
  });

  test("a test that git's own exclude file names no longer counts", async (t) => {
    const workspace = new Workspace(t, 'go');
    workspace.commit();
    const body = 'if CratesFor(1) != 1 {\n\t\tt.Fail()\n\t}';
    workspace.write('scratch_test.go', `package shipping\n\nimport "testing"\n\nfunc TestOne(t *testing.T) {\n\t${body}\n}\n`);
    const editor = await start(t, workspace);
    await editor.open(rates.source);
    await awaitMark(editor, symbols.switching);
    await awaitMark(editor, symbols.guarded, false);
    workspace.write('.git/info/exclude', 'scratch_test.go\n');
    await awaitMark(editor, symbols.guarded);
  });

  test('the action is offered on the keyword before a function, and its hover is short', async (t) => {
    const { rates, symbols } = SAMPLES.typescript;
    const workspace = new Workspace(t, 'typescript');
    const editor = await start(t, workspace);
    const name = workspace.find(rates.source, `${symbols.guarded}(`);
    await editor.open(rates.source);
    await awaitMark(editor, symbols.guarded);
    await editor.moveTo(name);
    const hover = await awaitHover(editor, /No test reaches/);
    assert.equal(hover.match(/No test reaches/g).length, 1, hover);
    assert.ok(hover.trim().split(/\n+/).length <= 12, hover);

    await editor.moveTo({ line: name.line, column: 1 });
    await editor.act(/Write tests for .cratesFor/);
    await awaitShown(editor, rates.testFile);
  });

  test('a run with coverage marks the lines and adds findings, with no report on the disk', async (t) => {
    const workspace = new Workspace(t, 'go', 'evidence/projects');
    const editor = await start(t, workspace);
    await editor.open('tariff.go');
    await awaitMarks(editor, ['quantity >= 10', 'Postage', 'Ticket']);
    await runWithCoverage(editor);
    await editor.awaitMessage(/The tests cover [\d.]+% of statements/);
    await awaitMarks(editor, ['quantity >= 10', 'isMember', 'Rebate', 'Postage', 'Ticket']);
    await awaitCoverage(editor, 'tariff.go');
  });

  test('a snapshot test comes with its snapshot', async (t) => {
    const workspace = new Workspace(t, 'go');
    workspace.write('invoice.go', INVOICE);
    const editor = await start(t, workspace);
    await editor.open('invoice.go');
    await awaitMark(editor, 'NewInvoice');
    await editor.moveTo(workspace.find('invoice.go', 'NewInvoice'));
    await writeSnapshot(editor);
    await editor.awaitMessage(/Kept 1 test/);
    await awaitShown(editor, 'invoice_test.go');
    await eventually(async () => {
      await saveAll(editor);
      assert.match(workspace.read('testdata/TestNewInvoiceMatchesItsSnapshot.golden'), /"Springfield"/);
    });
    await eventually(() => mustRun(['go', 'test', './...'], workspace.root));
  });
}
