// The Neovim plugin, installed as docs/install.md says.

import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';

import { Neovim, documentedLua } from './editors/neovim.js';
import { everyday } from './everyday.js';
import { awaitMark, awaitMarks, awaitShown, closeGap, journeys, runsCode } from './journeys.js';
import { NEOVIM_VERSIONS } from './programs.js';
import { SAMPLES, Workspace } from './samples.js';
import { Project } from './toolchains.js';
import { REPOSITORY, buildLacuna, eventually, temporaryFolder } from './tools.js';

const lacuna = buildLacuna();

const countCoverageMarks = (editor) =>
  editor.lua(`return #vim.api.nvim_buf_get_extmarks(0, vim.api.nvim_create_namespace('lacuna.coverage'), 0, -1, {})`);

for (const version of NEOVIM_VERSIONS) {
  describe(`Neovim ${version}`, () => {
    const start = (t, workspace) => Neovim.start(t, workspace, { version, lacuna });
    journeys(start);
    everyday(start, {
      runWithCoverage: (editor) => editor.command('Lacuna coverage run'),
      awaitCoverage: (editor) => eventually(async () => assert.ok((await countCoverageMarks(editor)) > 5)),
      writeSnapshot: (editor) => editor.command('Lacuna record snapshot'),
      saveAll: (editor) => editor.command('wall'),
      awaitHover: async (editor, pattern) => {
        await editor.lua('vim.lsp.buf.hover()');
        const floating = `
          local windows = vim.tbl_filter(function(it) return vim.fn.win_gettype(it) == 'popup' end, vim.api.nvim_list_wins())
          return vim.iter(windows):map(function(it) return vim.fn.getbufline(vim.fn.winbufnr(it), 1, '$') end):flatten():join('\\n')`;
        return eventually(async () => {
          const text = await editor.lua(floating);
          assert.match(text, pattern);
          return text;
        });
      },
    });
    pluginTests(version);
  });
}

function pluginTests(version) {
  const { rates, symbols } = SAMPLES.go;
  const gaps = [symbols.guarded, symbols.switching];

  /** On the Go sample. `configure` gives more lines for init.lua. */
  async function start(t, configure = () => '', options = { lacuna }) {
    const workspace = new Workspace(t, 'go');
    const init = documentedLua('runtimepath') + configure(workspace);
    return { workspace, editor: await Neovim.start(t, workspace, { version, init, ...options }) };
  }

  async function health(editor) {
    await editor.command('checkhealth lacuna');
    return editor.lua(`return table.concat(vim.fn.getline(1, '$'), '\\n')`);
  }

  test('a report adds findings and signs, and tests are verified, strengthened and run', async (t) => {
    const workspace = new Workspace(t, 'go', 'evidence/projects');
    const editor = await Neovim.start(t, workspace, { version, lacuna });
    await runsCode(editor, workspace, {
      awaitResult: async (name, state, failure) => {
        await editor.awaitMessage(new RegExp(`${name} ${state}`));
        if (!failure) return;
        const [item] = await editor.lua('return vim.fn.getqflist()');
        assert.equal(item.lnum, failure.line);
        assert.ok(item.text.includes(failure.text), item.text);
      },
      toggleCoverage: () => editor.command('Lacuna coverage'),
      countCoverageMarks: () => countCoverageMarks(editor),
      runFirstTest: async () => {
        await editor.command('call cursor(1, 1) | call search("^func Test")');
        await editor.command('Lacuna run');
      },
    });
  });

  test(':Lacuna gaps needs no open file, and :Lacuna generate closes the gap that it leads to', async (t) => {
    const { editor, workspace } = await start(t);
    const listed = () => editor.lua('return vim.tbl_map(function(item) return item.text end, vim.fn.getqflist())');
    const awaitListed = (names) =>
      eventually(async () =>
        assert.deepEqual(
          (await listed()).map((text) => /`(\w+)`/.exec(text)[1]),
          names,
        ),
      );
    await editor.command('Lacuna gaps');
    await eventually(async () => assert.match((await listed()).at(-1), /^This /));
    await editor.command('Lacuna gaps untested-method');
    await awaitListed([...gaps, symbols.sealed]);

    await editor.command('cc 2');
    await awaitShown(editor, rates.source, workspace.find(rates.source, `${symbols.switching}(`).line);
    await awaitMarks(editor, gaps);
    await editor.command('Lacuna generate enum');
    await awaitShown(editor, rates.testFile);
    await editor.command('Lacuna gaps untested-method');
    await awaitListed([symbols.guarded, symbols.sealed]);
  });

  test(':Lacuna completes its words, and answers wrong ones', async (t) => {
    const { editor } = await start(t);
    const completions = (line) => editor.lua(`return vim.fn.getcompletion(..., 'cmdline')`, line);
    await editor.command('Lacuna jump');
    await editor.awaitMessage(/first put the cursor in a Java/);
    await editor.open(rates.source);
    await awaitMarks(editor, gaps);
    assert.deepEqual(await completions('Lacuna g'), ['gaps', 'generate']);
    assert.deepEqual(await completions('Lacuna generate enum bo'), ['boundary']);
    assert.deepEqual(await completions('Lacuna jump '), []);
    await editor.command('Lacuna gnerate');
    await editor.awaitMessage(/use one of affected, audit, cancel, coverage, gaps, generate/);
    await editor.command('Lacuna generate bounds');
    await editor.awaitMessage(/`bounds` is no kind of test/);
  });

  test('a lens counts the tests, follows a change on disk, and leads to the one that is picked', async (t) => {
    const { editor, workspace } = await start(t);
    await editor.open(rates.source);
    await eventually(async () => assert.match(await editor.screen(), /\b4 tests\n/));
    workspace.write('quote_test.go', SAMPLES.go.slop.text.replace('Testletters', 'TestLetters'));
    await eventually(async () => assert.match(await editor.screen(), /\b5 tests\n/));

    await editor.moveTo(workspace.find(rates.source, `${symbols.tested}(`));
    await editor.lua('vim.lsp.codelens.run()');
    await editor.pick(/TestQuotePricesLetters/);
    await awaitShown(editor, rates.testFile, workspace.find(rates.testFile, 'TestQuotePricesLetters').line);
  });

  test('a save fixes, a key jumps, and commands show the audit, the changed gaps and the affected tests', async (t) => {
    const { slop } = SAMPLES.go;
    const { editor, workspace } = await start(t, (workspace) => {
      workspace.commit();
      workspace.write(slop.file, slop.text);
      return "vim.g.lacuna_fix_on_save = true; vim.keymap.set('n', 'T', '<Plug>(lacuna-jump)')";
    });
    await editor.open(slop.file);
    await awaitMarks(editor, [slop.marked]);
    await editor.command('Lacuna gaps changed');
    const listed = 'return vim.tbl_map(function(item) return vim.fn.bufname(item.bufnr) end, vim.fn.getqflist())';
    await eventually(async () => assert.deepEqual(await editor.lua(listed), [slop.file]));
    await editor.command('cclose');
    await editor.save();
    assert.match(workspace.read(slop.file), slop.mended);

    await editor.moveTo(workspace.find(slop.file, 'QuoteFor'));
    await editor.keys('T');
    await awaitShown(editor, rates.source);
    for (const [command, output] of [
      ['audit', /Health: \d+ of 100/],
      ['affected', /5 tests passed, and 0 failed/],
    ]) {
      await editor.command(`Lacuna ${command}`);
      await eventually(async () => assert.match(await editor.screen(), output));
    }
  });

  test('a rule takes its level from the settings', async (t) => {
    const settings = `{ lacuna = { rules = { ['no-assertion'] = 'off', tautology = 'off' } } }`;
    const { editor } = await start(t, () => `vim.lsp.config('lacuna', { settings = ${settings} })`);
    await editor.open(rates.testFile);
    await awaitMarks(editor, ['TestQuotePricesLetters']);
  });

  test('a crash is told, and :Lacuna restart brings the server back', async (t) => {
    let server;
    const { editor } = await start(t, (workspace) => {
      server = workspace.wrapServer('.bin/lacuna', lacuna);
      return `vim.lsp.config('lacuna', { cmd = { ${JSON.stringify(server.path)}, 'server' } })`;
    });
    await editor.open(rates.source);
    await awaitMarks(editor, gaps);
    const first = server.pid();
    await editor.command('Lacuna restart');
    await eventually(() => assert.notEqual(server.pid(), first));
    await awaitMarks(editor, gaps);
    assert.deepEqual(await editor.lua('return notifications'), []);

    process.kill(server.pid(), 'SIGKILL');
    await editor.awaitMessage(/the server has stopped. `:Lacuna restart`/);
    await awaitMarks(editor, []);
    await editor.command('Lacuna restart');
    await awaitMarks(editor, gaps);
    await eventually(async () => assert.match(await health(editor), /OK lacuna \d.*files read: 3, tests found: 4/s));
  });

  test('a missing server is told once, and :checkhealth says what to do', async (t) => {
    const { editor } = await start(t, undefined, {});
    await editor.open(rates.source);
    await editor.open(rates.testFile);
    await editor.awaitMessage(/^Lacuna: `lacuna` is not found. Run `cargo install[^\n]*$/);
    await eventually(async () => assert.match(await health(editor), /ERROR `lacuna` is not found.*cargo install/s));
  });

  test('the help opens, and its tags are those of its text', async (t) => {
    const { editor } = await start(t);
    await editor.command('help :Lacuna-gaps');
    await awaitShown(editor, 'lacuna.txt');
    const [doc, copy] = [join(REPOSITORY, 'editors', 'nvim', 'doc'), temporaryFolder(t)];
    cpSync(join(doc, 'lacuna.txt'), join(copy, 'lacuna.txt'));
    await editor.lua('vim.cmd.helptags(...)', copy);
    const tags = (folder) => readFileSync(join(folder, 'tags'), 'utf8');
    assert.equal(tags(doc), tags(copy), 'run `:helptags editors/nvim/doc`');
  });

  test('the server works without the plugin', async (t) => {
    const init = documentedLua('root_markers');
    const editor = await Neovim.start(t, new Workspace(t, 'go'), { version, lacuna, init });
    await editor.open(rates.source);
    await awaitMark(editor, symbols.guarded);
  });
}

for (const [language, { rates, delivery, symbols }] of Object.entries(SAMPLES)) {
  test(`${language}: the tests that actions write pass, and catch faults`, async (t) => {
    const workspace = new Workspace(t, language);
    const project = new Project(workspace.root);
    const guardFault = { path: rates.source, from: 'grams < 1', to: 'grams <= 1' };
    project.assertMisses(guardFault);

    const editor = await Neovim.start(t, workspace, { version: NEOVIM_VERSIONS[0], lacuna });
    await closeGap(editor, workspace, rates, symbols.guarded, /boundary/);
    await closeGap(editor, workspace, rates, symbols.switching, /enum/);
    await closeGap(editor, workspace, delivery, symbols.sealed, /subtype/);

    project.assertPasses();
    project.assertCatches(guardFault);
    project.assertCatches({ path: rates.source, from: ' 5', to: ' 6' });
    project.assertCatches({ path: delivery.source, from: 'pickup code', to: 'signature' });
  });
}
