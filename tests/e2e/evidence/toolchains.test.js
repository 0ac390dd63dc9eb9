// Each toolchain's real runner, coverage tool and mutation tool.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { mustRun } from '../tools.js';
import { Project } from './project.js';

const LIGHT = ['--tier', 'light'];
const JAVA_TEST = 'src/test/java/com/example/tariff/TariffTest.java';
const codes = (gaps) => gaps.map(({ code, line }) => `${code}:${line}`);

function assertImproves(project, args) {
  const { builds } = project.json(['improve', '--loops', '1', ...args]);
  const [{ before, after }] = builds;
  assert.ok(after.coverage.branches.covered > before.coverage.branches.covered, JSON.stringify(builds));
  return builds[0];
}

test('Maven with JaCoCo and PIT', (t) => {
  const project = new Project(t, 'maven', 'café shop');
  const limit = '<limits><limit><counter>LINE</counter><minimum>0.9</minimum></limit></limits>';
  const check = `<execution><id>gate</id><goals><goal>check</goal></goals><configuration><rules><rule>${limit}</rule></rules></configuration></execution>`;
  project.replace('pom.xml', '</executions>', `${check}</executions>`);
  project.replace('pom.xml', '1.30.2</version>', '1.30.2</version><configuration><mutationThreshold>20</mutationThreshold></configuration>');
  const report = project.validate();
  assert.deepEqual(report.stages, { compile: 'passed', run: 'passed', coverage: 'failed', mutation: 'passed', quality: 'passed' });
  assert.match(report.details.coverage, /Rule violated .* expected minimum is 0\.9/);
  assert.match(report.details.mutation, /^25\.0% killed of all 24 mutants, and 20% must be \(PIT/);
  assert.deepEqual(report.coverage, { tool: 'JaCoCo', lines: { covered: 8, total: 16 }, branches: { covered: 3, total: 8 } });
  assert.deepEqual(codes(report.gaps.survivors), ['survived-mutant:7', 'survived-mutant:39']);

  assertImproves(project, ['.', ...LIGHT]);
  assert.match(project.read(JAVA_TEST), /"2001, 700"/);
  assert.doesNotMatch(project.read(JAVA_TEST), /ticket|TODO/);
});

test('Maven without JaCoCo or PIT has coverage skipped, and faults put in', (t) => {
  const project = new Project(t, 'maven', 'shop');
  project.write('pom.xml', project.read('pom.xml').replace(/<plugin>\s*<groupId>org\.jacoco[^]*<\/plugin>/, ''));
  const { verdict, details, mutation, receipt } = project.validate(['Tariff.discount', '--faults', '2']);
  assert.equal(details.coverage, 'the build has neither JaCoCo nor Kover');
  assert.deepEqual([verdict, mutation.tool, mutation.killed, mutation.survived], ['incomplete', 'Lacuna', 1, 1]);
  assert.equal(receipt.commands.at(-1).purpose, 'Trying 2 faults in one run');
});

test('Kotlin on Maven with Kover', (t) => {
  const project = new Project(t, 'kotlin', 'shop');
  const { after } = assertImproves(project, ['Tariff.total', ...LIGHT]);
  assert.equal(after.coverage.tool, 'Kover');
  assert.match(project.read('src/test/kotlin/com/example/tariff/TariffTest.kt'), /total\(120, true\)[^]*assertEquals\(108, |assertEquals\(108, \S+total\(120, true\)\)/);
});

test('Vitest with coverage and Stryker', (t) => {
  const project = new Project(t, 'vitest', 'café shop').install();
  project.write('vitest.config.ts', 'export default { test: { coverage: { thresholds: { lines: 90 } } } };\n');
  const report = project.validate(['src/tariff.ts']);
  assert.deepEqual(report.stages, { compile: 'passed', run: 'passed', coverage: 'failed', mutation: 'failed', quality: 'passed' });
  assert.match(report.details.coverage, /does not meet global threshold \(90%\)/);
  assert.deepEqual([report.mutation.tool, report.mutation.survived], ['Stryker', 5]);
  assert.ok(codes(report.gaps.uncovered).includes('uncovered-branch:14'));

  // Lacuna does not know `Reflect.get`, so this result has to be recorded.
  const labels = "Reflect.get({ all: [{ text: `n${count}` }] }, 'all')";
  project.write('src/later.ts', `export async function labels(count: number) {\n  return ${labels};\n}\n`);
  assertImproves(project, ['.', ...LIGHT]);
  assert.match(project.read('src/later.test.ts'), /expect\(result\)\.toEqual\(\[\{ text: 'n3' \}\]\)/);
  mustRun(['npm', 'test'], project.root);
});

test('Jest with coverage', (t) => {
  const project = new Project(t, 'jest', 'café shop');
  assert.match(project.validate().details.run, /^Jest is not installed/);
  const report = project.install().validate(['discount', '--faults', '2']);
  assert.deepEqual([report.stages.run, report.stages.coverage, report.mutation.killed], ['passed', 'measured', 1]);
  assert.deepEqual(report.gaps.survivors.map(({ needs }) => needs), ['a test with `quantity` at exactly `10`']);
  project.json(['generate', 'postage', '--record']);
  assert.match(project.read('src/tariff.test.ts'), /grams: 2001, expected: 700/);
});

test('node:test', (t) => {
  const project = new Project(t, 'go', 'shop');
  project.write('web/package.json', '{"type": "module", "scripts": {"test": "node --test"}}');
  project.write('web/fee.js', 'export function fee(count) {\n  if (count > 3) {\n    return count * 2;\n  }\n  return count + 9;\n}\n');
  project.write(
    'web/fee.test.js',
    "import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport { fee } from './fee.js';\n\n" +
      "test('charges for one', () => {\n  assert.equal(fee(1), 10);\n});\n",
  );
  const { before, after } = assertImproves(project, ['web']);
  assert.deepEqual([before.mutation.killRate < 100, after.mutation.killRate], [true, 100]);
});

test("a package's scripts are followed: their variables, their files and what they build", (t) => {
  const project = new Project(t, 'go', 'shop');
  const scripts = {
    pretest: 'mkdir -p dist && cp src/fee.js dist/',
    test: 'npm run unit',
    unit: 'ZONE=north node --test test/fee*.test.js',
  };
  project.write('web/package.json', JSON.stringify({ type: 'module', scripts }));
  project.write('web/src/fee.js', 'export function fee(count) {\n  return count > 3 ? 2 : 10;\n}\n');
  project.write('web/src/token.js', 'export function header(size) {\n  return process.env.HOME + size;\n}\n');
  const head = "import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n";
  project.write(
    'web/test/fee.test.js',
    `${head}import { fee } from '../src/fee.js';\nimport * as built from '../dist/fee.js';\n\n` +
      "test('charges for one', () => {\n  assert.equal(process.env.ZONE, 'north');\n" +
      '  [3, 4].map(fee);\n  assert.deepEqual([3, 4].map(built.fee), [10, 2]);\n});\n',
  );
  project.write('web/test/live.test.js', `${head}\ntest('needs a server', () => {\n  assert.fail('no server');\n});\n`);
  const { stages, mutation } = project.validate(['web/src/fee.js']);
  assert.deepEqual([stages.run, mutation.killRate], ['passed', 100]);

  project.write('lacuna.toml', '[thresholds]\ncoverage = 90\n');
  assert.match(project.validate(['web', '--tier', 'light']).details.coverage, /leaves out: 1; .* cannot be judged/);
  const { files } = project.json(['generate', 'web/src/token.js', '--record', '--kind', 'basic']);
  assert.match(files[0].diff, /HOME: 'home'[^]*'home20'/);
});
