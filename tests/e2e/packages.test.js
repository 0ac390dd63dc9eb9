// The npm packages and the wheel install from their files, and work where there is no Rust.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';

import { SAMPLES, Workspace } from './samples.js';
import { REPOSITORY, buildLacuna, mustRun, temporaryFolder } from './tools.js';

const lacuna = buildLacuna();
const folders = process.env.PATH.split(delimiter);
const WITHOUT_RUST = { PATH: folders.filter((folder) => !existsSync(join(folder, 'cargo'))).join(delimiter) };

/** Each installs the packed files in an empty folder, and returns the command. */
const INSTALLERS = {
  npm: (folder, files) => {
    writeFileSync(join(folder, 'package.json'), '{}');
    const packages = files.filter((file) => file.endsWith('.tgz'));
    mustRun(['npm', 'install', '--offline', '--no-audit', '--no-fund', ...packages], folder, WITHOUT_RUST);
    return join(folder, 'node_modules', '.bin', 'lacuna');
  },
  pip: (folder, files) => {
    mustRun(['python3', '-m', 'venv', folder], folder, WITHOUT_RUST);
    const wheel = files.find((file) => file.endsWith('.whl'));
    mustRun([join(folder, 'bin', 'pip'), 'install', '--no-index', wheel], folder, WITHOUT_RUST);
    return join(folder, 'bin', 'lacuna');
  },
};

function message(body) {
  const text = JSON.stringify({ jsonrpc: '2.0', ...body });
  return `Content-Length: ${text.length}\r\n\r\n${text}`;
}

test('the packages check, generate and serve', async (t) => {
  const packed = temporaryFolder(t);
  const pack = ['python3', 'packaging/pack.py', lacuna, `${process.platform}-${process.arch}`, packed];
  mustRun(pack, REPOSITORY, WITHOUT_RUST);
  const files = readdirSync(packed).map((name) => join(packed, name));
  for (const [name, install] of Object.entries(INSTALLERS)) {
    await t.test(name, (t) => {
      const command = install(temporaryFolder(t), files);
      const { rates, symbols } = SAMPLES.go;
      const workspace = new Workspace(t, 'go');
      assert.match(mustRun([command, 'check', '--fail-on', 'error'], workspace.root, WITHOUT_RUST), /untested-method/);
      mustRun([command, 'generate', rates.source], workspace.root, WITHOUT_RUST);
      assert.ok(workspace.read(rates.testFile).includes(`${symbols.guarded}(`));

      const input = message({ id: 1, method: 'initialize', params: { capabilities: {} } });
      const env = { ...process.env, ...WITHOUT_RUST };
      assert.match(spawnSync(command, ['server'], { input, env, encoding: 'utf8' }).stdout, /lacunaKinds/);
    });
  }
});
