// A copy of one of the projects under tests/evidence, and Lacuna run in it.

import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';

import { Workspace } from '../samples.js';
import { buildLacuna, mustRun } from '../tools.js';

export const LACUNA = buildLacuna();

export class Project extends Workspace {
  /** Its path has a space, an accent and what a shell would act on. */
  constructor(test, name, folder = 'café $(shop)') {
    super(test, name, join('evidence', 'projects'), folder);
    this.scratch = join(dirname(this.root), 'scratch');
    mkdirSync(this.scratch);
    this.write('.gitignore', 'node_modules/\n');
    mustRun(['git', 'init', '--quiet'], this.root);
    this.env = { ...process.env, TMPDIR: this.scratch };
  }

  install() {
    mustRun(['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline'], this.root);
    return this;
  }

  replace(file, old, replacement) {
    assert.ok(this.read(file).includes(old), `${file} does not hold ${old}`);
    this.write(file, this.read(file).split(old).join(replacement));
  }

  /** The text of each file outside .git, and only the names in node_modules. */
  files() {
    const entries = readdirSync(this.root, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
    const names = entries.map((entry) => relative(this.root, join(entry.parentPath, entry.name)));
    const own = names.filter((name) => !name.startsWith('.git/'));
    return Object.fromEntries(own.map((name) => [name, name.startsWith('node_modules') ? '' : this.read(name)]));
  }

  scratchCopies() {
    return readdirSync(this.scratch).filter((name) => name.startsWith('lacuna-scratch-'));
  }

  /** Whatever comes of it, it leaves no scratch copy. */
  lacuna(args, env = {}) {
    const outcome = spawnSync(LACUNA, args, { cwd: this.root, env: { ...this.env, ...env }, encoding: 'utf8' });
    assert.deepEqual(this.scratchCopies(), []);
    return outcome;
  }

  json(args, env) {
    const { status, stdout, stderr } = this.lacuna([...args, '--format', 'json'], env);
    assert.ok(stdout.startsWith('{'), stderr);
    return { status, ...JSON.parse(stdout) };
  }

  /** The work tree stays as it was. `stages` and `details` are those of the first build, by name. */
  validate(args = [], env = {}) {
    const before = this.files();
    const report = this.json(['validate', ...args], env);
    assert.deepEqual(this.files(), before);
    const by = (key) => Object.fromEntries(report.builds[0].stages.map((stage) => [stage.name, stage[key]]));
    return { ...report, ...report.builds[0], stages: by('status'), details: by('detail') };
  }

  /** `ended` gives its status. */
  start(args) {
    const child = spawn(LACUNA, args, { cwd: this.root, env: this.env, stdio: ['ignore', 'ignore', 'pipe'] });
    const running = { child, progress: '', ended: new Promise((resolve) => child.on('exit', resolve)) };
    child.stderr.on('data', (text) => (running.progress += text));
    return running;
  }
}

/** A Go test file of the project's package. */
export function goTests(imports, body) {
  const list = ['testing', ...imports].sort().map((name) => `\t"${name}"\n`);
  return `package tariff\n\nimport (\n${list.join('')})\n\n${body}\n`;
}

export function isAlive(pid) {
  const { stdout } = spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' });
  return /^\s*[^Z\s]/.test(stdout);
}
