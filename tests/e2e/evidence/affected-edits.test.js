// A property of `affected --run`: whatever edit is made, a status of 0 means that the whole suite is green.
// LACUNA_CASES=all makes many more edits, and LACUNA_SEED chooses others.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { rmSync } from 'node:fs';
import { test } from 'node:test';

import { mustRun, run } from '../tools.js';
import { Project } from './project.js';

const SEED = process.env.LACUNA_SEED ?? '1';
const IS_FULL = process.env.LACUNA_CASES === 'all';

// Each project gains a constant, a resource that a test reads, and code that no test runs.
const GO_FILES = {
  'limits/limits.go': `package limits

import _ "embed"

const Heaviest = 2000

//go:embed *.md
var Terms string

func Allows(grams int) bool {
	return grams <= Heaviest
}
`,
  'limits/terms.md': '30\n',
  'limits/limits_test.go': `package limits

import "testing"

func TestLimits(t *testing.T) {
	if !Allows(2000) || Allows(2001) || Terms != "30\\n" {
		t.Fail()
	}
}
`,
  'cmd/main.go': `package main

import "example.com/tariff"

func main() {
	print(tariff.Rebate(100))
}
`,
  'e2e/program_test.go': `package e2e

import (
	"os/exec"
	"testing"
)

func TestProgram(t *testing.T) {
	if output, _ := exec.Command("go", "run", "../cmd").CombinedOutput(); string(output) != "90" {
		t.Fail()
	}
}
`,
};

const scriptFiles = (imports) => ({
  'src/days.json': '30\n',
  'src/limits.ts': `import days from './days.json';
import { postage } from './tariff';

export const HEAVIEST = 2000;

export function limit(): number {
  return HEAVIEST + days;
}

export function dearest(): number {
  return postage(HEAVIEST);
}
`,
  'src/limits.test.ts': `${imports}import { limit } from './limits';

it('has a limit', () => {
  expect(limit()).toBe(2030);
});
`,
});

const JVM_RESOURCE = { 'src/main/resources/terms.properties': 'days=30\n' };

const JAVA_FILES = {
  ...JVM_RESOURCE,
  'src/main/java/com/example/tariff/Limits.java': `package com.example.tariff;

class Limits {
    static final int HEAVIEST = 2000;

    static int dearest() {
        return new Tariff().postage(HEAVIEST);
    }
}
`,
  'src/test/java/com/example/tariff/LimitsTest.java': `package com.example.tariff;

class LimitsTest {
    @org.junit.jupiter.api.Test
    void hasLimits() {
        String days = java.util.ResourceBundle.getBundle("terms").getString("days");
        org.junit.jupiter.api.Assertions.assertEquals("2000 30", Limits.HEAVIEST + " " + days);
    }
}
`,
};

const NPM = ['npm', 'test'];
const MAVEN = ['mvn', '--batch-mode', '--quiet', 'clean', 'test'];

const PROJECTS = {
  go: { suite: ['go', 'test', '-count=1', './...'], files: GO_FILES, everyday: 6, full: 60 },
  jest: { suite: NPM, files: scriptFiles(''), everyday: 1, full: 20 },
  vitest: { suite: NPM, files: scriptFiles("import { expect, it } from 'vitest';\n"), everyday: 0, full: 20 },
  maven: { suite: MAVEN, files: JAVA_FILES, everyday: 1, full: 20 },
  kotlin: { suite: MAVEN, files: JVM_RESOURCE, everyday: 0, full: 10 },
};

/** Each edit replaces one match of its pattern. */
const EDITS = {
  'change a number': [/\b\d+\b/g, (number) => String(Number(number) + 1)],
  'change an operator': [/ [-+*/] | [<>]=? /g, (operator) => (/[<>]/.test(operator) ? ' == ' : ' % ')],
  'return a string': [/return [^\n;]*/g, () => 'return "text"'],
  'use an unknown name': [/(?<=return |= )\w+/g, () => 'unknown'],
  'change a type': [/\b(int|Int|number)\b/g, (type) => ({ int: 'byte', Int: 'Byte', number: 'string' })[type]],
  'rename a declaration': [/(?<=func |fun |function |const |int )\w+/g, (name) => `${name}Renamed`],
  'delete a line': [/^.+\n/gm, () => ''],
  'delete a function': [/^( *)\w.*\).*\{\n(?:\1\s.*\n|\n)*?\1\}\n/gm, () => ''],
};

/** Returns a function that picks an item of a list, the same ones for the same seed. */
function picker(seed) {
  let picks = 0;
  return (items) => items[createHash('sha256').update(`${seed} ${picks++}`).digest().readUInt32BE() % items.length];
}

function editAtRandom(project, files, pick) {
  for (;;) {
    const file = pick(files);
    const name = pick([...Object.keys(EDITS), 'delete the file']);
    if (name === 'delete the file') {
      rmSync(project.path(file));
      return;
    }
    const [pattern, replace] = EDITS[name];
    const text = project.read(file);
    const match = pick([...text.matchAll(pattern)]);
    if (match) {
      project.write(file, text.slice(0, match.index) + replace(match[0]) + text.slice(match.index + match[0].length));
      return;
    }
  }
}

for (const [name, { suite, files, everyday, full }] of Object.entries(PROJECTS)) {
  const rounds = IS_FULL ? full : everyday;
  const skip = rounds === 0 && 'it runs with LACUNA_CASES=all';
  test(`${name}: no random edit turns the suite red while affected --run succeeds`, { skip }, (t) => {
    const project = new Project(t, name, 'shop');
    for (const [file, text] of Object.entries(files)) project.write(file, text);
    if (suite === NPM) {
      project.replace('tsconfig.json', '"strict"', '"resolveJsonModule": true, "esModuleInterop": true, "strict"');
      project.install();
    }
    project.commit();
    if (IS_FULL) mustRun(suite, project.root);
    const git = (...args) => mustRun(['git', ...args], project.root);
    const tracked = git('ls-files').split('\n');
    const editable = tracked.filter((file) => /\.(go|ts|java|kt|md|properties)$|days\.json$/.test(file));
    const production = editable.filter((file) => !/test/i.test(file));

    const pick = picker(`${SEED} ${name}`);
    let stopped = 0;
    for (let round = 1; round <= rounds; round++) {
      editAtRandom(project, [...editable, ...production], pick);
      const { status, stdout, stderr } = project.lacuna(['affected', '--base', 'HEAD', '--run']);
      const context = `round ${round} of seed ${SEED}:\n${git('diff')}\n${stdout}${stderr}`;
      if (status === 0) {
        const { succeeded, output } = run(suite, project.root);
        assert.ok(succeeded, `The suite is red after ${context}\n${output}`);
      } else {
        assert.equal(status, 1, context);
        stopped++;
      }
      git('checkout', '.');
    }
    t.diagnostic(`${stopped} of ${rounds} edits were stopped`);
    if (rounds >= 20) assert.ok(stopped > 0 && stopped < rounds, 'The edits all had the same result.');
  });
}
