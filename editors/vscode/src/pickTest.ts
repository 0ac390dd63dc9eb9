// A lens's tests as a list that can be searched. The server by itself can only offer buttons in a notification.

import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';

import type { Destination, Order } from './protocol';

export async function pickTest(client: LanguageClient, order: Order, send: (order: Order) => unknown): Promise<void> {
  const tests = (await send({ ...order, show: false })) as Destination[];
  if (tests.length < 2) {
    await send(order);
    return;
  }
  const items = tests.map((test) => {
    const { uri, range } = client.protocol2CodeConverter.asLocation(test);
    const description = `${vscode.workspace.asRelativePath(uri)}:${range.start.line + 1}`;
    return { label: test.name, description, uri, start: range.start };
  });
  const placeHolder = 'The tests that reach this function, nearest first';
  const picked = await vscode.window.showQuickPick(items, { placeHolder, matchOnDescription: true });
  if (picked) {
    await vscode.window.showTextDocument(picked.uri, { selection: new vscode.Range(picked.start, picked.start) });
  }
}
