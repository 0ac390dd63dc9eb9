// Test scripts and configurations of many shapes, under the real runners.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { Project } from './project.js';

const LIGHT = ['--tier', 'light'];

function setPackage(project, fields) {
  project.write('package.json', JSON.stringify({ ...JSON.parse(project.read('package.json')), ...fields }));
}

function assertMeasured(report) {
  assert.deepEqual([report.stages.run, report.stages.coverage], ['passed', 'measured'], JSON.stringify(report.details));
}

test("Jest keeps its script's wrapper, and reports from a root folder of its own", (t) => {
  const project = new Project(t, 'jest').install();
  project.write('test.env', 'ZONE=north\n');
  project.write('src/zone.test.js', "it('has a zone', () => {\n  expect(process.env.ZONE).toBe('north');\n});\n");
  setPackage(project, {
    scripts: { test: 'node --env-file=test.env node_modules/jest/bin/jest.js' },
    jest: { preset: 'ts-jest', rootDir: 'src' },
  });
  assertMeasured(project.validate(LIGHT));
});

test('Vitest reports from a root folder of its own, and the projects that a tsconfig refers to are checked', (t) => {
  const project = new Project(t, 'vitest').install();
  setPackage(project, { scripts: { test: 'vitest --bail 1' } });
  project.write('vitest.config.mjs', "export default { root: 'src' };\n");
  const compilerOptions = { strict: true, noEmit: true, skipLibCheck: true, module: 'preserve', target: 'es2022' };
  project.write('tsconfig.app.json', JSON.stringify({ compilerOptions, include: ['src'] }));
  project.write('tsconfig.json', '{ "files": [], /* Vite */ "references": [{ "path": "./tsconfig.app.json" }] }');
  const report = project.validate(LIGHT);
  assert.equal(report.stages.compile, 'passed', report.details.compile);
  assertMeasured(report);

  project.write('src/wrong.ts', "export const count: number = 'one';\n");
  assert.match(project.validate(LIGHT).details.compile, /wrong\.ts.*TS2322/);
});

test('each run of a script counts, and its linter does not', (t) => {
  const project = new Project(t, 'go');
  const scripts = {
    test: 'npm run lint && npm run north && npm run south',
    lint: 'eslint --no-such-option',
    north: 'ZONE=north node --test north/*.test.js',
    south: 'ZONE=south node --test south/*.test.js',
  };
  project.write('web/package.json', JSON.stringify({ type: 'module', scripts }));
  for (const zone of ['north', 'south']) {
    project.write(`web/${zone}/fee.js`, 'export function fee(count) {\n  return count > 3 ? 2 : 10;\n}\n');
    project.write(
      `web/${zone}/fee.test.js`,
      "import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport { fee } from './fee.js';\n\n" +
        `test('charges', () => {\n  assert.deepEqual([process.env.ZONE, fee(3), fee(4)], ['${zone}', 10, 2]);\n});\n`,
    );
  }
  const report = project.validate(['web']);
  assertMeasured(report);
  assert.ok(report.mutation?.killed >= 2, report.details.mutation);
  assert.deepEqual([report.details.run, report.mutation.survived, report.mutation.uncovered], ['2 passed', 0, 0]);
});
