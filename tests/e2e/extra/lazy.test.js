// The install page's lines for lazy.nvim. It is in no package registry, so LAZY_NVIM must name a checkout of it.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { Neovim, documentedLua } from '../editors/neovim.js';
import { awaitMark, awaitShown } from '../journeys.js';
import { NEOVIM_VERSIONS } from '../programs.js';
import { SAMPLES, Workspace } from '../samples.js';
import { REPOSITORY, buildLacuna } from '../tools.js';

assert.ok(process.env.LAZY_NVIM, 'Set LAZY_NVIM to a checkout of folke/lazy.nvim.');

const lacuna = buildLacuna();
const { rates, symbols } = SAMPLES.go;

const SPECS = {
  'a checkout': documentedLua('dir = '),
  // This one installs the last commit, not the work tree.
  'a git URL': documentedLua('url = ').replace('GIT_URL', pathToFileURL(REPOSITORY).href.replace(/\/$/, '')),
};

for (const version of NEOVIM_VERSIONS) {
  for (const [source, spec] of Object.entries(SPECS)) {
    test(`Neovim ${version}: lazy.nvim installs the plugin from ${source}`, async (t) => {
      const init = `vim.opt.runtimepath:prepend(${JSON.stringify(process.env.LAZY_NVIM)})
        require('lazy').setup({ spec = { ${spec} }, rocks = { enabled = false } })`;
      const editor = await Neovim.start(t, new Workspace(t, 'go'), { version, lacuna, init });
      await editor.open(rates.source);
      await awaitMark(editor, symbols.guarded);
      await editor.jump();
      await awaitShown(editor, rates.testFile);
      await editor.command('help lacuna');
      await awaitShown(editor, 'lacuna.txt');
    });
  }
}
