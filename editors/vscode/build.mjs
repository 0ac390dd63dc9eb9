// Packs the extension and a server into a .vsix.
//
//   --server FILE   the binary to put inside; without it, a release build is made
//   --no-server     put none inside, so that the extension looks on PATH
//   --target NAME   the platform that the server is for, such as linux-x64; by default this machine's
//   --out FILE      by default lacuna.vsix

import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';

import { createVSIX } from '@vscode/vsce';
import { build } from 'esbuild';

const EXTENSION = import.meta.dirname;
const REPOSITORY = join(EXTENSION, '..', '..');

function cargo(...args) {
  const stdio = ['ignore', 'pipe', 'inherit'];
  const output = execFileSync('cargo', args, { cwd: REPOSITORY, stdio, encoding: 'utf8', maxBuffer: Infinity });
  return output
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
}

function releaseBuild() {
  const artifacts = cargo('build', '--release', '--locked', '--message-format=json-render-diagnostics');
  return artifacts.find(({ executable, target }) => executable && target.name === 'lacuna').executable;
}

/** The version is the crate's, and the rules are those of lacuna.toml's schema, so that neither can fall behind. */
function manifest() {
  const read = (...path) => JSON.parse(readFileSync(join(EXTENSION, ...path), 'utf8'));
  const completed = {
    ...read('package.json'),
    version: /^version = "(.+)"/m.exec(readFileSync(join(REPOSITORY, 'Cargo.toml'), 'utf8'))[1],
    files: ['**'],
  };
  completed.contributes.configuration.properties['lacuna.rules'].properties = read(
    '..',
    'lacuna.schema.json',
  ).properties.rules.properties;
  return completed;
}

const { values: options } = parseArgs({
  options: {
    server: { type: 'string' },
    'no-server': { type: 'boolean' },
    target: { type: 'string', default: `${process.platform}-${process.arch}` },
    out: { type: 'string', default: 'lacuna.vsix' },
  },
});

const staging = mkdtempSync(join(tmpdir(), 'lacuna-vsix-'));
try {
  await build({
    entryPoints: [join(EXTENSION, 'src', 'extension.ts')],
    outfile: join(staging, 'extension.js'),
    bundle: true,
    platform: 'node',
    target: 'node20',
    external: ['vscode'],
    minify: true,
  });
  writeFileSync(join(staging, 'package.json'), JSON.stringify(manifest(), null, 2));
  for (const file of ['README.md', 'icon.png', 'view.svg', 'media']) {
    cpSync(join(EXTENSION, file), join(staging, file), { recursive: true });
  }
  cpSync(join(REPOSITORY, 'LICENSE'), join(staging, 'LICENSE'));
  if (!options['no-server']) {
    const server = join(staging, 'server', options.target.startsWith('win32') ? 'lacuna.exe' : 'lacuna');
    cpSync(options.server ?? releaseBuild(), server, { dereference: true });
    chmodSync(server, 0o755);
  }
  await createVSIX({
    cwd: staging,
    packagePath: resolve(options.out),
    target: options['no-server'] ? undefined : options.target,
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  rmSync(staging, { recursive: true, force: true });
}
