// `lacuna mcp`, driven by the protocol's official client.

import assert from 'node:assert/strict';
import { readFileSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';

import { Workspace } from './samples.js';
import { PATIENCE_MS, buildLacuna, eventually, mustRun, temporaryFolder } from './tools.js';

const lacuna = buildLacuna();
const SPEC = '## SHIP-REQ-1: Letters\n\n- Given a letter of 20 g\n- When it is quoted\n- Then it costs 510 cents\n';

async function connect(t, workspace, flags = [], env = {}) {
  const client = new Client({ name: 'tests', version: '1' });
  const server = { command: lacuna, args: ['mcp', workspace.root, ...flags], env: { ...process.env, ...env } };
  await client.connect(new StdioClientTransport(server));
  t.after(() => client.close());
  const ask = (name, args, options) =>
    client.callTool({ name, arguments: args }, undefined, { timeout: 5 * PATIENCE_MS, ...options });
  return {
    client,
    tools: async () => (await client.listTools()).tools.map((tool) => tool.name),
    async call(name, args = {}, options = {}) {
      const { isError, content, structuredContent } = await ask(name, args, options);
      assert.ok(!isError, content[0].text);
      assert.deepEqual(JSON.parse(content[0].text), structuredContent);
      return structuredContent;
    },
    async refuses(name, args, reason) {
      const { isError, content } = await ask(name, args);
      assert.ok(isError, `${name} took ${JSON.stringify(args)}`);
      assert.match(content[0].text, reason);
    },
  };
}

function repository(t, language, files = {}) {
  const workspace = new Workspace(t, language);
  for (const [file, text] of Object.entries({ 'docs/spec.md': SPEC, ...files })) workspace.write(file, text);
  workspace.commit();
  return workspace;
}

const changes = (workspace) => mustRun(['git', 'status', '--porcelain'], workspace.root);

test('without flags every tool that only reads answers, and nothing is written or run', async (t) => {
  const workspace = repository(t, 'go');
  const { client, tools, call, refuses } = await connect(t, workspace);
  assert.deepEqual(await tools(), ['check', 'outline', 'documents', 'generate', 'audit', 'affected']);
  const asTyped = (...words) => JSON.parse(mustRun([lacuna, ...words, '--format', 'json'], workspace.root));

  assert.deepEqual(await call('check'), asTyped('check', '--fail-on', 'error'));
  assert.deepEqual((await call('check', { base: 'HEAD' })).findings, []);
  assert.deepEqual(await call('generate', { targets: ['CratesFor'] }), asTyped('generate', 'CratesFor', '--dry-run'));
  assert.deepEqual(await call('documents'), { documents: ['docs/spec.md'] });
  const audit = await call('audit', { top: 1 });
  assert.deepEqual([audit.score, audit.classes.length, audit.omitted.classes], [asTyped('audit').score, 1, 1]);
  const [{ outline }] = (await call('outline', { paths: ['rates.go'] })).files;
  assert.ok(outline.functions.some((it) => it.signature === 'CratesFor(grams: int): (int, error)'));
  assert.deepEqual(outline.limits, [
    { symbol: 'CratesFor', input: 'grams', isLength: false, values: ['0', '1'], isDeclared: false },
  ]);

  await refuses('generate', { targets: ['rates.go'], write: true }, /--allow-write/);
  await refuses('generate', { spec: 'docs/spec.md', write: true }, /--allow-write/);
  await refuses('audit', { save: true }, /--allow-write/);
  await refuses('validate', {}, /--allow-run/);
  await refuses('affected', { base: 'HEAD', run: true }, /--allow-run/);
  await refuses('check', { path: 'rates.go' }, /unknown field `path`/);
  await refuses('check', { paths: ['nowhere.go'] }, /no such file/);
  await refuses('generate', { targets: ['rates.go'], kinds: ['bondary'] }, /Did you mean `boundary`/);
  await assert.rejects(client.callTool({ name: 'shell' }), /no tool `shell`/);
  assert.equal(changes(workspace), '');

  workspace.write('rates.go', workspace.read('rates.go').replace('kilos*', '2*kilos*'));
  assert.equal((await call('affected', { base: 'HEAD' })).tests[0].reason, 'calls `QuoteFor`');
});

test('with the flags it writes and runs', async (t) => {
  const workspace = repository(t, 'go');
  const { call } = await connect(t, workspace, ['--allow-write', '--allow-run']);
  await call('generate', { targets: ['rates.go'], kinds: ['enum'], write: true });
  await call('audit', { save: true });
  assert.equal(changes(workspace), ' M rates_test.go\n?? .lacuna/\n');

  const [{ outcome }] = (await call('affected', { base: 'HEAD', run: true })).commands;
  assert.ok(outcome.passed > 0 && outcome.failed.length === 0, JSON.stringify(outcome));
  const steps = [];
  const { builds } = await call('validate', { tier: 'light' }, { onprogress: ({ message }) => steps.push(message) });
  assert.equal(builds[0].stages.find((stage) => stage.name === 'run').status, 'passed');
  assert.ok(steps.length > 1, steps);
});

test('a run ends with its process and its copy when the call is cancelled, or the client hangs up', async (t) => {
  const [notes, scratch] = [temporaryFolder(t), temporaryFolder(t)];
  const note = join(notes, 'pid');
  const command = JSON.stringify(['sh', '-c', `echo $$ > ${note}; exec sleep 600`]);
  const workspace = repository(t, 'go', { 'lacuna.toml': `[commands]\ntest = ${command}\n` });
  workspace.write('data.json', '{}');
  const { client, call } = await connect(t, workspace, ['--allow-run'], { TMPDIR: scratch });
  for (const stop of [(controller) => controller.abort(), () => client.close()]) {
    writeFileSync(note, '');
    const controller = new AbortController();
    const ended = assert.rejects(call('affected', { base: 'HEAD', run: true }, { signal: controller.signal }));
    const pid = await eventually(() => Number(readFileSync(note, 'utf8').match(/\d+\n/)[0]));
    assert.notDeepEqual(readdirSync(scratch), []);
    await stop(controller);
    await ended;
    await eventually(() => assert.throws(() => process.kill(pid, 0), { code: 'ESRCH' }));
    await eventually(() => assert.deepEqual(readdirSync(scratch), []));
  }
});

test('what lies outside the workspace is refused and not read, also through links', async (t) => {
  const [workspace, outside] = [repository(t, 'go'), temporaryFolder(t)];
  writeFileSync(join(outside, 'far.go'), 'package shipping\n\nfunc Faraway(n int) int { return n + 1 }\n');
  writeFileSync(join(outside, 'far.md'), SPEC.replace('SHIP', 'FARAWAY'));
  for (const name of ['far.go', 'far.md', 'missing']) symlinkSync(join(outside, name), workspace.path(name));
  symlinkSync(outside, workspace.path('door'));
  symlinkSync(join(outside, 'far.go'), workspace.path('delivery_test.go'));
  const { call, refuses } = await connect(t, workspace, ['--allow-write', '--allow-run']);

  const far = [join(outside, 'far.go'), '..', '../absent', 'absent/../../x', 'door', 'door/far.go', 'door/absent'];
  for (const path of [...far, 'far.go', 'far.md', 'missing']) {
    for (const [tool, args] of [
      ['check', { paths: [path] }],
      ['outline', { paths: [path] }],
      ['documents', { path }],
      ['audit', { path }],
      ['generate', { targets: [path] }],
      ['generate', { targets: [`${path}::Faraway`] }],
      ['generate', { spec: path }],
      ['validate', { targets: [path] }],
    ]) {
      await refuses(tool, args, /outside the workspace/);
    }
  }
  await refuses('generate', { targets: ['Faraway'] }, /no function or type of that name/);
  await refuses('generate', { targets: ['delivery.go'], write: true }, /outside the workspace/);
  const all = [await call('check'), await call('outline', { paths: ['.'] }), await call('audit'), await call('documents')];
  assert.doesNotMatch(JSON.stringify(all), /faraway|far\./i);
  assert.deepEqual(readdirSync(outside), ['far.go', 'far.md']);
});

/** All that a test writer must not learn has `secret` or 4242 in it. */
const DISCOUNT = `import { z } from 'zod';

export const Coupon = z.object({ code: z.string().max(12) });
export const RATE = 4242;
const secretTable = [1, 2];
const secretSchema = z.number().max(4242);

// secret: const old = (cents) => cents / 2
/** What is taken off. */
export function discount(cents: number, tier: 'gold' | 'plain' = 'plain', rate = secretRate()): number {
  // A secret comment.
  if (cents > 4242) throw new RangeError('secret message');
  return cents * rate * secretTable.length;
}

interface Options { round: boolean }
interface SecretState { total: number }
export function isRounded(options: Options) { return options.round; }

export const double = (cents: number) => cents * 2 + 1;

function secretRate() {
  return RATE / 4242;
}

export class Till {
  private secretCount = 0;
  label: string = 'secret label';
  private secretOpen() {
    return this.secretCount + 1;
  }
}
`;
const OTHER_LANGUAGES = {
  'till.go': 'package till\n\nconst Most = 4242\n\nfunc Open() int { return secret() }\n\nfunc secret() int { return 4242 }\n' +
    '\nfunc Close() {\n\ttype Rule struct {\n\t\tScore int `validate:"min=4242"`\n\t}\n}\n',
  'Till.java': 'enum Till { A(4242) { int secret() { return 1; } }; @Query("secret") Till(int n) {} }\n',
  'Till.kt': 'class Drawer(val n: Int = 4242) : Base(secret()) { val all get() = 4242; fun open() = secret() }\n',
};
const DISCOUNT_TEST = `import { expect, it } from 'vitest';
import { discount, double } from './discount';

it('takes something off', () => {
  discount(5);
});

it('doubles and adds one', () => {
  const cents = 7;
  expect(double(cents)).toBe(cents * 2 + 1);
});
`;

test('a test writer gets declarations, requirements and the slop in tests, and no implementation', async (t) => {
  const workspace = repository(t, 'typescript', { 'src/discount.ts': DISCOUNT, 'src/discount.test.ts': DISCOUNT_TEST, ...OTHER_LANGUAGES });
  for (const name of ['alias.test.ts', 'alias.md']) symlinkSync('discount.ts', workspace.path(`src/${name}`));
  const developer = await connect(t, workspace);
  const { tools, call, refuses } = await connect(t, workspace, ['--role', 'test-writer', '--allow-write', '--allow-run']);
  assert.deepEqual(await tools(), ['check', 'outline', 'documents', 'generate']);

  const codes = async (ask) => (await ask('check', { paths: ['src/discount.test.ts'] })).findings.map((it) => it.code);
  assert.deepEqual(await codes(developer.call), ['happy-path-only', 'no-assertion', 'implementation-mirroring']);
  assert.deepEqual(await codes(call), ['no-assertion']);

  const { files } = await call('outline', { paths: ['.'] });
  const outline = (path) => files.find((file) => file.path === path).outline;
  assert.deepEqual(outline('src/discount.ts'), {
    types: [
      { declaration: 'interface Options', fields: ['round: boolean'] },
      { declaration: 'class Till', fields: ['label: string'] },
    ],
    fields: ['Coupon', 'RATE'],
    functions: [
      { signature: 'discount(cents: number, tier?: "gold" | "plain", rate?): number', doc: 'What is taken off.' },
      { signature: 'isRounded(options: Options)' },
      { signature: 'double(cents: number)' },
    ],
    limits: [{ symbol: 'Coupon', input: 'code', isLength: true, values: ['12', '13'], isDeclared: true }],
  });
  assert.deepEqual(outline('till.go'), { fields: ['Most'], functions: [{ signature: 'Open(): int' }, { signature: 'Close()' }] });
  assert.deepEqual(outline('Till.java').types[0].values, ['A']);
  assert.deepEqual(outline('Till.kt').types[0].fields, ['n: Int']);
  assert.deepEqual(outline('src/rates.ts').types[0].values, ['Domestic', 'Europe', 'World']);
  assert.deepEqual(outline('src/delivery.ts').types[0].subtypes, ['home', 'locker', 'store']);

  const drafted = await call('generate', { spec: 'docs/spec.md', targets: ['src/discount.ts'], write: true });
  assert.match(workspace.read(drafted.files[0].path), /SHIP-REQ-1/);
  assert.doesNotMatch(JSON.stringify([files, drafted, await call('check'), await call('documents')]), /secret|4242|alias/i);

  const reason = /role test-writer may not/;
  await refuses('check', { paths: ['src/discount.ts'] }, reason);
  await refuses('generate', { targets: ['src/discount.ts'] }, reason);
  await refuses('generate', { spec: 'docs/spec.md', targets: ['secretRate'] }, reason);
  await refuses('validate', {}, reason);
  await refuses('audit', {}, reason);
  await refuses('affected', { base: 'HEAD' }, reason);
  await refuses('outline', { paths: ['src/alias.test.ts'] }, /not a source file/);
  for (const path of ['src/discount.ts', 'src/alias.md']) {
    await refuses('documents', { path }, /not one of the workspace's Markdown documents/);
    await refuses('generate', { spec: path }, /not one of the workspace's Markdown documents/);
  }
});

test('a spec writer gets documents alone', async (t) => {
  const workspace = repository(t, 'go');
  const { tools, call, refuses } = await connect(t, workspace, ['--role', 'spec-writer', '--allow-write', '--allow-run']);
  assert.deepEqual(await tools(), ['documents']);
  const { text, requirements } = await call('documents', { path: 'docs/spec.md' });
  assert.deepEqual([text, requirements], [SPEC, [{ id: 'SHIP-REQ-1', title: 'Letters', line: 1 }]]);
  await refuses('documents', { path: 'rates.go' }, /not one of the workspace's Markdown documents/);
  for (const tool of ['check', 'outline', 'generate', 'validate', 'audit', 'affected']) {
    await refuses(tool, {}, /role spec-writer may not/);
  }
});
