// `generate --record`, `generate --verify` and `improve`, whatever the toolchain.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { eventually, mustRun } from '../tools.js';
import { Project, goTests } from './project.js';

const LIGHT = ['--tier', 'light'];
const assertGreen = (project) => mustRun(['go', 'test', './...'], project.root);
const reasons = ({ leftOut }) => Object.fromEntries(leftOut.map(({ symbol, reason }) => [symbol, reason]));

const ODD_RESULTS = `package tariff

import "fmt"

func Address(size int) string {
	return fmt.Sprintf("%p%d", new([1 << 20]byte), make(map[int]int, size)[0]) + order()
}

func order() (text string) {
	for key := range map[rune]bool{'a': true, 'b': true, 'c': true, 'd': true, 'e': true, 'f': true, 'g': true, 'h': true,
		'i': true, 'j': true, 'k': true, 'l': true, 'm': true, 'n': true, 'o': true, 'p': true, 'q': true, 'r': true} {
		text += string(key)
	}
	return text
}

func Label(grams int) *Quote {
	return &Quote{Label: fmt.Sprintf("\\"%d\\"\\n€", grams), Cents: grams * 2}
}

func Third(values []int) int {
	return values[len(fmt.Sprint(values))*9] + 1
}
`;

test('recording pins what repeats and has a literal form, and leaves the rest a draft', (t) => {
  const project = new Project(t, 'go');
  project.write('odd.go', ODD_RESULTS);
  const report = project.json(['generate', '.', '--record', '--kind', 'boundary,basic']);
  assert.match(project.read('tariff_test.go'), /grams: 2001, want: 700/);
  assert.ok(project.read('odd_test.go').includes('&Quote{Label: "\\"1250\\"\\n€", Cents: 2500}'), project.read('odd_test.go'));
  const why = reasons(report);
  assert.match(why.Address, /differs from run to run/);
  assert.equal(why.Ticket, 'its result comes from random numbers');
  assert.match(why.Third, /the call fails with these inputs/);
  assertGreen(project);

  project.json(['generate', 'Address', '--record', '--drafts', '--kind', 'basic']);
  assert.match(project.read('odd_test.go'), /TODO\(lacuna\)/);
});

test('verifying drops a test that fails, and one that no fault fails', (t) => {
  const project = new Project(t, 'go');
  project.write(
    'odd.go',
    `package tariff

func Idle(count int) int {
	if count > 10 {
		return count * 2
	}
	return count + count
}

func Cancelled(count int) string {
	if count > 10 {
		return "many"
	}
	return "few"
}
`,
  );
  // What the analysis cannot know: the test binary never gets to this one.
  project.write('main_test.go', goTests(['flag', 'os'], 'func TestMain(m *testing.M) {\n\tflag.Set("test.skip", "Cancelled")\n\tos.Exit(m.Run())\n}'));
  const report = project.json(['generate', '.', '--record', '--verify', '--kind', 'boundary']);
  assert.equal(reasons(report).Idle, 'its test did not fail under the fault that it was written for');
  assert.equal(reasons(report).Cancelled, 'its runner did not pick it up');
  assert.deepEqual(report.files.map(({ path }) => path), ['tariff_test.go']);
  assertGreen(project);
});

test('improve raises coverage and the kill rate, and says by how much', (t) => {
  const project = new Project(t, 'go');
  const before = project.files();
  const dry = project.lacuna(['improve', '.', '--dry-run', '--loops', '1', ...LIGHT]);
  assert.match(dry.stdout, /^\+func TestPostageRejectsGrams0/m);
  assert.match(dry.stderr, /before +after\n +tests +3 +\d+\n +lines +42\.9% +92\.9%/);
  assert.deepEqual(project.files(), before);

  const { builds, files, status } = project.json(['improve', '.', '--coverage-target', '90']);
  const [{ before: then, after: now, loops, stoppedBecause }] = builds;
  assert.deepEqual([status, loops, stoppedBecause], [0, 1, 'the coverage target is met']);
  assert.ok(now.mutation.killRate > then.mutation.killRate + 50, JSON.stringify(builds));
  assert.equal(files[0].tests.length, now.tests - then.tests);
  assertGreen(project);
  assert.equal(project.json(['improve', '.', '--coverage-target', '100', ...LIGHT]).status, 1);
});

test('without a target it takes the changed files, or else the riskiest', (t) => {
  const project = new Project(t, 'go');
  assert.match(project.lacuna(['improve']).stderr, /no commit to compare with/);
  project.commit();
  assert.deepEqual(project.json(['improve']).targets, []);
  project.write('size.go', 'package tariff\n\nfunc IsBig(size int) bool {\n\treturn size > 9\n}\n');
  assert.deepEqual(project.json(['improve', '--top', '1', '--loops', '0', ...LIGHT]).targets, ['tariff.go']);
  const { targets, files, builds } = project.json(['improve', ...LIGHT]);
  assert.deepEqual([targets, files.map(({ path }) => path)], [['size.go'], ['size_test.go']]);
  assert.equal(builds[0].stoppedBecause, 'no further test could be verified');
});

test('when the time runs out, only what has passed beside the other tests is kept', (t) => {
  const project = new Project(t, 'go');
  const late = project.json(['improve', 'Postage', 'Ticket', '--timeout', '40s', '--loops', '1', '--fixer', 'sleep 600', ...LIGHT]);
  assert.deepEqual([late.isPartial, late.status], [true, 0]);
  assert.ok(late.files[0].tests.includes('TestPostageRejectsGrams0'));

  const hanging = new Project(t, 'go');
  // The whole suite hangs once there are new tests, and so only after they are verified.
  const hangs = 'if text, _ := os.ReadFile("tariff_test.go"); len(text) > 900 {\n\t\ttime.Sleep(time.Hour)\n\t}';
  hanging.write('slow_test.go', goTests(['os', 'time'], `func TestWaitsLater(t *testing.T) {\n\t${hangs}\n}`));
  const { isPartial, files, gaps } = hanging.json(['improve', 'Postage', '--timeout', '20s', ...LIGHT]);
  assert.deepEqual([isPartial, files, gaps.uncovered.length > 0], [true, [], true]);
});

test('a red build of a monorepo does not cost the others their tests', (t) => {
  const project = new Project(t, 'go');
  project.write('red/go.mod', 'module red\n');
  project.write('red/red.go', 'package tariff\n\nfunc IsBig(size int) bool {\n\treturn size > 9\n}\n');
  project.write('red/red_test.go', goTests([], 'func TestSaysNo(t *testing.T) { t.Fatal("no") }'));
  const { builds, files } = project.json(['improve', 'Postage', 'red', '--loops', '1', ...LIGHT]);
  assert.match(builds.find(({ folder }) => folder === 'red').stoppedBecause, /red to begin with/);
  assert.deepEqual(files.map(({ path }) => path), ['tariff_test.go']);
});

test('a fixer cannot take a test away by adding to its file', (t) => {
  const project = new Project(t, 'go');
  const fixer = join(project.scratch, 'fixer.cjs');
  const good = '\n*/\n\nfunc TestMembersPayLess(t *testing.T) {\n\tif Total(1000, true) != 900 {\n\t\tt.Fail()\n\t}\n}\n';
  const text = project.read('tariff_test.go').replace(/\n(func Test)(?![^]*func Test)/, '\n/*\n$1') + good;
  writeFileSync(fixer, `require('fs').writeFileSync('tariff_test.go', ${JSON.stringify(text)});`);
  const { builds, files } = project.json(['improve', '.', '--loops', '0', '--fixer', `node '${fixer}'`, ...LIGHT]);
  assert.deepEqual(files, []);
  assert.match(builds[0].notes.join(), /no longer runs/);
});

test('killing it at any step leaves the work tree as it was', async (t) => {
  const project = new Project(t, 'go');
  // Only a run can tell this result, so that there is a step that records values.
  project.write('root.go', 'package tariff\n\nimport "math"\n\nfunc Root(area float64) float64 {\n\treturn math.Cbrt(area)\n}\n');
  const before = project.files();
  for (const step of ['Copying', 'Recording', 'faults in one run', 'new tests again']) {
    const running = project.start(['improve', '.', ...LIGHT]);
    await eventually(() => assert.ok(running.progress.includes(step)));
    running.child.kill('SIGKILL');
    await running.ended;
    assert.deepEqual(project.files(), before);
  }
  // The next run removes the copies that those could not.
  project.validate(LIGHT);
});

test("of a fixer's work, only tests that pass, have no slop and add something are kept", (t) => {
  const project = new Project(t, 'go');
  const check = (name, condition) => `\nfunc ${name}(t *testing.T) {\n\tif ${condition} {\n\t\tt.Fail()\n\t}\n}\n`;
  const good = check('TestMembersPayLess', 'Total(1000, true) != 900') + check('TestTenIsEnough', 'Discount(10) != 15');
  const bad =
    check('TestGuestsPayTheFee', 'Total(10, false) != 500') +
    check('TestPostageIsFree', 'Rebate(10) != 0') +
    '\nfunc TestDrawsATicket(t *testing.T) {\n\tTicket(1)\n}\n';
  const [fixer, log] = ['fixer.cjs', 'input'].map((name) => join(project.scratch, name));
  writeFileSync(
    fixer,
    `const fs = require('fs');
    const edit = (path, change) => fs.writeFileSync(path, change(fs.readFileSync(path, 'utf8')));
    fs.appendFileSync(${JSON.stringify(log)}, fs.readFileSync(0) + fs.readFileSync(process.env.LACUNA_GAPS));
    if (process.env.LACUNA_ROUND === '1') {
      edit('tariff.go', (text) => text.replace('cents - cents/10', '0'));
      edit('tariff_test.go', (text) => text.replace('got != 1490', 'false') + ${JSON.stringify(good + bad)});
      fs.writeFileSync('notes.txt', '');
    }`,
  );
  const before = project.files();
  const { builds } = project.json(['improve', '.', '--loops', '0', '--fixer', `node '${fixer}'`]);
  assert.deepEqual(project.files(), { ...before, 'tariff_test.go': before['tariff_test.go'] + good });
  assert.deepEqual([builds[0].fixerRounds, builds[0].stoppedBecause], [2, 'the fixer wrote nothing more']);
  const input = readFileSync(log, 'utf8');
  assert.match(input, /tariff\.go:21 uncovered-branch/);
  assert.match(input, /`TestPostageIsFree` was not kept: it fails/);
  assert.match(input, /`TestDrawsATicket` was not kept: no-assertion/);
  assert.match(input, /`TestGuestsPayTheFee` was not kept: it adds neither/);

  const endless = `node -e "require('fs').appendFileSync('tariff.go', '// more')"`;
  assert.equal(project.json(['improve', '.', '--loops', '0', '--fixer', endless, ...LIGHT]).builds[0].fixerRounds, 5);
});
