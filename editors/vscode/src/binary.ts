// Which `lacuna` to run.

import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';

import * as vscode from 'vscode';

export const PATH_SETTING = 'lacuna.serverPath';

const VERSION_TIME_LIMIT_MS = 30_000;

export interface Binary {
  command: string;
  /** The folder to run in. It is never the project's, since Windows looks for a bare name there before PATH. */
  cwd: string;
  /** Such as `lacuna 0.1.0`. */
  version: string;
}

/** The setting's binary, else the bundled one, else the one on PATH. The error's message is for the user. */
export async function findBinary(extensionPath: string): Promise<Binary> {
  const { command, advice } = choose(extensionPath);
  const options = { cwd: extensionPath, timeout: VERSION_TIME_LIMIT_MS };
  const { stdout } = await promisify(execFile)(command, ['--version'], options).catch((cause: unknown) => {
    const isMissing = (cause as NodeJS.ErrnoException).code === 'ENOENT';
    throw new Error(`Lacuna cannot ${isMissing ? 'find' : 'run'} its server, "${command}". ${advice}`, { cause });
  });
  if (!stdout.startsWith('lacuna ')) throw new Error(`"${command}" is not Lacuna's server. ${advice}`);
  return { command, cwd: extensionPath, version: stdout.trim() };
}

function choose(extensionPath: string): { command: string; advice: string } {
  const bundled = join(extensionPath, 'server', process.platform === 'win32' ? 'lacuna.exe' : 'lacuna');
  const reinstall = 'Install the .vsix for this platform';
  if (!vscode.workspace.isTrusted) {
    return { command: bundled, advice: `${reinstall}, or trust this workspace to use another binary.` };
  }
  const configured = vscode.workspace.getConfiguration().get(PATH_SETTING, '').trim();
  if (configured) return { command: expand(configured), advice: `Correct or clear the setting ${PATH_SETTING}.` };
  if (existsSync(bundled)) return { command: bundled, advice: `${reinstall}, or name a binary in ${PATH_SETTING}.` };
  return { command: 'lacuna', advice: `${reinstall}, put lacuna on PATH, or name it in ${PATH_SETTING}.` };
}

function expand(path: string): string {
  if (basename(path) === path) return path;
  const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  return resolve(folder, path.replace(/^~(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, '.'));
}
