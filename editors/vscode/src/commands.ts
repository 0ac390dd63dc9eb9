// The commands of the palette and the menus. The client registers the server's own.

import * as vscode from 'vscode';
import { ExecuteCommandRequest } from 'vscode-languageclient';

import { mayRunCode } from './client';
import { GAPS_VIEW } from './gapsView';
import { GENERATE, type Gap, JUMP, type Order, RECORD, RUN_COVERAGE, VERIFY, isServed } from './protocol';
import type { Server } from './server';

export function registerCommands(server: Server): vscode.Disposable[] {
  const { registerCommand, executeCommand } = vscode.commands;
  return [
    registerCommand('lacuna.generate.all', () => sendAtCursor(server, GENERATE, [])),
    // A key binding passes the kind as its argument, and the editor's menu passes the file.
    registerCommand('lacuna.generateKind', async (given?: unknown) => {
      const kind = typeof given === 'string' ? given : await pickKind(server);
      // A snapshot can only be taken from a run.
      if (kind === 'snapshot') await (mayRunCode() && sendAtCursor(server, RECORD, [kind]));
      else if (kind) await sendAtCursor(server, GENERATE, [kind]);
    }),
    registerCommand('lacuna.audit', () => runInTerminal(server, 'audit')),
    registerCommand('lacuna.runAffected', () => runInTerminal(server, 'affected', '--base', 'HEAD', '--run')),
    registerCommand('lacuna.runWithCoverage', () => mayRunCode() && runWithCoverage(server)),
    registerCommand('lacuna.generateRecorded', () => mayRunCode() && sendAtCursor(server, RECORD)),
    registerCommand('lacuna.generateVerified', () => mayRunCode() && sendAtCursor(server, VERIFY)),
    registerCommand('lacuna.goToTestOrSource', () => sendAtCursor(server, JUMP)),
    registerCommand('lacuna.generateForGap', async ({ order }: Gap) => {
      // The server generates only for open documents, so open this one without showing it.
      await vscode.workspace.openTextDocument(vscode.Uri.parse(order.uri));
      await send(server, GENERATE, order);
    }),
    registerCommand('lacuna.showGaps', () => executeCommand(`${GAPS_VIEW}.focus`)),
    registerCommand('lacuna.restart', () => server.restart()),
    registerCommand('lacuna.explainFailure', () => server.explainFailure()),
    registerCommand('lacuna.showLog', () => {
      server.log.show();
    }),
  ];
}

async function pickKind(server: Server): Promise<string | undefined> {
  const client = await server.running();
  const { lacunaKinds = [] } = (client?.initializeResult?.capabilities.experimental ?? {}) as {
    lacunaKinds?: string[];
  };
  return vscode.window.showQuickPick(lacunaKinds, { placeHolder: 'Which kind of test?' });
}

/** Runs the tests of the active file's module, or else those of the first folder. */
async function runWithCoverage(server: Server): Promise<void> {
  const document = vscode.window.activeTextEditor?.document;
  const uri = document && isServed(document) ? document.uri : vscode.workspace.workspaceFolders?.[0]?.uri;
  if (uri) await send(server, RUN_COVERAGE, { uri: uri.toString() });
  else void vscode.window.showInformationMessage('First open a folder.');
}

/** Runs the server's binary as a task, whose terminal makes links of the paths. */
async function runInTerminal(server: Server, name: string, ...args: string[]): Promise<void> {
  const active = vscode.window.activeTextEditor?.document.uri;
  const folder = (active && vscode.workspace.getWorkspaceFolder(active)) ?? vscode.workspace.workspaceFolders?.[0];
  await server.running();
  if (!folder) void vscode.window.showInformationMessage('First open a folder.');
  else if (!server.command) void server.explainFailure();
  else if (mayRunCode()) {
    const execution = new vscode.ProcessExecution(server.command, [name, ...args], { cwd: folder.uri.fsPath });
    await vscode.tasks.executeTask(new vscode.Task({ type: 'process' }, folder, name, 'Lacuna', execution));
  }
}

async function sendAtCursor(server: Server, command: string, kinds?: string[]): Promise<void> {
  const editor = vscode.window.activeTextEditor;
  if (!editor || !isServed(editor.document)) {
    void vscode.window.showInformationMessage(
      'First put the cursor in a Java, Kotlin, TypeScript, JavaScript, Go or Python file.',
    );
    return;
  }
  const { line, character } = editor.selection.active;
  await send(server, command, { uri: editor.document.uri.toString(), position: { line, character }, kinds });
}

async function send(server: Server, command: string, order: Order | Pick<Order, 'uri'>): Promise<void> {
  const client = await server.running();
  if (client) await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [order] });
  else void server.explainFailure();
}
