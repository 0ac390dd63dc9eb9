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

function optimize(t, settings, tests = HEAD + COPY + REST) {
  const root = temporaryFolder(t);
  const files = {
    'go.mod': 'module example.com/shop\n\ngo 1.21\n',
    'tax.go': 'package shop\n\nfunc Tax(cents int) int {\n\treturn cents / 5\n}\n',
    'tax_test.go': tests,
    'lacuna.toml': settings,
    // A script without tests is no suite that was left out.
    'site.js': 'export function year() {\n  return 1999;\n}\n',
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
  assert.deepEqual(report.remarks, []);
  assert.equal(tests(), HEAD + COPY + REST);

  writeFileSync(join(root, 'retire.diff'), report.diff);
  mustRun(['git', 'apply', 'retire.diff'], root);
  assert.equal(tests(), HEAD + REST);
});

test('the tests of a mandatory group are kept', (t) => {
  const { report } = optimize(t, '[groups.money]\ntests = ["tax_test.go"]\nmandatory = true\n');
  assert.deepEqual([report.retirements, report.diff], [[], '']);
});

test('a test is retired if a longer one starts with it, unless it checks something at its end', (t) => {
  const [first, second] = [20, 25].map((cents) => `\tif Tax(${cents}) != ${cents / 5} {\n\t\tt.Fatal("wrong")\n\t}\n`);
  const atEnd = '\tcents := 5\n\tdefer func() {\n\t\tif Tax(cents) == 0 {\n\t\t\tt.Error("none")\n\t\t}\n\t}()\n';
  const bodies = {
    TestFirst: first,
    TestSecond: second,
    TestBoth: first + second,
    TestBothAndMore: `${first}${second}\tTax(0)\n`,
    TestAtEnd: atEnd,
    TestAtEndWithMore: `${atEnd}\tcents = 50\n`,
  };
  const tests = Object.entries(bodies).map(([name, body]) => `\nfunc ${name}(t *testing.T) {\n${body}}\n`);
  const { report } = optimize(t, '', `package shop\n\nimport "testing"\n${tests.join('')}`);
  const reason = '`TestBothAndMore` starts with all the statements of this test.';
  assert.deepEqual(
    report.retirements.map(({ name, message }) => [name, message]),
    [['TestFirst', reason], ['TestBoth', reason]],
  );
});
