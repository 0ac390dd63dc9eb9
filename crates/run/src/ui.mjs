// The page checks of `lacuna ui`. It takes its options as JSON in its argument, and prints its report as JSON.

import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const WIDTHS = [375, 1280];
/** A link with such a word may change something when it is followed. */
const UNSAFE_LINK = /log-?out|sign-?out|delete|remove|destroy|unsubscribe/i;
const BLOCKED = 'blockedbyclient';

const options = JSON.parse(process.argv[2]);
const report = { pages: [], findings: [], remarks: [] };

/** The first of these packages that the project has. */
function load(...names) {
  const require = createRequire(join(process.cwd(), 'package.json'));
  for (const name of names) {
    try {
      return require(name);
    } catch (error) {
      if (error.code !== 'MODULE_NOT_FOUND') throw error;
    }
  }
  return undefined;
}

/** Lets only reading requests to the origin through. The others are refused, and noted in `sent` if they would write. */
async function confine(context, origin, sent) {
  await context.routeWebSocket?.((url) => url.host !== new URL(origin).host, (socket) => socket.close());
  await context.route('**', async (route) => {
    const request = route.request();
    if (new URL(request.url()).origin !== origin) return route.abort(BLOCKED);
    if (request.method() !== 'GET' || (sent.isWatching && request.isNavigationRequest())) {
      sent.urls.push(request.url());
      return request.isNavigationRequest() ? route.fulfill({ status: 204 }) : route.abort(BLOCKED);
    }
    if (request.resourceType() === 'eventsource') return route.continue();
    // A browser follows a redirect without asking again, so each step of it is looked at first.
    try {
      const first = await route.fetch({ maxRedirects: 0 });
      for (let step = first, steps = 0; step.status() >= 300 && step.status() < 400 && step.headers().location; steps++) {
        const next = new URL(step.headers().location, step.url());
        if (next.origin !== origin || steps > 20) return await route.abort(BLOCKED);
        step = await route.fetch({ url: next.href, maxRedirects: 0 });
      }
      return await route.fulfill({ response: first });
    } catch {
      // The server has dropped the request, or the page was closed meanwhile.
      return route.abort().catch(() => undefined);
    }
  });
}

/** Saves a screenshot, and returns whether it differs from the baseline's. */
async function photograph(page, entry, width) {
  const words = entry.path.replace(/\W+/g, '-').replace(/^-|-$/g, '').slice(0, 60) || 'index';
  const name = `${words}-${createHash('sha256').update(entry.path).digest('hex').slice(0, 6)}-${width}.png`;
  const [file, baseline] = [join(options.folder, name), join(options.folder, 'baseline', name)];
  const picture = await page.screenshot({ path: file, fullPage: true, animations: 'disabled' });
  entry.screenshots.push(file);
  if (options.savesBaseline) {
    mkdirSync(join(options.folder, 'baseline'), { recursive: true });
    writeFileSync(baseline, picture);
  }
  return existsSync(baseline) && !picture.equals(readFileSync(baseline));
}

/** Runs in the page. Gives its width, and the first element that ends at its right edge. */
function measure(root) {
  const edge = (element) => element.getBoundingClientRect().right + root.scrollLeft;
  const widest = [...root.querySelectorAll('body *')].find((it) => Math.abs(edge(it) - root.scrollWidth) < 1) ?? root;
  const names = [widest.localName + (widest.id ? `#${widest.id}` : ''), ...[...widest.classList].slice(0, 2)];
  return { needed: root.scrollWidth, widest: names.join('.') };
}

/** Checks one page, and returns its links. */
async function check(page, url, axe, sent) {
  const entry = { path: url.pathname + url.search, screenshots: [] };
  const found = (code, message) => report.findings.push({ code, path: entry.path, url: url.origin + entry.path, message });
  page.on('pageerror', (error) => found('page-error', error.message));
  page.on('console', (message) => {
    const isOurs = message.text().includes('ERR_BLOCKED_BY_CLIENT') || message.location().url.endsWith('/favicon.ico');
    if (message.type() === 'error' && !isOurs) {
      const isOfPage = message.location().url === url.href && message.text().startsWith('Failed to load resource');
      if (!isOfPage) found('page-error', `${message.text()} (${message.location().url})`);
    }
  });
  const response = await page.goto(url.href).catch((error) => error);
  if (response instanceof Error) {
    const reason = response.message.split('\n')[0].replace('page.goto: ', '');
    if (/ERR_BLOCKED_BY_CLIENT|Download is starting/.test(reason)) {
      report.remarks.push(`${entry.path} is a download, or leads to another origin.`);
    } else if (report.pages.length === 0) {
      throw new Error(`${url.href} does not answer. Start the application first.`);
    } else {
      found('page-not-loaded', reason);
    }
    return [];
  }
  report.pages.push(entry);
  if (!response.ok()) {
    found('page-not-loaded', `The status is ${response.status()}.`);
    return [];
  }
  if (!response.headers()['content-type']?.startsWith('text/html')) return [];
  // A page that polls never comes to rest, and is checked as it is then.
  await page.waitForLoadState('networkidle', { timeout: 3000 }).catch(() => undefined);

  for (const width of WIDTHS) {
    await page.setViewportSize({ width, height: 800 });
    const { needed, widest } = await page.locator('html').evaluate(measure);
    if (needed > width) found('page-overflow', `At ${width} pixels, the page is ${needed} wide, as at ${widest}`);
    if (await photograph(page, entry, width)) found('page-changed', `At ${width} pixels, it differs from the baseline.`);
  }
  if (axe) {
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate('axe.run()');
    for (const { help, id, nodes } of violations.filter(({ impact }) => ['serious', 'critical'].includes(impact))) {
      found('page-inaccessible', `${help} (${id}), as at ${nodes[0].target.join(' ')}`);
    }
  }
  const links = await page.locator('a[href]:not([download])').evaluateAll((all) => all.map((link) => link.href));
  for (const form of options.submitsForms ? await page.locator('form:invalid:has([required])').all() : []) {
    Object.assign(sent, { isWatching: true, urls: [] });
    await form.evaluate((element) => element.requestSubmit());
    // This request is answered after any that the form has started.
    await page.evaluate('fetch(location.href).then(() => undefined)');
    if (sent.urls.length > 0) found('form-accepts-empty', `A form with empty required fields goes to ${sent.urls[0]}.`);
  }
  sent.isWatching = false;
  return links;
}

async function main() {
  const playwright = load('@playwright/test', 'playwright', 'playwright-core');
  if (!playwright) throw new Error('Playwright is not installed here. Add `@playwright/test` to the project.');
  const axe = load('axe-core');
  if (!axe) report.remarks.push('Accessibility was not checked. Add `axe-core` to the project.');
  const start = new URL(options.url);
  const args = [`--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE ${start.hostname.replace(/[[\]]/g, '')}`];
  const browser = await playwright.chromium.launch({ executablePath: options.browser ?? undefined, args }).catch((error) => {
    throw new Error(`${error.message}\nTo use another Chromium, give its full path with --browser.`);
  });
  // Screenshots are no source, but a baseline is meant to be shared.
  if (mkdirSync(options.folder, { recursive: true })) writeFileSync(join(options.folder, '.gitignore'), '/*.png\n');
  try {
    const context = await browser.newContext({ serviceWorkers: 'block', acceptDownloads: false });
    const sent = { isWatching: false, urls: [] };
    await confine(context, start.origin, sent);
    // A set's loop also visits what is added during it.
    const urls = new Set([start.href]);
    let visits = 0;
    for (const url of urls) {
      if (visits++ === options.maxPages) break;
      const page = await context.newPage();
      const links = (await check(page, new URL(url), axe, sent)).filter((link) => URL.canParse(link));
      await page.close();
      const isFollowed = (link) => link.origin === start.origin && !UNSAFE_LINK.test(link.pathname + link.search);
      links.filter((link) => isFollowed(new URL(link))).forEach((link) => urls.add(link.split('#')[0]));
    }
    if (urls.size > options.maxPages) report.remarks.push(`${urls.size - options.maxPages} more pages were not opened.`);
  } finally {
    await browser.close();
  }
  console.log(JSON.stringify(report));
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
