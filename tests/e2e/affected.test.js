// What `lacuna affected` selects, under the real toolchains.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { SAMPLES, Workspace } from './samples.js';
import { buildLacuna, mustRun, run } from './tools.js';

const lacuna = buildLacuna();

/** A test that always fails, and that no change reaches. */
const BYSTANDERS = {
  go: ['other_test.go', 'package shipping\n\nimport "testing"\n\nfunc TestOther(t *testing.T) { t.Fail() }\n'],
  java: [
    'src/test/java/OtherTest.java',
    'class OtherTest { @org.junit.jupiter.api.Test void fails() { throw new Error(); } }\n',
  ],
  typescript: ['src/other.test.ts', "import { it } from 'vitest';\nit('fails', () => { throw new Error(); });\n"],
};

for (const [language, bystander] of Object.entries(BYSTANDERS)) {
  test(`${language}: the printed command and --run run what a change reaches, and no more`, (t) => {
    const workspace = new Workspace(t, language);
    const { root } = workspace;
    const { source } = SAMPLES[language].rates;
    if (language === 'typescript') mustRun(['npm', 'ci', '--no-audit', '--no-fund'], root);
    workspace.write(...bystander);
    workspace.commit();
    const original = workspace.read(source);
    const edit = (replacement) => workspace.write(source, original.replace(/kilos ?\* ?/, replacement));

    edit('1 * kilos * ');
    const command = mustRun([lacuna, 'affected', '--base', 'main'], root).trimEnd().split('\n').at(-1);
    mustRun(['sh', '-c', command], root);

    edit('2 * kilos * ');
    const { status, stdout } = run([lacuna, 'affected', '--base', 'main', '--run', '--format', 'json'], root);
    const [{ outcome }] = JSON.parse(stdout).commands;
    assert.equal(status, 1);
    assert.equal(outcome.failed.length, 1, stdout);
    assert.match(outcome.failed[0].name, /started ?kilo/i);
    assert.equal(mustRun(['git', 'status', '--porcelain'], root), ` M ${source}\n`);
  });
}

test('--run says so when there is nothing to run the tests with', (t) => {
  const workspace = new Workspace(t, 'typescript');
  workspace.commit();
  workspace.write('src/rates.ts', workspace.read('src/rates.ts').replace('= 390', '= 400'));
  const { status, stdout } = run([lacuna, 'affected', '--base', 'main', '--run'], workspace.root);
  assert.equal(status, 2);
  assert.match(stdout, /cannot be run: Vitest is not installed/);
});
