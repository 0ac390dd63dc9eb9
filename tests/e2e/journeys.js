// What a user does in either editor. An editor is one of the classes under editors/, which have the same methods.

import assert from 'node:assert/strict';
import { existsSync, rmSync } from 'node:fs';
import { basename } from 'node:path';
import { test } from 'node:test';

import { SAMPLES, Workspace } from './samples.js';
import { eventually, mustRun } from './tools.js';

/** Waits until exactly these texts are underlined. */
export function awaitMarks(editor, expected) {
  return eventually(async () => assert.deepEqual(await editor.marks(), expected));
}

export function awaitMark(editor, text, isThere = true) {
  return eventually(async () => {
    const marks = await editor.marks();
    assert.equal(marks.includes(text), isThere, `${text} should ${isThere ? '' : 'not '}be among: ${marks}`);
  });
}

/** Waits until the editor shows a file, and returns the cursor's line. */
export function awaitShown(editor, file, line) {
  return eventually(async () => {
    const place = await editor.place();
    assert.deepEqual(place, { name: basename(file), line: line ?? place.line });
    return place.line;
  });
}

/** From a marked function to its new test on disk. */
export async function closeGap(editor, workspace, { source, testFile }, symbol, action) {
  const before = existsSync(workspace.path(testFile)) ? workspace.read(testFile) : '';
  await editor.open(source);
  await awaitMark(editor, symbol);
  await editor.moveTo(workspace.find(source, `${symbol}(`));
  await editor.act(action);
  await awaitShown(editor, testFile);
  const after = await eventually(async () => {
    await editor.save();
    assert.ok(workspace.read(testFile).includes(`${symbol}(`), `${testFile} does not call ${symbol}`);
    return workspace.read(testFile).split('\n');
  });

  // VS Code may show the edited file a moment before the server puts the cursor on the test.
  await eventually(async () => {
    const { line } = await editor.place();
    // Lines such as `@Test` are in old tests too, so those that follow count as well.
    const atCursor = after.slice(line - 1, line + 2).join('\n');
    assert.ok(line > 1 && !before.includes(atCursor), `the cursor is not on the new test, but on:\n${atCursor}`);
    const isAbove = after.slice(line - 1).some((text) => text.includes(`${symbol}(`));
    assert.ok(isAbove, 'the cursor is below the new test');
  });
  await editor.open(source);
  await awaitMark(editor, symbol, false);

  const code = (lines) => lines.filter((text) => !text.startsWith('import'));
  assert.deepEqual(
    code(before.split('\n')).filter((text) => !after.includes(text)),
    [],
    'lines were lost',
  );
}

/** From a marked test to a mended one on disk. */
async function mendSlop(editor, workspace, { file, text, marked, fix, mended }) {
  workspace.write(file, text);
  await editor.open(file);
  await awaitMarks(editor, [marked]);
  await editor.moveTo(workspace.find(file, marked));
  await editor.act(fix);
  await awaitMarks(editor, []);
  await editor.save();
  await eventually(() => assert.match(workspace.read(file), mended));
}

/** Declares the tests. `start(t, workspace)` gives an editor that has the workspace open until the test ends. */
export function journeys(start) {
  for (const [language, { rates, tests, symbols, slop }] of Object.entries(SAMPLES)) {
    test(`${language}: from no tests to a test file, a second test, a jump there and back, and a quick fix`, async (t) => {
      const workspace = new Workspace(t, language);
      // In Java this takes the tests' folders away too.
      rmSync(workspace.path(tests), { recursive: true });
      const editor = await start(t, workspace);
      await editor.open(rates.source);
      await awaitMarks(editor, [symbols.tested, symbols.guarded, symbols.switching]);

      await closeGap(editor, workspace, rates, symbols.guarded, /boundary/);
      await closeGap(editor, workspace, rates, symbols.switching, /enum/);

      const declaration = workspace.find(rates.source, `${symbols.switching}(`);
      await editor.open(rates.source);
      await awaitMarks(editor, [symbols.tested]);
      await editor.moveTo(declaration);
      await editor.jump();
      await awaitShown(editor, rates.testFile);
      await editor.jump();
      await awaitShown(editor, rates.source, declaration.line);

      await mendSlop(editor, workspace, slop);
    });
  }

  test('kotlin: a gap is marked until a test reaches it, and the jump leads there', async (t) => {
    const [source, testFile] = ['src/main/kotlin/Fees.kt', 'src/test/kotlin/FeesTest.kt'];
    const workspace = new Workspace(t, 'java');
    workspace.write(source, 'package fees\n\nfun surcharge(cents: Int): Int {\n    return cents / 10 + 5\n}\n');
    const editor = await start(t, workspace);
    await editor.open(source);
    await awaitMarks(editor, ['surcharge']);

    workspace.write(
      testFile,
      `package fees

import org.junit.jupiter.api.Assertions.assertEquals
import org.junit.jupiter.api.Test

class FeesTest {
    @Test
    fun addsATenth() {
        assertEquals(15, surcharge(100))
    }
}
`,
    );
    await editor.open(testFile);
    await editor.open(source);
    await awaitMarks(editor, []);
    await editor.moveTo(workspace.find(source, 'surcharge'));
    await editor.jump();
    await awaitShown(editor, testFile, workspace.find(testFile, 'addsATenth').line);
  });

  test('kotlin: an action writes the test that closes a gap', async (t) => {
    const files = { source: 'src/main/kotlin/Crates.kt', testFile: 'src/test/kotlin/CratesTest.kt' };
    const workspace = new Workspace(t, 'java');
    workspace.write(
      files.source,
      `package crates

fun cratesFor(grams: Int): Int {
    require(grams >= 1) { "nothing to ship" }
    return (grams + 999) / 1000
}
`,
    );
    await closeGap(await start(t, workspace), workspace, files, 'cratesFor', /boundary/);
    assert.match(workspace.read(files.testFile), /IllegalArgumentException.*cratesFor\(0\)/s);
  });

  test('python: an action writes the test that closes a gap', async (t) => {
    const files = { source: 'crates.py', testFile: 'tests/test_crates.py' };
    const workspace = new Workspace(t, 'go');
    workspace.write('pyproject.toml', '[project]\nname = "crates"\ndependencies = ["pytest"]\n');
    workspace.write(
      files.source,
      `def crates_for(grams: int) -> int:
    if grams < 1:
        raise ValueError("nothing to ship")
    return (grams + 999) // 1000
`,
    );
    await closeGap(await start(t, workspace), workspace, files, 'crates_for', /Write tests for/);
    assert.match(workspace.read(files.testFile), /pytest.raises\(ValueError.*crates_for\(0\)/s);
  });

  test('a test file keeps its unsaved edits when a test is added', async (t) => {
    const { rates, symbols } = SAMPLES.go;
    const workspace = new Workspace(t, 'go');
    const editor = await start(t, workspace);
    const notes = ['// première note', '// a second note'];
    await editor.open(rates.testFile);
    await editor.typeLineAbove(1, notes[0]);
    await editor.typeLineAbove(workspace.find(rates.testFile, 'TestQuotePricesLetters').line + 1, notes[1]);
    assert.ok(!workspace.read(rates.testFile).includes('note'));

    await closeGap(editor, workspace, rates, symbols.guarded, /boundary/);
    const saved = workspace.read(rates.testFile);
    assert.ok(saved.startsWith(`${notes[0]}\npackage`) && saved.includes(`${notes[1]}\nfunc TestQuotePrices`), saved);
  });

  test('marks stay on their names while an edit does not parse', async (t) => {
    const { rates, symbols } = SAMPLES.go;
    const workspace = new Workspace(t, 'go');
    const editor = await start(t, workspace);
    await editor.open(rates.source);
    await awaitMarks(editor, [symbols.guarded, symbols.switching]);
    // Renaming a marked function drops its mark, which shows that the server has answered for the broken text.
    await editor.typeLineAbove(workspace.find(rates.source, '// CratesFor').line, 'var next = TransitDays + + +');
    const { line, column } = workspace.find(rates.source, `${symbols.guarded}(`);
    await editor.moveTo({ line: line + 1, column: column + 1 });
    await editor.type('x');
    await awaitMarks(editor, [symbols.switching]);
  });
}

/** A report comes and goes stale, and the commands that run code are used. Each editor has its own ways for some steps. */
export async function runsCode(editor, workspace, { runFirstTest, awaitResult, toggleCoverage, countCoverageMarks }) {
  const [source, tests] = ['tariff.go', 'tariff_test.go'];
  const awaitSaved = (pattern) =>
    eventually(async () => {
      await editor.save();
      assert.match(workspace.read(tests), pattern);
    });

  await editor.open(source);
  await awaitMarks(editor, ['quantity >= 10', 'Postage', 'Ticket']);
  mustRun(['go', 'test', '-coverprofile=coverage.out'], workspace.root);
  await awaitMarks(editor, ['quantity >= 10', 'isMember', 'Rebate', 'Postage', 'Ticket']);
  await toggleCoverage();
  await eventually(async () => assert.ok((await countCoverageMarks()) > 5));

  await editor.moveTo(workspace.find(source, 'isMember {'));
  await editor.act(/Generate verified tests for .Total/);
  await awaitShown(editor, tests);
  await awaitSaved(/got := Total\(1, true\)\n\tif got != 1 /);

  await editor.moveTo(workspace.find(tests, 'TestQuotesAParcel'));
  await editor.act(/Run this test and check the values/);
  await awaitSaved(/\n\twant := &Quote\{Label: "parcel", Cents: 500\}\n/);
  await runFirstTest();
  await awaitResult('TestDiscountNeedsALargeOrder', 'passed');

  // The report is older than the tests now. Its findings go, and its marks stay, also when a comment is typed.
  await editor.open(source);
  await awaitMarks(editor, ['quantity >= 10', 'Postage', 'Ticket']);
  await editor.typeLineAbove(1, '// A note.');
  await eventually(async () => assert.ok((await countCoverageMarks()) > 5));
  await editor.save();

  const failing = 'func TestWrong(t *testing.T) {\n\tif got := Rebate(200); got != 7 {\n\t\tt.Errorf("got %v, want 7", got)\n\t}\n}\n';
  workspace.write('wrong_test.go', `package tariff\n\nimport "testing"\n\n${failing}`);
  await editor.open('wrong_test.go');
  await runFirstTest();
  await awaitResult('TestWrong', 'failed', { line: 7, text: 'got 180, want 7' });

  const draft = (want) =>
    `package tariff\n\nimport (\n\t"reflect"\n\t"testing"\n)\n\nfunc TestRebate(t *testing.T) {\n\tgot := Rebate(200)\n\twant := ${want}\n` +
    '\tif !reflect.DeepEqual(got, want) {\n\t\tt.Errorf("got %v, want %v", got, want)\n\t}\n}\n';
  workspace.write('rebate_test.go', draft('"TODO(lacuna): the rebate"'));
  await editor.open('rebate_test.go');
  await editor.moveTo(workspace.find('rebate_test.go', 'TODO'));
  await editor.act(/Run this draft and fill in its value/);
  await eventually(async () => {
    await editor.save();
    assert.equal(workspace.read('rebate_test.go'), draft('180'));
  });

  workspace.write('idle_test.go', 'package tariff\n\nimport "testing"\n\nfunc TestIdle(t *testing.T) {\n\tRebate(300)\n}\n');
  await editor.open('idle_test.go');
  await editor.moveTo(workspace.find('idle_test.go', 'TestIdle'));
  await editor.act(/Run this test and check the values/);
  await eventually(async () => {
    await editor.save();
    assert.match(workspace.read('idle_test.go'), /\tresult := Rebate\(300\)\n.*\n\tif result != 270 \{/);
  });
}
