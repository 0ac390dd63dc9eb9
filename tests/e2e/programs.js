// The editors and linters that the tests use. They come from conda-forge, and are kept in .tools/.

import assert from 'node:assert/strict';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';

import { chromium } from 'playwright-core';

import { REPOSITORY, mustRun } from './tools.js';

/** Their code lenses and diagnostics take different ways. */
export const NEOVIM_VERSIONS = ['0.11.7', '0.12.2'];

/** Installs a package unless it is there, and returns its folder. */
export function condaPackage(name, version) {
  const prefix = join(REPOSITORY, '.tools', `${name}-${version}`);
  const receipt = join(prefix, '.complete');
  if (!existsSync(receipt)) {
    rmSync(prefix, { recursive: true, force: true });
    const channel = ['--override-channels', '--channel', 'conda-forge'];
    mustRun(['micromamba', 'create', '--yes', '--prefix', prefix, ...channel, `${name}=${version}`], REPOSITORY);
    writeFileSync(receipt, '');
  }
  return prefix;
}

export function condaProgram(name, version) {
  return join(condaPackage(name, version), 'bin', name);
}

export function launchChromium() {
  const args = ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'];
  return chromium.launch({ executablePath: findChromium(), args });
}

export function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const onPath = process.env.PATH.split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const found = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(found, 'Chromium is not on PATH. Install it (`apt-get install chromium`), or name it in CHROMIUM.');
  return found;
}
