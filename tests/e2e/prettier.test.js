// Page and architecture tests come from templates. A project's Prettier must leave them unchanged, or its linter fails.

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';

import { format } from 'prettier';

import { buildLacuna, mustRun, temporaryFolder } from './tools.js';

const lacuna = buildLacuna();
const LIBRARIES = ['@axe-core/playwright', '@playwright/test', '@types/node', 'dependency-cruiser', 'next', 'vitest'];
const PAGES = ['about', 'contact', 'orders/history', 'orders/returns', 'settings/notifications'];
const SETTINGS = [
  {},
  { singleQuote: true, semi: false, printWidth: 100, trailingComma: 'es5' },
  { printWidth: 120, tabWidth: 4, arrowParens: 'avoid', trailingComma: 'none' },
  { tabWidth: 4 },
  { useTabs: true },
];
const SOURCES = {
  'playwright.config.ts': `export default {\ntestDir: './e2e', use: { baseURL: 'http://localhost:3000' } };`,
  'src/store/stock.ts': 'export function stock() { return 3; }',
  'src/service/orders.ts': `import { stock } from '../store/stock'; export function canOrder() { return stock() > 0; }`,
  ...Object.fromEntries(
    PAGES.map((page) => [
      `src/app/${page}/page.tsx`,
      `import { canOrder } from '${'../'.repeat(page.split('/').length + 1)}service/orders';
       export default function Page() { return <p>{canOrder()}</p>; }`,
    ]),
  ),
};

for (const settings of SETTINGS) {
  test(`Prettier leaves page and architecture tests unchanged with ${JSON.stringify(settings)}`, async (t) => {
    const root = temporaryFolder(t);
    const formatted = (path, text) => format(text, { ...settings, filepath: path });
    const devDependencies = { ...Object.fromEntries(LIBRARIES.map((name) => [name, '*'])), prettier: '^3' };
    writeFileSync(join(root, 'package.json'), JSON.stringify({ name: 'shop', devDependencies }));
    writeFileSync(join(root, '.prettierrc'), JSON.stringify(settings));
    for (const [path, text] of Object.entries(SOURCES)) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), await formatted(path, text));
    }

    mustRun([lacuna, 'generate', '.', '--kind', 'page,architecture'], root);

    for (const path of ['e2e/pages.spec.ts', 'src/architecture.test.ts']) {
      const text = readFileSync(join(root, path), 'utf8');
      assert.equal(text, await formatted(path, text));
    }
  });
}
