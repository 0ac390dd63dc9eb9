// What a run adds to a scenario, in each language: observed fields, other inputs, finished drafts and switched mutants.

import assert from 'node:assert/strict';
import { test } from 'node:test';

import { mustRun } from '../tools.js';
import { Project } from './project.js';

const JAVA = 'src/main/java/com/example/tariff';
const JAVA_TESTS = 'src/test/java/com/example/tariff';
const mutantRuns = ({ commands }) => commands.filter(({ purpose }) => /fault/.test(purpose));

const JAVA_SOURCES = {
  'Link.java': `import java.time.LocalDate;
import java.util.UUID;

public class Link {
    private final UUID id = UUID.randomUUID();
    private final LocalDate createdOn;
    private final String host;

    Link(String host) {
        this.host = host;
        this.createdOn = LocalDate.now();
    }

    public UUID getId() { return id; }
    public LocalDate getCreatedOn() { return createdOn; }
    public String getHost() { return host; }
}`,
  'Links.java': `import java.net.URI;

public class Links {
    public Link shorten(String text) {
        return new Link(URI.create(text).getHost().toUpperCase());
    }
}`,
  'Code.java': `import java.util.Objects;

public final class Code {
    private final String letters;

    public Code(String letters) { this.letters = letters; }

    @Override
    public boolean equals(Object other) {
        if (this == other) return true;
        if (!(other instanceof Code)) return false;
        return letters.equals(((Code) other).letters);
    }

    @Override
    public int hashCode() { return Objects.hash(letters); }
}`,
};

test('Java: a crash leads to other inputs, ids and dates are left out, and a hash code is not pinned', (t) => {
  const project = new Project(t, 'maven', 'shop');
  for (const [name, text] of Object.entries(JAVA_SOURCES)) {
    project.write(`${JAVA}/${name}`, `package com.example.tariff;\n\n${text}\n`);
  }
  const { coverage } = project.json(['generate', `${JAVA}/Links.java`, `${JAVA}/Code.java`, '--record']);
  const links = project.read(`${JAVA_TESTS}/LinksTest.java`);
  assert.match(links, /assertEquals\("EXAMPLE\.COM", result\.getHost\(\)\)/);
  assert.doesNotMatch(links, /LocalDate|UUID|NullPointerException/);
  assert.match(project.read(`${JAVA_TESTS}/CodeTest.java`), /assertEquals\(same\.hashCode\(\), result\)/);
  assert.deepEqual([coverage[0].before, coverage[0].after.branches], [null, { covered: 4, total: 4 }]);
});

test('TypeScript: what a mock receives is recorded without its random id', (t) => {
  const project = new Project(t, 'vitest').install();
  project.write(
    'src/posts.ts',
    `export interface Store {
  insert(post: { id: string; path: string }): Promise<void>;
}

export class Posts {
  constructor(private readonly store: Store) {}

  async publish(title: string): Promise<void> {
    await this.store.insert({ id: crypto.randomUUID(), path: Reflect.apply(encodeURIComponent, null, [title]) });
  }
}
`,
  );
  project.json(['generate', 'src/posts.ts', '--record']);
  const written = project.read('src/posts.test.ts');
  assert.match(written, /path: 'Spring%20sale'/);
  assert.doesNotMatch(written, /[0-9a-f]{8}-[0-9a-f]{4}/);
  mustRun(['npm', 'test'], project.root);
});

test("a draft's placeholder is replaced, and nothing else", (t) => {
  const project = new Project(t, 'vitest').install();
  const file = (first, second) => `import { expect, it } from 'vitest';

it('sorts',   () => {
  // Kept as it is.
  expect([3, 1].sort()).toEqual(${first});
});

it('draws', () => {
  expect(Math.random()).toEqual(${second});
});
`;
  const placeholder = "'TODO(lacuna): the result'";
  project.write('src/own.test.ts', file(placeholder, placeholder));
  const { drafts } = project.json(['generate', 'src/own.test.ts', '--record']);
  assert.equal(project.read('src/own.test.ts'), file('[1, 3]', placeholder));
  assert.deepEqual(drafts.map(({ name, reason }) => [name, reason === null]), [['sorts', true], ['draws', false]]);
});

for (const name of ['go', 'maven', 'jest']) {
  test(`${name}: all mutants share a build and a run`, (t) => {
    const project = new Project(t, name, 'shop');
    if (name === 'jest') project.install();
    if (name === 'maven') {
      project.write('pom.xml', project.read('pom.xml').replace(/<plugin>\s*<groupId>org\.pitest[^]*<\/plugin>/, ''));
    }
    const { mutation, receipt } = project.validate(['--faults', '100']);
    assert.ok(mutation.killed > 1 && mutation.survived > 0, JSON.stringify(mutation));
    assert.equal(mutantRuns(receipt).length, 1, JSON.stringify(receipt.commands));
  });
}

test('a promise that a mutant rejects, and that no test awaits, does not end the run of the others', (t) => {
  const project = new Project(t, 'jest', 'shop').install();
  project.write('src/stock.ts', "export async function take(count: number) {\n  if (count < 0) throw new Error('negative');\n}\n");
  project.write('src/stock.test.ts', "import { take } from './stock';\n\ntest('takes one', () => {\n  void take(1);\n  expect(take).toHaveLength(1);\n});\n");
  const { mutation, receipt } = project.validate(['--faults', '100']);
  assert.ok(mutation.killed > 1, JSON.stringify(mutation));
  assert.equal(mutantRuns(receipt)[0].purpose.replace(/\d+/, 'N'), 'Trying N faults in one run');
  assert.ok(mutantRuns(receipt).length <= 3, JSON.stringify(receipt.commands));
});

test('a build that breaks only in the sandbox is reported once, and not blamed on the new tests', (t) => {
  const project = new Project(t, 'go');
  project.write('build.sh', '#!/bin/sh\n[ -n "$OUTSIDE" ] || { echo "error: no licence"; exit 1; }\nexec go "$@"\n', { mode: 0o755 });
  project.write('lacuna.toml', '[commands]\ncompile = ["./build.sh", "build"]\ntest = ["./build.sh", "test"]\n');
  const { status, stderr } = project.lacuna(['generate', '.', '--verify'], { OUTSIDE: 'yes' });
  assert.equal(status, 2);
  assert.match(stderr, /the build fails even without the new tests:\nerror: no licence/);
});

test('Go: calls whose set-up panics do not end the run of the other calls', (t) => {
  const project = new Project(t, 'go');
  const method = (name) => `func (g *Gauge) ${name}(text string) int { return int(crc32.ChecksumIEEE([]byte(text))) }`;
  project.write(
    'gauge/gauge.go',
    `package gauge

import (
	"hash/crc32"
	"regexp"
)

type Gauge struct{}

func NewGauge(pattern string) *Gauge {
	regexp.MustCompile("(" + pattern)
	return &Gauge{}
}

${['First', 'Second', 'Third'].map(method).join('\n\n')}

func Sum(text string) uint32 { return crc32.ChecksumIEEE([]byte(text)) }
`,
  );
  const { stdout, stderr } = project.lacuna(['generate', 'gauge', '--record', '--dry-run', '--format', 'json']);
  const { files } = JSON.parse(stdout);
  const purposes = stderr.match(/^Recording \d+ calls?( again)?/gm);
  assert.deepEqual(purposes, [...new Set(purposes)]);
  assert.ok(files[0].tests.some(({ symbol }) => symbol === 'Sum'));
});

test('Jest: a file that throws as it is loaded gets no snapshot, and the reason has its error', (t) => {
  const project = new Project(t, 'jest', 'shop').install();
  const fields = 'name, age, a: 1, b: 2, c: 3, d: 4, e: 5, f: 6';
  const guard = "if (!process.env.CARD_HOST) throw new Error('CARD_HOST is not set');";
  project.write('src/card.ts', `${guard}\n\nexport function card(name: string, age: number) {\n  return { ${fields} };\n}\n`);
  const { files, leftOut } = project.json(['generate', 'src/card.ts', '--kind', 'snapshot', '--record']);
  assert.deepEqual(files, []);
  assert.match(leftOut[0].reason, /cannot be loaded: .*CARD_HOST is not set/);
});
