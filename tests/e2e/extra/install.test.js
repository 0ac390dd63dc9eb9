// Each way to `cargo install` gives a binary that works by itself. These are debug builds that share a target folder.

import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, beforeEach, test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { SAMPLES, Workspace } from '../samples.js';
import { REPOSITORY, mustRun, temporaryFolder } from '../tools.js';

const metadata = JSON.parse(mustRun(['cargo', 'metadata', '--no-deps', '--format-version=1'], REPOSITORY));
const crate = `lacuna-${metadata.packages[0].version}`;

/** Each prepares its source in a folder, and gives cargo's arguments. The first two take the last commit. */
const SOURCES = {
  'a path': (folder) => {
    mustRun(['git', 'clone', '--quiet', REPOSITORY, folder]);
    return ['--path', folder];
  },
  'a git URL': () => ['--git', pathToFileURL(REPOSITORY).href, 'lacuna'],
  'the packaged crate': (folder) => {
    mustRun(['cargo', 'package', '--locked', '--allow-dirty', '--no-verify'], REPOSITORY);
    mustRun(['tar', '-xzf', join(metadata.target_directory, 'package', `${crate}.crate`)], folder);
    return ['--path', join(folder, crate)];
  },
};

// In a shared target folder, cargo can take the crate's build from one source for that from another.
const forgetBuild = () => mustRun(['cargo', 'clean', '--package', 'lacuna'], REPOSITORY);
beforeEach(forgetBuild);
after(forgetBuild);

for (const [source, prepare] of Object.entries(SOURCES)) {
  test(`installed from ${source}, it checks and generates in each language`, (t) => {
    const [sources, prefix] = [temporaryFolder(t), temporaryFolder(t)];
    const cheaply = ['--debug', '--target-dir', metadata.target_directory];
    mustRun(['cargo', 'install', '--locked', ...prepare(sources), ...cheaply, '--root', prefix], REPOSITORY);
    rmSync(sources, { recursive: true });

    const lacuna = join(prefix, 'bin', 'lacuna');
    for (const [language, { rates, symbols }] of Object.entries(SAMPLES)) {
      const workspace = new Workspace(t, language);
      assert.match(mustRun([lacuna, 'check', '--fail-on', 'error'], workspace.root), /untested-method/);
      // Finding the place for a test takes the language's query.
      mustRun([lacuna, 'generate', rates.source], workspace.root);
      assert.ok(workspace.read(rates.testFile).includes(`${symbols.guarded}(`));
    }
  });
}
