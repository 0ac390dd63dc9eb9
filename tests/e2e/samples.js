// The projects under tests/samples, as the editor tests use them.

import { cpSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';

import { REPOSITORY, mustRun, temporaryFolder } from './tools.js';

export const GIT = ['git', '-c', 'user.name=test', '-c', 'user.email=test@example.com', '-c', 'commit.gpgsign=false'];
const BUILD_OUTPUT = ['node_modules', 'target'];

/**
 * `rates` has a test file, which is all that `tests` holds, and `delivery` has none. `slop` is a further test file,
 * with the text that is marked in it, the quick fix for that, and what the file then holds.
 */
export const SAMPLES = {
  go: {
    rates: { source: 'rates.go', testFile: 'rates_test.go' },
    delivery: { source: 'delivery.go', testFile: 'delivery_test.go' },
    tests: 'rates_test.go',
    symbols: { tested: 'QuoteFor', guarded: 'CratesFor', switching: 'TransitDays', sealed: 'HandoverProof' },
    slop: {
      file: 'quote_test.go',
      text: `package shipping

import "testing"

func Testletters(t *testing.T) {
	if got := QuoteFor(20).Cents; got != 510 {
		t.Errorf("got %d", got)
	}
}
`,
      marked: 'Testletters',
      fix: /rename/i,
      mended: /func TestLetters\(/,
    },
  },
  java: {
    rates: {
      source: 'src/main/java/com/example/shipping/Rates.java',
      testFile: 'src/test/java/com/example/shipping/RatesTest.java',
    },
    delivery: {
      source: 'src/main/java/com/example/shipping/Courier.java',
      testFile: 'src/test/java/com/example/shipping/CourierTest.java',
    },
    tests: 'src/test',
    symbols: { tested: 'quoteFor', guarded: 'cratesFor', switching: 'transitDays', sealed: 'handoverProof' },
    slop: {
      file: 'src/test/java/com/example/shipping/QuoteTest.java',
      text: `package com.example.shipping;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class QuoteTest {
    @Test
    void chargesForEachStartedKilo() {
        assertEquals(630, new Rates().quoteFor(1001).cents());
    }

    void testLetters() {
        assertEquals(510, new Rates().quoteFor(20).cents());
    }
}
`,
      marked: 'testLetters',
      fix: /@Test/,
      mended: /@Test\n {4}void testLetters/,
    },
  },
  typescript: {
    rates: { source: 'src/rates.ts', testFile: 'src/rates.test.ts' },
    delivery: { source: 'src/delivery.ts', testFile: 'src/delivery.test.ts' },
    tests: 'src/rates.test.ts',
    symbols: { tested: 'quoteFor', guarded: 'cratesFor', switching: 'transitDays', sealed: 'handoverProof' },
    slop: {
      file: 'src/quote.test.ts',
      text: `import { expect, it } from 'vitest';
import { quoteFor } from './rates';

it.only('prices letters', () => {
  expect(quoteFor(20).cents).toBe(510);
});
`,
      marked: 'it.only',
      fix: /remove.*only/i,
      mended: /^it\('prices letters'/m,
    },
  },
};

/** A copy of a sample that lasts as long as the test. Its path has a space and an accent. */
export class Workspace {
  constructor(test, language, collection = 'samples', folder = 'café shop') {
    this.root = join(temporaryFolder(test), folder);
    const filter = (path) => !BUILD_OUTPUT.includes(basename(path));
    cpSync(join(REPOSITORY, 'tests', collection, language), this.root, { recursive: true, filter });
    mkdirSync(this.path('.git'));
  }

  path(file) {
    return join(this.root, file);
  }

  read(file) {
    return readFileSync(this.path(file), 'utf8');
  }

  write(file, text, options) {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), text, options);
  }

  /** Makes it a real repository, with all its files on `main`. */
  commit() {
    this.write('.gitignore', BUILD_OUTPUT.join('\n'));
    for (const command of ['init --initial-branch main', 'add --all', 'commit --no-verify --message start']) {
      mustRun([...GIT, ...command.split(' ')], this.root);
    }
  }

  /** The line and the column of the first `text` in a file, both from 1. */
  find(file, text) {
    const lines = this.read(file).split('\n');
    const index = lines.findIndex((line) => line.includes(text));
    if (index < 0) throw new Error(`${file} does not hold ${text}`);
    return { line: index + 1, column: lines[index].indexOf(text) + 1 };
  }

  /** A stand-in for the binary, which notes its process id and then becomes the real one. */
  wrapServer(file, lacuna) {
    this.write(file, `#!/bin/sh\necho $$ > "$0.pid"\nexec "${lacuna}" "$@"\n`, { mode: 0o755 });
    return { path: this.path(file), pid: () => Number(this.read(`${file}.pid`)) };
  }
}
