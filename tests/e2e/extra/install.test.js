// Each way to `cargo install` gives a binary that works by itself. These are debug builds that share a target folder.

import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { after, beforeEach, test } from 'node:test';
import { pathToFileURL } from 'node:url';

import { SAMPLES, Workspace } from '../samples.js';
import { REPOSITORY, mustRun, temporaryFolder } from '../tools.js';

const metadata = JSON.parse(mustRun(['cargo', 'metadata', '--no-deps', '--format-version=1'], REPOSITORY));
const crates = metadata.packages.map(({ name, version }) => ({ name, folder: `${name}-${version}` }));

/** Each prepares its source in a folder, and gives cargo's arguments. The first two take the last commit. */
const SOURCES = {
  'a path': (folder) => {
    mustRun(['git', 'clone', '--quiet', REPOSITORY, folder]);
    return ['--locked', '--path', folder];
  },
  'a git URL': () => ['--locked', '--git', pathToFileURL(REPOSITORY).href, 'lacuna'],
  'the packaged crates': (sources) => {
    mustRun(['cargo', 'package', '--workspace', '--locked', '--allow-dirty', '--no-verify'], REPOSITORY);
    for (const { folder } of crates) {
      mustRun(['tar', '-xzf', join(metadata.target_directory, 'package', `${folder}.crate`)], sources);
    }
    // The crates are in no registry, so each is told where the others are. That changes the lock file's entries for them.
    const main = crates.find(({ name }) => name === 'lacuna');
    const patch = ({ name, folder }) => ['--config', `patch.crates-io.${name}.path=${JSON.stringify(join(sources, folder))}`];
    return ['--path', join(sources, main.folder), ...crates.filter((crate) => crate !== main).flatMap(patch)];
  },
};

// In a shared target folder, cargo can take a crate's build from one source for that from another.
const forgetBuild = () => mustRun(['cargo', 'clean', ...crates.flatMap(({ name }) => ['--package', name])], REPOSITORY);
beforeEach(forgetBuild);
after(forgetBuild);

for (const [source, prepare] of Object.entries(SOURCES)) {
  test(`installed from ${source}, it checks and generates in each language`, (t) => {
    const [sources, prefix] = [temporaryFolder(t), temporaryFolder(t)];
    const cheaply = ['--debug', '--target-dir', metadata.target_directory];
    mustRun(['cargo', 'install', ...prepare(sources), ...cheaply, '--root', prefix], REPOSITORY);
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
