// From an open file to a test that catches a fault, in headless Neovim, on a copy of each sample.

import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { basename, delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';

import { Project } from './toolchains.js';
import { REPOSITORY, buildLacuna, findNeovim, mustRun, temporaryFolder, temporaryWorkspace } from './tools.js';

const BUILD_OUTPUT = ['node_modules', 'target'];

/** In each sample `rates` has a test file already, and `delivery` has none. */
const SAMPLES = {
  go: {
    rates: { source: 'rates.go', testFile: 'rates_test.go' },
    delivery: { source: 'delivery.go', testFile: 'delivery_test.go' },
    symbols: ['CratesFor', 'TransitDays', 'HandoverProof'],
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
    symbols: ['cratesFor', 'transitDays', 'handoverProof'],
  },
  typescript: {
    rates: { source: 'src/rates.ts', testFile: 'src/rates.test.ts' },
    delivery: { source: 'src/delivery.ts', testFile: 'src/delivery.test.ts' },
    symbols: ['cratesFor', 'transitDays', 'handoverProof'],
  },
};

const lacuna = buildLacuna();
const neovim = findNeovim();

/** Has `neovim.lua` go through the steps, and returns what it saw in each. */
function editInNeovim(t, root, steps) {
  const home = temporaryFolder(t);
  const report = join(home, 'report.json');
  const script = join(REPOSITORY, 'tests', 'e2e', 'neovim.lua');
  const plan = JSON.stringify({ plugin: join(REPOSITORY, 'editors', 'nvim'), steps, report });
  mustRun([neovim, '--clean', '--headless', '-l', script, plan], root, {
    PATH: dirname(lacuna) + delimiter + process.env.PATH,
    XDG_CACHE_HOME: home,
    XDG_STATE_HOME: home,
  });
  return JSON.parse(readFileSync(report, 'utf8'));
}

for (const [language, { rates, delivery, symbols }] of Object.entries(SAMPLES)) {
  test(`${language}: code actions close the sample's gaps with tests that catch faults`, (t) => {
    const root = temporaryWorkspace(t);
    const filter = (path) => !BUILD_OUTPUT.includes(basename(path));
    cpSync(join(REPOSITORY, 'tests', 'samples', language), root, { recursive: true, filter });
    const project = new Project(root);
    const guardFault = { path: rates.source, from: 'grams < 1', to: 'grams <= 1' };
    project.assertMisses(guardFault);

    const steps = [
      { ...rates, symbol: symbols[0], action: 'boundary' },
      { ...rates, symbol: symbols[1], action: 'enum' },
      { ...delivery, symbol: symbols[2], action: 'subtype' },
    ];
    const seen = editInNeovim(t, root, steps);

    steps.forEach(({ symbol, testFile }, index) => {
      const { message, shownFile, cursorLine, cursorIsOnNewLine } = seen[index];
      assert.ok(message.includes(symbol), `the diagnostic does not name ${symbol}: ${message}`);
      assert.equal(shownFile, join(root, testFile));
      assert.ok(cursorIsOnNewLine, `the cursor is not on the new test of ${symbol}, but on: ${cursorLine}`);
      assert.ok(readFileSync(shownFile, 'utf8').includes(`${symbol}(`), `${testFile} does not call ${symbol}`);
    });
    project.assertPasses();
    project.assertCatches(guardFault);
    project.assertCatches({ path: rates.source, from: ' 5', to: ' 6' });
    project.assertCatches({ path: delivery.source, from: 'pickup code', to: 'signature' });
  });
}
