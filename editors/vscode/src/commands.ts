// The commands of the palette and the menus. The client registers the server's own.

import * as vscode from 'vscode';
import { ExecuteCommandRequest } from 'vscode-languageclient';

import manifest from '../package.json';
import { mayRunCode } from './client';
import { GAPS_VIEW } from './gapsView';
import { GENERATE, type Gap, JUMP, type Order, RECORD, VERIFY, isServed } from './protocol';
import type { Server } from './server';

/** The start of the generate commands' names, which end in a kind of test or in `all`. */
const GENERATE_PREFIX = `${GENERATE}.`;

export function registerCommands(server: Server): vscode.Disposable[] {
  const { registerCommand, executeCommand } = vscode.commands;
  const names = manifest.contributes.commands.map(({ command }) => command);
  const generators = names
    .filter((name) => name.startsWith(GENERATE_PREFIX))
    .map((name) => {
      const kind = name.slice(GENERATE_PREFIX.length);
      return registerCommand(name, () => sendAtCursor(server, GENERATE, kind === 'all' ? [] : [kind]));
    });
  return [
    ...generators,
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

async function send(server: Server, command: string, order: Order): Promise<void> {
  const client = await server.running();
  if (client) await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [order] });
  else void server.explainFailure();
}
