// The extension's entry point.

import * as vscode from 'vscode';

import { PATH_SETTING } from './binary';
import { LENS_SETTING, SERVER_SETTINGS } from './client';
import { registerCommands } from './commands';
import { registerCoverage } from './coverage';
import { Gaps } from './gaps';
import { createGapsView } from './gapsView';
import { registerHover } from './hover';
import { registerPlaceholders } from './placeholders';
import { LANGUAGES } from './protocol';
import { ENABLE_SETTING, Server } from './server';
import { registerSettingsFile } from './settingsFile';
import { createStatusItem } from './statusItem';
import { registerTestResults } from './testResults';

const RESTARTING_SETTINGS = [PATH_SETTING, ENABLE_SETTING, LENS_SETTING];

let activeServer: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Lacuna', { log: true });
  const server = new Server(context.extensionPath, log);
  const gaps = new Gaps(server);
  context.subscriptions.push(
    log,
    createStatusItem(server, gaps),
    ...createGapsView(server, gaps),
    ...registerTestResults(server),
    registerHover(server),
    ...registerCommands(server),
    ...registerCoverage(server),
    ...registerPlaceholders(),
    ...registerSettingsFile(),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (RESTARTING_SETTINGS.some((name) => change.affectsConfiguration(name))) void server.restart();
      else if (SERVER_SETTINGS.some((name) => change.affectsConfiguration(name))) void server.sendSettings();
    }),
  );
  // The view and the menus appear once this context key is set.
  void vscode.commands.executeCommand('setContext', 'lacuna.languages', LANGUAGES);
  activeServer = server;
  void server.restart();
}

export function deactivate(): Promise<void> | undefined {
  return activeServer?.stop();
}
