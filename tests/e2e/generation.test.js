// Puts the cases that have `kills:` through real toolchains: a few of each language, or those whose names hold
// LACUNA_CASES, which may be `all`. The format is in tests/cases/README.md.

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';

import { findChromium } from './programs.js';
import { Project, TOOLCHAINS } from './toolchains.js';
import { REPOSITORY, buildLacuna, mustRun, temporaryFolder, temporaryWorkspace } from './tools.js';

const CASES = join(REPOSITORY, 'tests', 'cases');
/** These cases need a run to generate anything, so `cargo test` cannot take them. */
const RECORDED_CASES = join(REPOSITORY, 'tests', 'e2e', 'cases');
const KINDS_WITH_DRAFTS = 'boundary,enum,subtype,null,error,basic,interaction,request,integration';
/** Go's second fills two files of one package. Kotlin has two, since its sample in the editor tests is not compiled, as those of the other languages are. */
const EVERYDAY_CASES = [
  'go/commented-imports',
  'go/service-and-handlers',
  'java/architecture',
  'java/assertj-house-style',
  'kotlin/require-and-when',
  'kotlin/top-level-and-companion-no-tests',
  'python/service-with-mocks',
  'python/rows-and-properties',
  'typescript/collaborators-and-state',
  'typescript/pact',
]
  .map((name) => join('generate', `${name}.txtar`))
  .concat(join('go', 'golden-file.txtar'));

function readCase(folder, name) {
  const [header, ...parts] = readFileSync(join(folder, name), 'utf8').split(/^-- (.+) --\r?\n/m);
  const files = new Map();
  for (let index = 0; index < parts.length; index += 2) {
    files.set(parts[index], parts[index + 1].replace(/[ \t]*(\/\/|#)@ *[a-z][a-z, -]*$/gm, ''));
  }
  const faults = [...header.matchAll(/^kills: (.+?) \| (.+?) \| (.*)$/gm)];
  return {
    name,
    files,
    options: /^options: (.+)$/m.exec(header)?.[1].split(' ') ?? [],
    faults: faults.map(([, path, from, to]) => ({ path, from, to })),
    language: basename(dirname(name)),
  };
}

/** Pact for Go links to a native library, which Pact's makers also publish on npm. */
function providePactLibrary(t) {
  const folder = temporaryFolder(t);
  const platform = `${process.platform}-${process.arch}`;
  const name = `@pact-foundation/pact-core-${platform}${process.platform === 'linux' ? '-glibc' : ''}`;
  mustRun(['npm', 'install', '--prefix', folder, '--no-audit', '--no-fund', `${name}@16.1.1`], folder);
  const libraries = join(folder, 'node_modules', name, 'prebuilds', platform);
  process.env.CGO_LDFLAGS = `-L${libraries} -Wl,-rpath,${libraries}`;
  process.env.PACT_GO_LIB_DOWNLOAD_PATH = libraries;
  t.after(() => delete process.env.CGO_LDFLAGS);
}

const isWanted = ({ name }) => process.env.LACUNA_CASES === 'all' || name.includes(process.env.LACUNA_CASES);
const lacuna = buildLacuna();
// The case with page tests starts this browser.
process.env.CHROMIUM = findChromium();
process.env.PACT_DO_NOT_TRACK = 'true';
const casesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith('.txtar'))
    .sort()
    .map((name) => readCase(folder, name));
const cases = [CASES, RECORDED_CASES].flatMap(casesIn).filter(({ faults }) => faults.length > 0);
const isEveryday = ({ name }) => EVERYDAY_CASES.includes(name);

test('every language has an everyday case with faults', () => {
  const everyday = cases.filter(isEveryday);
  assert.equal(everyday.length, EVERYDAY_CASES.length);
  const languages = new Set(everyday.map(({ language }) => language));
  assert.deepEqual(languages, new Set(TOOLCHAINS.map(({ language }) => language)));
});

const chosen = cases.filter(process.env.LACUNA_CASES ? isWanted : isEveryday);

for (const { name, files, options, faults } of chosen) {
  test(`${name}: the generated tests pass and catch each fault, and the drafts compile`, (t) => {
    const root = temporaryWorkspace(t);
    for (const [path, text] of files) {
      mkdirSync(dirname(join(root, path)), { recursive: true });
      writeFileSync(join(root, path), text);
    }
    if (files.get('go.mod')?.includes('pact-go')) providePactLibrary(t);
    // Konsist looks for the project's top folder by git.
    if ([...files.values()].some((text) => text.includes('konsist'))) mustRun(['git', 'init'], root);
    const project = new Project(root);
    mustRun([lacuna, 'generate', '.', ...options], root);
    project.assertPasses();
    faults.forEach((fault) => project.assertCatches(fault));
    mustRun([lacuna, 'generate', '.', '--drafts', '--kind', KINDS_WITH_DRAFTS], root);
    for (const document of [...files.keys()].filter((path) => path.endsWith('.md'))) {
      mustRun([lacuna, 'generate', '--from-spec', document], root);
    }
    project.assertCompiles();
  });
}
