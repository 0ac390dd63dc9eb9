// `lacuna optimize`, with Go's own runner.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { buildLacuna, mustRun, temporaryFolder } from './tools.js';

const lacuna = buildLacuna();
const check = (name, cents) => `\nfunc ${name}(t *testing.T) {\n\tif Tax(${cents}) != 2 {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
const HEAD = `package shop\n\nimport (\n\t"testing"\n\t"time"\n)\n${check('TestTax', 10)}`;
const COPY = `\n// The same again.${check('TestTaxAgain', 10)}`;
const REST =
  `\n// See issue 12.${check('TestTaxOnceMore', 10)}${check('TestTaxRoundsDown', 11)}` +
  check('TestTaxLater', 12).replace('{\n', '{\n\thandlers := []func(){func() { time.Sleep(200 * time.Millisecond) }}\n\thandlers[0]()\n');

function optimize(t, settings) {
  const root = temporaryFolder(t);
  const files = {
    'go.mod': 'module example.com/shop\n\ngo 1.21\n',
    'tax.go': 'package shop\n\nfunc Tax(cents int) int {\n\treturn cents / 5\n}\n',
    'tax_test.go': HEAD + COPY + REST,
    'lacuna.toml': settings,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(root, name), text);
  mustRun(['git', 'init', '--quiet'], root);
  return { root, report: JSON.parse(mustRun([lacuna, 'optimize', '--format', 'json'], root)) };
}

test('the sleeping test is the slowest, and only a copy that names no bug is retired, by a diff', (t) => {
  const { root, report } = optimize(t, '');
  const tests = () => readFileSync(join(root, 'tax_test.go'), 'utf8');
  assert.equal(report.slowest[0].name, 'TestTaxLater');
  assert.match(report.slowest[0].message, /sleeps in line \d+/);
  assert.deepEqual(report.retirements.map(({ name }) => name), ['TestTaxAgain']);
  assert.equal(tests(), HEAD + COPY + REST);

  writeFileSync(join(root, 'retire.diff'), report.diff);
  mustRun(['git', 'apply', 'retire.diff'], root);
  assert.equal(tests(), HEAD + REST);
});

test('the tests of a mandatory group are kept', (t) => {
  const { report } = optimize(t, '[groups.money]\ntests = ["tax_test.go"]\nmandatory = true\n');
  assert.deepEqual([report.retirements, report.diff], [[], '']);
});
