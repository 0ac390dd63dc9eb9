// What `affected --run` checks besides the results of the selected tests.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Project, goTests } from './project.js';

const RUN = ['affected', '--base', 'HEAD', '--run'];

function committed(t, name, files = {}) {
  const project = new Project(t, name);
  for (const [file, text] of Object.entries(files)) project.write(file, text);
  project.commit();
  return project;
}

test('a module that only uses the changed one is compiled, although no test is selected', (t) => {
  const project = committed(t, 'go', {
    'fees/fees.go': 'package fees\n\nfunc Flat() int { return 1 }\n',
    'app/go.mod': 'module app\n\ngo 1.21\n\nrequire example.com/tariff v0.0.0\n\nreplace example.com/tariff => ../\n',
    'app/app.go': 'package app\n\nimport "example.com/tariff/fees"\n\nvar Fee int = fees.Flat()\n',
  });
  project.replace('fees/fees.go', 'int', 'uint');
  const { status, selected, commands } = project.json(RUN);
  assert.deepEqual({ status, selected }, { status: 1, selected: 0 });
  assert.match(commands.find(({ folder }) => folder === 'app').outcome.breakdown, /app\.go:5/);
});

test('a test behind a build tag is run with it', (t) => {
  const body = 'func TestRebate(t *testing.T) {\n\tif Rebate(100) != 90 {\n\t\tt.Fail()\n\t}\n}';
  const project = committed(t, 'go', { 'rebate_test.go': `//go:build slow\n\n${goTests([], body)}` });
  project.replace('tariff.go', 'cents/10', 'cents/5');
  const { status, stdout } = project.lacuna(RUN);
  assert.equal(status, 1);
  assert.match(stdout, /Failed: .*TestRebate/);
});

test('a selected test that does not run is an error, and one that skips itself is not', (t) => {
  const project = committed(t, 'go');
  project.write('new_test.go', goTests([], 'func TestNew(t *testing.T) {\n\tif true {\n\t\tt.Skip()\n\t}\n}'));
  assert.equal(project.lacuna(RUN).status, 0);

  project.write('main_test.go', goTests([], 'func TestMain(m *testing.M) {}'));
  const { status, stdout } = project.lacuna(RUN);
  assert.equal(status, 2);
  assert.match(stdout, /Selected, but did not run: new_test\.go › TestNew/);
});

test('vitest: old type errors and excluded files pass, and a new type error does not', (t) => {
  const project = committed(t, 'vitest', {
    'vitest.config.js': "export default { test: { exclude: ['src/manual*', 'node_modules'] } };\n",
    'src/old.ts': "import { ticket } from './tariff';\nimport type { Id } from './id';\nexport const id: Id = ticket(1);\n",
    'src/id.ts': 'export type Id = string;\n',
    'src/manual.test.ts':
      "import { it } from 'vitest';\nimport { postage } from './tariff';\nit('posts', () => { postage(0); });\n",
  }).install();
  project.commit();

  project.replace('src/tariff.ts', '+ 300', '+ 301');
  const { status, commands } = project.json(RUN);
  const [{ outcome }] = commands;
  assert.equal(status, 0, JSON.stringify(commands));
  assert.deepEqual([outcome.hasOldErrors, outcome.leftOut], [true, ['src/manual.test.ts › posts']]);

  project.replace('src/tariff.ts', '+ 301', "+ '301'");
  const broken = project.json(RUN);
  assert.equal(broken.status, 1);
  assert.match(broken.commands[0].outcome.breakdown, /^src\/tariff\.ts.*TS2322[^\n]*$/);
});

test("vitest: a program that the test script starts after the runner is run too, and a report's tool is not", (t) => {
  const project = committed(t, 'vitest', { 'smoke.js': 'process.exit(0);\n' }).install();
  const manifest = JSON.parse(project.read('package.json'));
  manifest.scripts = { test: 'vitest run && node smoke.js', posttest: 'report-uploader' };
  project.write('package.json', JSON.stringify(manifest));
  project.commit();

  project.replace('src/tariff.ts', '+ 300', '+ 301');
  assert.equal(project.json(RUN).status, 0);
  project.write('smoke.js', 'process.exit(3);\n');
  assert.equal(project.json(RUN).status, 1);
});
