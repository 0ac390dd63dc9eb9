// Compiles and tests a project with its own build tool, with and without a fault.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { mustRun, run } from './tools.js';

/** With this variable set, a project's own `node --test` would run nothing, and succeed. */
const OUTSIDE_A_TEST = { NODE_TEST_CONTEXT: undefined };

const MAVEN = {
  buildFile: 'pom.xml',
  compile: ['mvn', '--batch-mode', '--quiet', 'test-compile'],
  test: ['mvn', '--batch-mode', '--quiet', 'test'],
  // Maven is slow to start, and its test run tells a broken build from a failed test.
  failedTest: /Tests run: \d+, Failures: /,
};

export const TOOLCHAINS = [
  {
    language: 'go',
    buildFile: 'go.mod',
    setUp: ['go', 'mod', 'tidy'],
    compile: ['go', 'vet', './...'],
    listUnformatted: ['gofmt', '-s', '-l', '.'],
    test: ['go', 'test', '-count=1', './...'],
  },
  { language: 'java', ...MAVEN },
  { language: 'kotlin', ...MAVEN },
  {
    language: 'typescript',
    buildFile: 'package.json',
    setUp: ['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline'],
    compile: ['npx', '--no', '--', 'tsc', '--noEmit'],
    test: ['npm', 'test'],
  },
  {
    language: 'python',
    buildFile: 'requirements.txt',
    setUp: ['sh', '-c', 'python3 -m venv .venv && .venv/bin/pip install --quiet --requirement requirements.txt'],
    compile: ['sh', '-c', '.venv/bin/ruff check --no-cache . && .venv/bin/ruff format --no-cache --diff .'],
    // Cached bytecode is checked by a file's size and second, which a fault can leave as they were.
    test: ['.venv/bin/python', '-B', '-m', 'pytest', '--quiet'],
  },
];

export class Project {
  /** Installs the dependencies of the project in `root`. */
  constructor(root) {
    this.root = root;
    this.toolchain = TOOLCHAINS.find(({ buildFile }) => existsSync(join(root, buildFile)));
    assert.ok(this.toolchain, `no known build file in ${root}`);
    if (this.toolchain.setUp) mustRun(this.toolchain.setUp, root);
    this.unformattedAtFirst = this.unformatted();
  }

  assertCompiles() {
    mustRun(this.toolchain.compile, this.root);
    assert.deepEqual(this.unformatted(), this.unformattedAtFirst);
  }

  unformatted() {
    const { listUnformatted } = this.toolchain;
    return listUnformatted ? mustRun(listUnformatted, this.root).split('\n') : [];
  }

  assertPasses() {
    if (!this.toolchain.failedTest) this.assertCompiles();
    mustRun(this.toolchain.test, this.root, OUTSIDE_A_TEST);
  }

  /** A fault that breaks the build proves nothing about the tests. */
  assertCatches(fault) {
    this.withFault(fault, () => {
      const { compile, test, failedTest } = this.toolchain;
      if (!failedTest) mustRun(compile, this.root);
      const { succeeded, output } = run(test, this.root, OUTSIDE_A_TEST);
      assert.ok(!succeeded, `the tests still pass with \`${fault.to}\` for \`${fault.from}\` in ${fault.path}`);
      if (failedTest) assert.match(output, failedTest);
    });
  }

  assertMisses(fault) {
    this.withFault(fault, () => mustRun(this.toolchain.test, this.root, OUTSIDE_A_TEST));
  }

  withFault({ path, from, to }, work) {
    const file = join(this.root, path);
    const original = readFileSync(file, 'utf8');
    assert.ok(original.includes(from), `${path} does not hold \`${from}\``);
    writeFileSync(file, original.split(from).join(to));
    try {
      work();
    } finally {
      writeFileSync(file, original);
    }
  }
}
