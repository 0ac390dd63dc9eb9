// What `validate` does whatever the toolchain, tried with the quickest.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { eventually, mustRun } from '../tools.js';
import { Project, goTests, isAlive } from './project.js';

const LIGHT = ['--tier', 'light'];

test('each stage is reported, with the gaps and a receipt', (t) => {
  const report = new Project(t, 'go').validate();
  assert.equal(report.status, 1);
  assert.deepEqual(report.stages, { compile: 'passed', run: 'passed', coverage: 'measured', mutation: 'failed', quality: 'passed' });
  assert.deepEqual(report.coverage.lines, { covered: 6, total: 14 });
  assert.deepEqual([report.mutation.killed, report.mutation.survived, report.mutation.uncovered], [5, 1, 9]);
  assert.deepEqual(report.gaps.survivors.map(({ line, needs }) => [line, needs]), [[14, 'a test with `quantity` at exactly `10`']]);
  assert.ok(report.gaps.uncovered.some(({ code, line }) => code === 'uncovered-branch' && line === 21));
  assert.deepEqual(report.gaps.quality.map(({ code }) => code), ['existence-only']);
  assert.deepEqual(report.receipt.totals, { passed: 3, failed: 0, skipped: 0 });
  assert.equal(report.receipt.slowest.length, 3);
  const filters = report.receipt.commands.filter(({ purpose }) => /fault/.test(purpose)).map(({ command }) => command.at(-2));
  assert.deepEqual(filters, ['-run=^(TestLacunaMutants)$']);
});

test('the tier or lacuna.toml sets the kill rate, and only the project sets a coverage gate', (t) => {
  const project = new Project(t, 'go');
  const [standard, thorough] = [[], ['--tier', 'thorough']].map((tier) => project.validate(['tariff.go::Total', ...tier]));
  assert.match(standard.details.mutation, /^66\.7% killed of all 3 mutants, and 60% must be/);
  assert.deepEqual([standard.status, standard.verdict, thorough.status], [0, 'passed', 1]);

  project.write('lacuna.toml', '[thresholds]\ncoverage = 50\nkill-rate = 65\n');
  const own = project.validate(['tariff.go::Total', '--tier', 'thorough']);
  assert.deepEqual([own.stages.coverage, own.stages.mutation], ['failed', 'passed']);
});

test('the fingerprint follows the sources, and a name stays text in each format', (t) => {
  const project = new Project(t, 'go');
  const fingerprint = () => project.validate(LIGHT).receipt.fingerprint;
  const first = fingerprint();
  assert.equal(new Project(t, 'go').validate(LIGHT).receipt.fingerprint, first);
  project.write('red_test.go', goTests([], 'func TestSaysSo(t *testing.T) { t.Fatal("<b> | x") }'));
  assert.notEqual(fingerprint(), first);
  assert.match(project.lacuna(['validate', '--format', 'markdown']).stdout, /\| run \| failed \| .*&lt;b> \\\| x \|\n/);
  assert.match(project.lacuna(['validate']).stdout, /run +failed +the suite is red to begin with/);
});

test('a red suite is reported as that, and nothing is built on it', (t) => {
  const project = new Project(t, 'go');
  project.replace('tariff.go', 'cents + 490', 'cents + 500');
  const report = project.validate();
  assert.deepEqual([report.status, report.stages.run, report.stages.mutation], [1, 'failed', 'skipped']);
  assert.deepEqual(report.receipt.failedAttempts.map(({ attempt }) => attempt), [1, 2]);
  const before = project.files();
  for (const args of [['improve', '.'], ['generate', '.', '--verify']]) {
    const { status, stderr } = project.lacuna(args);
    assert.equal(status, 2);
    assert.match(stderr, /red to begin with: 1 of 3 tests fail\n.*TestTotalAddsTheFee/);
  }
  assert.deepEqual(project.files(), before);

  project.replace('tariff.go', 'cents + 500', 'cents +');
  assert.equal(project.validate().stages.compile, 'failed');
});

test('a test that passes only on a retry is named flaky', (t) => {
  const project = new Project(t, 'go');
  const body = 'if os.Mkdir("seen", 0o755) == nil {\n\t\tt.Fatal("the first time")\n\t}';
  project.write('flaky_test.go', goTests(['os'], `func TestFailsOnce(t *testing.T) {\n\t${body}\n}`));
  const { stages, receipt } = project.validate(LIGHT);
  assert.equal(stages.run, 'passed');
  assert.deepEqual(receipt.flaky, ['example.com/tariff › TestFailsOnce']);
  assert.match(receipt.failedAttempts[0].message, /the first time/);
});

test('a missing tool is named, and is no pass', (t) => {
  const project = new Project(t, 'go');
  const report = project.validate([], { PATH: project.scratch });
  assert.deepEqual([report.status, report.verdict, report.stages.run], [2, 'incomplete', 'skipped']);
  assert.equal(report.details.run, '`go` is not installed');
});

test('a fault that hangs or does not build is no kill', (t) => {
  const project = new Project(t, 'go');
  project.write('lacuna.toml', '[commands]\ntimeout = 8\n');
  project.write(
    'odd.go',
    'package tariff\n\nfunc Spin(done bool) {\n\tfor {\n\t\tif done {\n\t\t\tbreak\n\t\t}\n\t}\n}\n\n' +
      'func Top(unit int) uint8 {\n\t_ = unit + 1\n\treturn 255\n}\n',
  );
  project.write('odd_test.go', goTests([], 'func TestOddOnes(t *testing.T) {\n\tSpin(true)\n\tif Top(1) != 255 {\n\t\tt.Fail()\n\t}\n}'));
  const { stages, details, verdict } = project.validate(['odd.go']);
  assert.deepEqual([stages.mutation, verdict], ['skipped', 'incomplete']);
  assert.match(details.mutation, /all 2 mutants were inconclusive/);
});

test('a test that needs an earlier one kills nothing by failing alone', (t) => {
  const project = new Project(t, 'go');
  const first = 'var isReady bool\n\nfunc TestSetsUp(t *testing.T) { isReady = true }\n\n';
  const second = 'func TestPostsAParcel(t *testing.T) {\n\tRebate(10)\n\tif !isReady {\n\t\tt.Fatal("not ready")\n\t}\n}';
  project.write('a_test.go', goTests([], first + second));
  const { mutation } = project.validate(['tariff.go::Rebate']);
  assert.deepEqual([mutation.killed, mutation.survived > 0], [0, true]);
});

test('a test that writes files reaches the work tree through no link', (t) => {
  const project = new Project(t, 'go');
  project.write('data/kept.txt', 'mine');
  const links = { absolute: project.path('data'), relative: 'data', dangling: project.path('data/new.txt'), up: '..' };
  Object.entries(links).forEach(([name, target]) => symlinkSync(target, project.path(name)));
  const paths = '"absolute/kept.txt", "relative/kept.txt", "dangling", "up/café $(shop)/data/kept.txt"';
  const body = `for _, path := range []string{${paths}} {\n\t\tos.WriteFile(path, []byte("theirs"), 0o644)\n\t}
\tif text, _ := os.ReadFile("data/kept.txt"); string(text) != "theirs" {\n\t\tt.Fail()\n\t}`;
  project.write('writing_test.go', goTests(['os'], `func TestWritesThroughLinks(t *testing.T) {\n\t${body}\n}`));
  const { builds } = project.json(['validate', ...LIGHT]);
  assert.equal(builds[0].stages[1].status, 'passed');
  assert.equal(project.read('data/kept.txt'), 'mine');
  assert.ok(!existsSync(project.path('data/new.txt')));
});

test('Ctrl-C ends every process that a test has started, and removes the copy', async (t) => {
  const project = new Project(t, 'go');
  const note = join(project.scratch, 'pid');
  const body = `child := exec.Command("sleep", "600")\n\tchild.Start()
\tos.WriteFile(${JSON.stringify(note)}, []byte(fmt.Sprintln(child.Process.Pid)), 0o644)\n\tchild.Wait()`;
  project.write('slow_test.go', goTests(['fmt', 'os', 'os/exec'], `func TestWaitsForAChild(t *testing.T) {\n\t${body}\n}`));
  const { child, ended } = project.start(['validate']);
  const pid = await eventually(() => Number(/^\d+\n/.exec(readFileSync(note, 'utf8'))[0]));
  assert.ok(isAlive(pid));
  child.kill('SIGINT');
  assert.equal(await ended, 2);
  await eventually(() => assert.ok(!isAlive(pid)));
  assert.deepEqual(project.scratchCopies(), []);
});

test('Python has no compile stage, and passes without one', (t) => {
  const project = new Project(t, 'python', 'shop');
  mustRun(['sh', '-c', 'python3 -m venv .venv && .venv/bin/pip install --quiet pytest coverage'], project.root);
  const { verdict, builds } = project.json(['validate', '--tier', 'light']);
  assert.deepEqual([verdict, builds[0].stages[0].status], ['passed', 'skipped']);
});
