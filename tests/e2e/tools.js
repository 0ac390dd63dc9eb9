// Builds Lacuna, runs programs, and waits for them.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const REPOSITORY = fileURLToPath(new URL('../..', import.meta.url));

/** Only there to end a command that hangs. A first build or download may take minutes. */
const TIME_LIMIT_MS = 20 * 60 * 1000;
/** Only a test that fails waits this long for an editor. */
export const PATIENCE_MS = Number(process.env.LACUNA_PATIENCE_MS ?? 120_000);
const WHAT_TO_INSTALL = {
  cargo: 'Rust, with rustup',
  go: 'Go 1.21 or later',
  micromamba: 'micromamba, which puts the editors and linters in .tools/',
  mvn: 'Maven and a JDK, 17 or later',
  python3: 'Python 3.10 or later',
};

// Maven's runs are short, so the optimising compiler and a second JVM for Kotlin would only cost time.
const QUICK_JVM = '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dkotlin.compiler.daemon=false';
process.env.MAVEN_OPTS = `${process.env.MAVEN_OPTS ?? ''} ${QUICK_JVM}`;

/** Runs a command to its end. A missing program, a signal and the time limit are errors; a failing status is not. */
export function run([program, ...args], cwd, env = {}) {
  const { error, signal, status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env: { ...process.env, CI: 'true', NO_COLOR: '1', ...env },
    stdio: ['ignore', 'pipe', 'pipe'],
    encoding: 'utf8',
    timeout: TIME_LIMIT_MS,
    maxBuffer: Infinity,
  });
  if (error?.code === 'ENOENT') {
    throw new Error(`\`${program}\` is not on PATH. Install ${WHAT_TO_INSTALL[program] ?? 'it'}.`);
  }
  assert.ok(!error && !signal, `\`${program}\` was stopped (${error?.message ?? signal}):\n${stdout}${stderr}`);
  return { succeeded: status === 0, status, stdout, output: stdout + stderr };
}

/** Runs a command that must succeed, and returns its standard output. */
export function mustRun(command, cwd, env) {
  const { succeeded, stdout, output } = run(command, cwd, env);
  assert.ok(succeeded, `\`${command.join(' ')}\` failed:\n${output}`);
  return stdout;
}

/** Builds Lacuna, unless LACUNA_BINARY names one to test, and returns the binary's path. */
export function buildLacuna() {
  if (process.env.LACUNA_BINARY) return realpathSync(process.env.LACUNA_BINARY);
  const messages = mustRun(['cargo', 'build', '--message-format=json-render-diagnostics'], REPOSITORY);
  const artifacts = messages
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  return artifacts.find(({ executable, target }) => executable && target.name === 'lacuna').executable;
}

/** Repeats a check until it no longer throws, and returns its result. */
export async function eventually(check) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(100);
    }
  }
}

/** An empty folder that lasts as long as the test. */
export function temporaryFolder(test) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'lacuna-e2e-')));
  test.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The same as a git root, so that no repository around it becomes its workspace. */
export function temporaryWorkspace(test) {
  const folder = temporaryFolder(test);
  mkdirSync(join(folder, '.git'));
  return folder;
}
