// `lacuna ui`, against servers that this test starts on the loopback.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';

import { findChromium } from './programs.js';
import { REPOSITORY, buildLacuna, run, temporaryFolder } from './tools.js';

const lacuna = buildLacuna();
const html = (body) => `<!doctype html><html lang="en"><title>Shop</title><main><h1>Shop</h1>${body}</main></html>`;

/** Serves `pages`, each a body or a redirect, and notes every request. */
async function serve(t, pages) {
  const requests = [];
  const server = createServer(({ method, url }, response) => {
    requests.push(`${method} ${url}`);
    const page = pages[url];
    if (page?.location) response.writeHead(302, page).end();
    else response.writeHead(page === undefined ? 404 : 200, { 'content-type': 'text/html' }).end(html(page));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, requests };
}

/** A folder that has Playwright and axe-core, and the way to run the command in it. */
function project(t) {
  const cwd = temporaryFolder(t);
  symlinkSync(join(REPOSITORY, 'node_modules'), join(cwd, 'node_modules'));
  const print = (format, ...args) =>
    new Promise((resolve) => {
      execFile(lacuna, ['ui', '--format', format, '--browser', findChromium(), ...args], { cwd }, (error, stdout, stderr) => {
        resolve({ status: error?.code ?? 0, stdout, stderr });
      });
    });
  const check = async (...args) => {
    const outcome = await print('json', ...args);
    return { ...outcome, ...JSON.parse(outcome.stdout || '{}') };
  };
  return { cwd, check, print };
}

const listed = ({ findings }) => findings.map(({ code, path }) => `${path} ${code}`);

test('each fault is found on its page, and nothing leaves the origin or writes to it', async (t) => {
  const other = await serve(t, { '/': '' });
  const paths = ['/wide', '/broken', '/blind', '/form', '/gone', '/away', '/logout', other.url];
  const field = '<label>Name <input name="name" required></label>';
  const shop = await serve(t, {
    '/': paths.map((path) => `<p><a href="${path}">${path}</a></p>`).join('') + `<img alt="Logo" src="${other.url}/a.png">`,
    '/wide': '<p style="width: 600px">Wide</p>',
    '/broken': '<script>missing()</script>',
    '/blind': '<button></button>',
    '/form': `<form method="post">${field}</form><form method="post" action="/lax" novalidate>${field}</form>`,
    '/away': { location: other.url },
  });
  const { cwd, check } = project(t);
  const faults = ['/wide page-overflow', '/broken page-error', '/blind page-inaccessible', '/gone page-not-loaded'];

  const plain = await check(shop.url);
  assert.deepEqual([plain.status, listed(plain)], [1, faults], plain.stderr);
  assert.deepEqual(plain.pages[0].screenshots.map((file) => existsSync(join(cwd, file))), [true, true]);

  const submitted = await check(`${shop.url}/form`, '--submit-forms');
  assert.deepEqual(listed(submitted), ['/form form-accepts-empty']);
  assert.match(submitted.findings[0].message, /\/lax/);
  assert.deepEqual(other.requests, []);
  assert.deepEqual(shop.requests.filter((request) => /^POST|logout/.test(request)), []);
});

test('a page is compared with the baseline, once one is saved', async (t) => {
  const pages = { '/': '<p>Tea</p>' };
  const [shop, { check }] = [await serve(t, pages), project(t)];
  assert.equal((await check(shop.url, '--save-baseline')).status, 0);
  assert.equal((await check(shop.url)).status, 0);
  pages['/'] = '<p>Coffee</p>';
  assert.deepEqual(listed(await check(shop.url)), ['/ page-changed', '/ page-changed']);
});

test('without Playwright, it says what to add', async (t) => {
  const { status, output } = run([lacuna, 'ui', (await serve(t, {})).url], temporaryFolder(t));
  assert.equal(status, 2);
  assert.match(output, /Add `@playwright\/test`/);
});

test('SARIF and GitHub name the page of a finding', async (t) => {
  const [shop, { print }] = [await serve(t, { '/wide': '<p style="width: 600px">Wide</p>' }), project(t)];
  const [result] = JSON.parse((await print('sarif', `${shop.url}/wide`)).stdout).runs[0].results;
  assert.equal(result.ruleId, 'page-overflow');
  assert.equal(result.locations[0].physicalLocation.artifactLocation.uri, `${shop.url}/wide`);
  assert.match((await print('github', `${shop.url}/wide`)).stdout, /^::warning title=lacuna \(page-overflow\)::\/wide: At 375 .* as at p\n/);
});
