// Puts the cases that have `kills:` through real toolchains: a few of each language, or those whose names hold
// LACUNA_CASES, which may be `all`. The format is in tests/cases/README.md.

import assert from 'node:assert/strict';
import { mkdirSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { test } from 'node:test';

import { findChromium } from './programs.js';
import { Project, TOOLCHAINS } from './toolchains.js';
import { REPOSITORY, buildLacuna, mustRun, temporaryWorkspace } from './tools.js';

const CASES = join(REPOSITORY, 'tests', 'cases');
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
].map((name) => join('generate', `${name}.txtar`));

function readCase(name) {
  const [header, ...parts] = readFileSync(join(CASES, name), 'utf8').split(/^-- (.+) --\r?\n/m);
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

const isWanted = ({ name }) => process.env.LACUNA_CASES === 'all' || name.includes(process.env.LACUNA_CASES);
const lacuna = buildLacuna();
// The case with page tests starts this browser.
process.env.CHROMIUM = findChromium();
const names = readdirSync(CASES, { recursive: true }).filter((name) => name.endsWith('.txtar'));
const cases = names
  .sort()
  .map(readCase)
  .filter(({ faults }) => faults.length > 0);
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
