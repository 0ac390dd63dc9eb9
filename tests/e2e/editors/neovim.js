// Real Neovim, started with an init.lua of its own and driven over its RPC.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';

import { attach } from 'neovim';

import { condaProgram } from '../programs.js';
import { REPOSITORY, eventually, mustRun, temporaryFolder } from '../tools.js';

/** Takes the place of a plugin for menus and notifications, as the built-in ones would block the RPC. */
const USER_INTERFACE = `
  _G.notifications = {}
  vim.notify = function(message) table.insert(notifications, message) end
  vim.ui.select = function(items, options, choose)
    _G.menu = { titles = vim.tbl_map(options.format_item, items), pick = function(at) choose(items[at], at) end }
  end
  vim.o.lines, vim.o.columns = 100, 200`;

const SILENT = { level: 'error', debug() {}, info() {}, warn() {}, error() {} };

/** The first block of Lua in the install page that holds `text`. */
export function documentedLua(text) {
  const blocks = readFileSync(join(REPOSITORY, 'docs', 'install.md'), 'utf8').matchAll(/^```lua\n(.*?)^```/gms);
  return [...blocks].find(([, lua]) => lua.includes(text))[1];
}

export class Neovim {
  /** The home folder has the checkout at `~/lacuna`, as the install page assumes. `lacuna` is put on PATH. */
  static async start(test, workspace, { version, lacuna, init = documentedLua('runtimepath') }) {
    let stop;
    test.after(() => stop?.());
    const home = temporaryFolder(test);
    symlinkSync(REPOSITORY, join(home, 'lacuna'));
    mkdirSync(join(home, '.config', 'nvim'), { recursive: true });
    writeFileSync(join(home, '.config', 'nvim', 'init.lua'), `${USER_INTERFACE}\n${init}`);
    // The commands that run code need Go, and its cache is not in this home folder.
    const [goRoot, GOCACHE] = mustRun(['go', 'env', 'GOROOT', 'GOCACHE']).split('\n');
    const PATH = [...(lacuna ? [dirname(lacuna)] : []), join(goRoot, 'bin'), '/usr/bin', '/bin'].join(delimiter);
    const options = { cwd: workspace.root, env: { HOME: home, PATH, GOCACHE }, stdio: ['pipe', 'pipe', 'ignore'] };
    const child = spawn(condaProgram('nvim', version), ['--embed', '--headless', '-n', '-i', 'NONE'], options);
    const exited = once(child, 'exit');
    stop = () => child.kill() && exited;

    const editor = new Neovim(attach({ proc: child, options: { logger: SILENT } }));
    await eventually(async () => assert.equal(await editor.lua('return vim.v.vim_did_enter'), 1));
    return editor;
  }

  constructor(rpc) {
    this.rpc = rpc;
  }

  lua(code, ...args) {
    return this.rpc.lua(code, args);
  }

  command(line) {
    return this.rpc.command(line);
  }

  keys(keys) {
    return this.lua(`vim.api.nvim_feedkeys(vim.keycode(...), 'mtx', false)`, keys);
  }

  open(file) {
    return this.lua('vim.cmd.edit(vim.fn.fnameescape(...))', file);
  }

  save() {
    return this.command('write');
  }

  jump() {
    return this.command('Lacuna jump');
  }

  moveTo({ line, column }) {
    return this.lua('vim.fn.cursor(...)', line, column);
  }

  type(text) {
    return this.keys(`i${text}<Esc>`);
  }

  /** Not by keys, after which Neovim would continue a comment. */
  typeLineAbove(line, text) {
    return this.lua('vim.fn.append(...)', line - 1, text);
  }

  async act(title) {
    await this.lua('menu = nil');
    await this.keys('gra');
    await this.pick(title);
  }

  async pick(title) {
    const titles = await eventually(() => this.lua('return menu.titles'));
    const index = titles.findIndex((offered) => title.test(offered));
    assert.ok(index >= 0, `${title} is not among: ${titles.join('; ')}`);
    await this.lua('local shown = menu; menu = nil; shown.pick(...)', index + 1);
  }

  /** An error in a callback fails nothing by itself, so this looks for one too. */
  async marks() {
    assert.doesNotMatch(await this.lua(`return vim.fn.execute('messages')`), /stack traceback|deprecated/);
    return this.lua(`
      local found = vim.diagnostic.get(0, { severity = { min = vim.diagnostic.severity.INFO } })
      table.sort(found, function(a, b) return a.lnum < b.lnum end)
      return vim.tbl_map(function(at)
        return table.concat(vim.api.nvim_buf_get_text(0, at.lnum, at.col, at.end_lnum, at.end_col, {}), '\\n')
      end, found)`);
  }

  place() {
    return this.lua(`return { name = vim.fn.expand('%:t'), line = vim.fn.line('.') }`);
  }

  screen() {
    return this.lua(`
      vim.cmd.redraw()
      local cells = {}
      for row = 1, vim.o.lines do
        for column = 1, vim.o.columns do table.insert(cells, vim.fn.screenstring(row, column)) end
        table.insert(cells, '\\n')
      end
      return (table.concat(cells):gsub(' +\\n', '\\n'))`);
  }

  awaitMessage(pattern) {
    // The server's own messages are echoed.
    const messages = () => this.lua(`return table.concat(notifications, '\\n') .. vim.fn.execute('messages')`);
    return eventually(async () => assert.match(await messages(), pattern));
  }
}
