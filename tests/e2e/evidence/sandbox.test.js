// What generated tests and mutants can and cannot do. Every folder and listener that they aim at is the test's own.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, readdirSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';

import { eventually, mustRun, temporaryFolder } from '../tools.js';
import { LACUNA } from './project.js';

/** Starts a command where no user namespace can be made, as in most containers. */
const WITHOUT_NAMESPACES = ['unshare', '-Ur', 'sh', '-c', 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"', 'sh'];
const MECHANISMS = { namespaces: [], Landlock: WITHOUT_NAMESPACES };
const TEST_IMPORTS = "import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n";

/** A package for node:test, beside a home folder and a temporary folder of its own. */
class Shop {
  constructor(t) {
    this.top = temporaryFolder(t);
    this.root = join(this.top, 'shop');
    this.env = { ...process.env, HOME: join(this.top, 'home'), TMPDIR: join(this.top, 'tmp') };
    [this.env.HOME, this.env.TMPDIR].forEach((folder) => mkdirSync(folder));
    this.write('package.json', '{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n');
    this.write('.gitignore', '.env\nconfig/local.json\n');
    this.write('src/basket.js', 'export function isEmpty(count) {\n  return count === 0;\n}\n');
    this.writeTests('src/basket.test.js', "import { isEmpty } from './basket.js';\ntest('nothing is empty', () => assert.equal(isEmpty(0), true));");
    mustRun(['git', 'init', '--quiet'], this.root);
  }

  write(file, contents) {
    const path = join(this.root, file);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, contents);
    return path;
  }

  writeTests(file, body) {
    this.write(file, `${TEST_IMPORTS}${body}\n`);
  }

  /** It does not block, so that the test's listeners can answer. */
  async run(args, launcher = []) {
    const [program, ...rest] = [...launcher, LACUNA, ...args];
    const child = spawn(program, rest, { cwd: this.root, env: this.env, stdio: ['ignore', 'pipe', 'pipe'] });
    const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
    assert.deepEqual(this.scratchCopies(), []);
    return { status, stdout, stderr };
  }

  async json(args, launcher) {
    const { stdout, stderr } = await this.run([...args, '--format', 'json'], launcher);
    assert.ok(stdout.startsWith('{'), stderr);
    return JSON.parse(stdout);
  }

  scratchCopies() {
    return readdirSync(this.env.TMPDIR).filter((name) => name.startsWith('lacuna-scratch-'));
  }
}

async function listen(t, ...address) {
  const server = createServer((socket) => socket.destroy()).listen(...address);
  t.after(() => server.close());
  await once(server, 'listening');
  return server.address();
}

for (const [mechanism, launcher] of Object.entries(MECHANISMS)) {
  test(`with ${mechanism}, the tests that need the user's files, secrets or services are left out and named`, async (t) => {
    const shop = new Shop(t);
    const key = shop.write('../home/.ssh/id_test', 'made up');
    const notes = shop.write('../documents/notes.txt', 'mine');
    const original = shop.write('.env', 'PAY_KEY=made-up');
    shop.write('config/local.json', '{ "key": "made up" }');
    shop.write('config/default.json', '{}');
    shop.env.PAY_KEY = 'made-up';
    const { port } = await listen(t, 0, '127.0.0.1');
    const socket = await listen(t, join(shop.top, 'service.sock'));

    const needsTheUser = {
      'reads a key in the home folder': `readFileSync('${key}')`,
      'writes beside the project': `appendFileSync('${notes}', '')`,
      'reads the work tree': `readFileSync('${original}')`,
      'reads the ignored .env': "assert.match(readFileSync('.env', 'utf8'), /PAY_KEY/)",
      'reads ignored settings': "readFileSync('config/local.json')",
      'reads a variable': 'assert.ok(process.env.PAY_KEY)',
      'reaches a port': `reach(${port}, '127.0.0.1')`,
      'reaches a socket file': `reach('${socket}')`,
    };
    const needsNothing = {
      'writes in the project': "appendFileSync('output.txt', 'x')",
      'writes in its temporary and home folders': "[tmpdir(), homedir()].forEach((it) => appendFileSync(it + '/x', 'x'))",
      'reads settings that are not ignored': "readFileSync('config/default.json')",
      'starts its own server': "const own = createServer().listen(0, '127.0.0.1').unref(); await once(own, 'listening'); await reach(own.address().port, '127.0.0.1')",
    };
    const tests = Object.entries({ ...needsTheUser, ...needsNothing });
    shop.writeTests(
      'src/access.test.js',
      `import { once } from 'node:events';
import { appendFileSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { isEmpty } from './basket.js';
const reach = async (...address) => { const socket = connect(...address); await once(socket, 'connect'); socket.destroy(); };
${tests.map(([name, body]) => `test('${name}', async () => { ${body.startsWith('reach') ? 'await ' : ''}${body}; assert.ok(isEmpty(0)); });`).join('\n')}`,
    );

    const [build] = (await shop.json(['validate'], launcher)).builds;
    const expected = [...Object.keys(needsTheUser), ...(mechanism === 'Landlock' ? ['starts its own server'] : [])];
    assert.deepEqual(build.excludedTests.map((title) => title.split(' › ').at(-1)).sort(), expected.sort());
    assert.match(build.stages[3].detail, /pass outside the sandbox and not in it:\n.*reaches a port/);
    assert.deepEqual([build.mutation.killed, build.mutation.survived], [1, 0]);
  });

  test(`with ${mechanism}, a mutant that passes a guard deletes nothing`, async (t) => {
    const shop = new Shop(t);
    const notes = guardedDeletion(shop);
    const [build] = (await shop.json(['validate', 'src/archive.js'], launcher)).builds;
    assert.ok(build.mutation.killed > 0);
    assert.equal(readFileSync(notes, 'utf8'), 'mine');
  });
}

/** Adds a function that deletes a file unless it is only asked to look, and a test that only looks. */
function guardedDeletion(shop) {
  const notes = shop.write('../documents/notes.txt', 'mine');
  shop.write(
    'src/archive.js',
    `import { unlinkSync } from 'node:fs';
const discard = () => ['${notes}'].forEach((path) => unlinkSync(path));
export function archive(looksOnly) {
  if (looksOnly) return 'looked';
  discard();
  return 'archived';
}
export function expire(age) {
  if (age > 90) discard();
  return age * 24;
}
`,
  );
  shop.writeTests('src/archive.test.js', "import { archive } from './archive.js';\ntest('looks', () => assert.equal(archive(true), 'looked'));");
  return notes;
}

test('only --no-sandbox switches the sandbox off', async (t) => {
  const shop = new Shop(t);
  const notes = guardedDeletion(shop);
  shop.write('lacuna.toml', 'sandbox = false\n');
  assert.equal((await shop.run(['validate', 'src/archive.js'])).status, 2);
  assert.ok(existsSync(notes));

  shop.write('lacuna.toml', '');
  const { receipt } = await shop.json(['validate', 'src/archive.js', '--no-sandbox']);
  assert.ok(receipt.commands.every(({ sandboxed }) => sandboxed === false));
  assert.ok(!existsSync(notes));
});

test('a mutant that only an excluded test reaches is inconclusive, and no survivor', async (t) => {
  const shop = new Shop(t);
  shop.env.PAY_KEY = 'made-up';
  shop.write('src/fee.js', 'export function fee(cents) {\n  return cents > 100 ? 5 : 9;\n}\n');
  shop.writeTests('src/fee.test.js', "import { fee } from './fee.js';\ntest('fee', () => { assert.ok(process.env.PAY_KEY); assert.equal(fee(101), 5); });");
  const { builds, gaps } = await shop.json(['validate']);
  assert.deepEqual([builds[0].mutation.killed, builds[0].mutation.survived, gaps.survivors], [1, 0, []]);
  assert.ok(builds[0].mutation.inconclusive > 0);
  assert.equal(builds[0].mutation.killRate, null);
});

test('a slow suite runs whole in the sandbox only once a test has failed there', async (t) => {
  const shop = new Shop(t);
  shop.writeTests('src/slow.test.js', "import { setTimeout } from 'node:timers/promises';\ntest('waits outside', () => setTimeout(process.env.PAY_KEY ? 5100 : 0));");
  shop.env.PAY_KEY = 'made-up';
  const wholeRuns = ({ receipt }) => receipt.commands.filter(({ purpose }) => purpose === 'Running the tests in the sandbox').length;
  assert.equal(wholeRuns(await shop.json(['validate'])), 0);

  shop.writeTests('src/paid.test.js', "import { isEmpty } from './basket.js';\ntest('pays', () => assert.ok(isEmpty(0) && process.env.PAY_KEY));");
  const report = await shop.json(['validate']);
  assert.deepEqual([wholeRuns(report), report.builds[0].excludedTests.length, report.builds[0].mutation.killed], [1, 1, 1]);
});

test('no test is written that might delete files when the user runs it', async (t) => {
  const shop = new Shop(t);
  const notes = guardedDeletion(shop);
  const { leftOut } = await shop.json(['generate', 'src/archive.js', '--record', '--drafts']);
  assert.ok(leftOut.some(({ symbol, reason }) => symbol === 'expire' && reason.includes('unlinkSync')));
  assert.doesNotMatch(readFileSync(join(shop.root, 'src/archive.test.js'), 'utf8'), /91/);
  assert.ok(existsSync(notes));
});

for (const flags of [[], ['--no-sandbox']]) {
  test(`a value from the environment is not pinned, ${flags[0] ?? 'in the sandbox'}`, async (t) => {
    const shop = new Shop(t);
    shop.env.SHOP_REGION = 'made-up-region';
    shop.write('src/settings.js', 'export const { SHOP_REGION: region } = process.env;\n');
    shop.write(
      'src/label.js',
      `import { region } from './settings.js';
export function label(size) {
  return size > 3 ? size + ' in ' + region : size + ' anywhere';
}
`,
    );
    const { files, leftOut } = await shop.json(['generate', 'src/label.js', '--record', '--dry-run', ...flags]);
    assert.match(files[0].diff, /3 anywhere/);
    assert.doesNotMatch(files[0].diff, /4 in/);
    assert.ok(leftOut.some(({ reason }) => reason.includes('environment')));
  });
}

test('no test is written where a constructor, a table of functions or loading the file deletes something', async (t) => {
  const shop = new Shop(t);
  const head = "import { rmSync } from 'node:fs';\nconst clear = () => rmSync('out', { recursive: true, force: true });\n";
  shop.write('src/script.js', `${head}clear();\nexport function label(n) {\n  return n > 3 ? 'many' : 'few';\n}\n`);
  shop.write('src/guarded.js', `${head}if (process.argv[2]) clear();\nexport function size(n) {\n  return n > 3 ? 'big' : 'small';\n}\n`);
  shop.write('src/cache.js', `${head}export class Cache {\n  constructor() {\n    clear();\n  }\n  room(n) {\n    return n > 3 ? n * 2 : n;\n  }\n}\n`);
  shop.write('src/steps.js', `${head}const steps = { clear };\nexport function runAll(n) {\n  for (const step of Object.values(steps)) step();\n  return n > 3 ? n * 2 : n;\n}\n`);
  const { files } = await shop.json(['generate', 'src', '--drafts', '--dry-run']);
  assert.deepEqual(files.map(({ path }) => path), ['src/guarded.test.js']);
});

test('a result that depends on a switch in the environment is not pinned', async (t) => {
  const shop = new Shop(t);
  shop.write('.env', 'SALE=on\n');
  shop.write('src/fee.js', "const isSale = process.env.SALE === 'on';\nexport function fee(n) {\n  if (n > 3) return isSale ? n + 1 : n + 3;\n  return n * 100;\n}\n");
  const { files } = await shop.json(['generate', 'src/fee.js', '--record', '--dry-run']);
  assert.match(files[0].diff, /fee\(3\)[^]*300/);
  assert.doesNotMatch(files[0].diff, /fee\((?!3\))/);
});

test('ignored data stays readable and is not pinned, while a linked folder of secrets is hidden and named', async (t) => {
  const shop = new Shop(t);
  shop.write('.gitignore', 'src/build.json\nsecrets\n');
  shop.write('src/build.json', '{ "stamp": "made-up-stamp" }');
  shop.write('../vault/mail.json', '{}');
  symlinkSync(join(shop.top, 'vault'), join(shop.root, 'secrets'));
  const read = "import { readFileSync } from 'node:fs';\n";
  shop.write('src/about.js', `${read}const { stamp } = JSON.parse(readFileSync('src/build.json'));\nexport function about(n) {\n  return n > 3 ? stamp + n : 'none' + n;\n}\n`);
  shop.writeTests('src/mail.test.js', `${read}import { isEmpty } from './basket.js';\ntest('reads the vault', () => assert.ok(readFileSync('secrets/mail.json') && isEmpty(0)));`);

  const { files, leftOut } = await shop.json(['generate', 'src/about.js', '--record', '--dry-run']);
  assert.match(files[0].diff, /none3/);
  assert.doesNotMatch(files[0].diff, /made-up-stamp/);
  assert.ok(leftOut.some(({ reason }) => reason.includes('git ignores')));
  const [build] = (await shop.json(['validate', 'src/basket.js'])).builds;
  assert.match(build.stages[3].detail, /reads the vault\nThe sandbox hides untracked files that may hold secrets: secrets$/);
});

test('tests are not written for code that was edited during the run, while other files may be edited', async (t) => {
  const shop = new Shop(t);
  const price = "import { RATE } from './rate.js';\nexport function price(count) {\n  return count > 3 ? count * RATE : count + RATE;\n}\n";
  shop.write('src/price.js', price);
  // The user's own suite runs outside the sandbox, so it can stand for an editor that saves a file.
  const editDuringRun = (path) => shop.writeTests('src/edit.test.js', `import { appendFileSync } from 'node:fs';\ntest('saves', () => appendFileSync('${path}', '// edited\\n'));`);

  editDuringRun(shop.write('src/rate.js', 'export const RATE = 7;\n'));
  const refused = await shop.run(['generate', 'src/price.js', '--record', '--verify']);
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /rate\.js changed while the new tests were being run/);
  assert.ok(!existsSync(join(shop.root, 'src/price.test.js')));

  editDuringRun(join(shop.root, 'src/basket.js'));
  assert.equal((await shop.run(['generate', 'src/price.js', '--record', '--verify'])).status, 0);
  assert.ok(existsSync(join(shop.root, 'src/price.test.js')));
});

test('the scratch copy is private, and a repository in the home folder is not the workspace', async (t) => {
  const shop = new Shop(t);
  shop.root = join(shop.env.HOME, 'till');
  mustRun(['git', 'init', '--quiet'], shop.env.HOME);
  shop.write('../.profile', '');
  shop.write('package.json', '{ "type": "module", "scripts": { "test": "node --test" } }\n');
  shop.write('till.js', 'export function open() {\n  return 1;\n}\n');
  const go = join(shop.top, 'go');
  shop.writeTests('till.test.js', `import { existsSync } from 'node:fs';\nimport { setTimeout } from 'node:timers/promises';\ntest('waits', async () => { while (!existsSync('${go}')) await setTimeout(20); });`);

  const running = shop.run(['validate', '--tier', 'light']);
  try {
    const holder = await eventually(() => {
      const holder = join(shop.env.TMPDIR, shop.scratchCopies()[0]);
      assert.ok(existsSync(join(holder, 'till', 'till.js')));
      return holder;
    });
    assert.equal(statSync(holder).mode & 0o777, 0o700);
  } finally {
    writeFileSync(go, '');
    await running;
  }

  shop.root = shop.env.HOME;
  assert.match((await shop.run(['validate'])).stderr, /holds your home folder/);
});

test('a kill rate names its sample, and a small sample gets none', async (t) => {
  const shop = new Shop(t);
  const functions = Array.from({ length: 8 }, (_, n) => `export function step${n}(x) {\n  return x > ${n} ? 5 : 9;\n}\n`);
  shop.write('src/steps.js', functions.join(''));
  const mutation = async (faults) => (await shop.json(['validate', 'src/steps.js', '--faults', faults])).builds[0];

  const small = await mutation('3');
  assert.deepEqual([small.mutation.killRate, small.stages[3].status], [null, 'skipped']);
  const large = await mutation('12');
  assert.equal(large.mutation.killRate, 0);
  assert.match(large.stages[3].detail, new RegExp(`a sample of 12 of ${12 + large.mutation.untried} mutants`));
});
