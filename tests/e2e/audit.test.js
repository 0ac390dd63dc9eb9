// The audit's page, in Chromium.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { launchChromium } from './programs.js';
import { Workspace } from './samples.js';
import { REPOSITORY, buildLacuna, mustRun } from './tools.js';

const lacuna = buildLacuna();
const FILE = '"><script>alert(1)<|.ts';
const TITLE = '</td><script>alert(2)</script> | <img src=x onerror=alert(3)>';

test('the page of an audit', async (t) => {
  const workspace = new Workspace(t, 'typescript');
  const long = `export function fee(cents: number) {\n${'  cents += 1;\n'.repeat(40)}  return cents;\n}\n`;
  workspace.write(`src/fees/${FILE}`, long);
  workspace.write('src/odd.test.ts', `import { it } from 'vitest';\nit('${TITLE}', () => {});\n`);
  workspace.write('.lacuna/history.jsonl', readFileSync(join(REPOSITORY, 'tests/audit/history-format-1.jsonl')));
  const report = JSON.parse(mustRun([lacuna, 'audit', '--format', 'json'], workspace.root));
  workspace.write('audit.html', mustRun([lacuna, 'audit', '--format', 'html'], workspace.root));

  const browser = await launchChromium();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const url = pathToFileURL(workspace.path('audit.html')).href;
  const events = [];
  page.on('request', (request) => request.url() === url || events.push(request.url()));
  page.on('console', (message) => events.push(message.text()));
  page.on('pageerror', (error) => events.push(error.message));
  page.on('dialog', (dialog) => events.push(dialog.message()) && dialog.dismiss());
  await page.goto(url);
  const column = (table, number) => page.locator(`#${table} td:nth-child(${number})`).allInnerTexts();
  const names = (table) => page.locator(`#${table} td b`).allInnerTexts();
  const rank = (name) => report.classes.findIndex((it) => it.name === name);

  await t.test('has the score, and names as text', async () => {
    assert.equal(await page.locator('#score').innerText(), String(report.score));
    assert.deepEqual(await names('classes'), ['rates.ts', 'delivery.ts', FILE]);
    assert.ok((await names('weak-tests')).includes(TITLE));
    assert.equal(await page.locator('script, img').count(), 1);
  });

  await t.test('has a box for each class, as large as its code, that leads to its row', async () => {
    const box = (name) => page.locator(`#treemap a[href="#class-${rank(name)}"]`);
    const area = async (name) => box(name).boundingBox().then(({ width, height }) => width * height);
    for (const { name, lines } of report.classes) {
      const ratio = (await area(name)) / (await area(FILE)) / (lines / report.classes[rank(FILE)].lines);
      assert.ok(Math.abs(ratio - 1) < 0.1, `the box of ${name} is ${ratio} times as large as it should be`);
    }
    assert.ok((await box(FILE).getAttribute('title')).startsWith(`${FILE}: 0% tested`));
    await box(FILE).click();
    assert.equal(await page.locator('tr:target b').innerText(), FILE);
  });

  await t.test('sorts by numbers and by texts, both ways, also from the keyboard', async () => {
    const heading = (name) => page.locator('#classes').getByRole('button', { name });
    const ascending = report.classes.map((it) => it.complexity).toSorted((a, b) => a - b);
    await heading('Complexity').click();
    assert.deepEqual((await column('classes', 4)).map(Number), ascending.toReversed());
    await heading('Complexity').press('Enter');
    assert.deepEqual((await column('classes', 4)).map(Number), ascending);
    await heading('Class').click();
    assert.deepEqual(await names('classes'), [FILE, 'delivery.ts', 'rates.ts']);
  });

  await t.test('draws the trend, with a better score higher up', async () => {
    const points = await page.locator('#trend circle').all();
    const [first, second, now] = await Promise.all(points.map((point) => point.boundingBox()));
    assert.equal(points.length, 3);
    assert.ok(first.x < second.x && second.x < now.x && second.y < first.y && first.y < now.y);
  });

  await t.test('follows a dark theme, and fits a phone', async () => {
    const brightness = (root) => Number(root.ownerDocument.defaultView.getComputedStyle(root).color.match(/\d+/)[0]);
    assert.ok((await page.locator('html').evaluate(brightness)) < 64);
    await page.emulateMedia({ colorScheme: 'dark' });
    assert.ok((await page.locator('html').evaluate(brightness)) > 192);
    await page.setViewportSize({ width: 390, height: 800 });
    assert.equal(await page.locator('html').evaluate((root) => root.scrollWidth), 390);
  });

  await t.test('asks for nothing else, and logs no error', () => assert.deepEqual(events, []));
});
