// The server's hover, placed below the language's own. Above it, a list of tests would push the signature out of view.

import * as vscode from 'vscode';
import { HoverRequest } from 'vscode-languageclient';

import { isServed } from './protocol';
import type { Server } from './server';

/** VS Code orders hovers by how closely their selectors match, and this selector matches least. */
const ANY_DOCUMENT = '*';

export function registerHover(server: Server): vscode.Disposable {
  return vscode.languages.registerHoverProvider(ANY_DOCUMENT, {
    async provideHover(document, position, token) {
      const client = isServed(document) ? await server.running() : undefined;
      if (!client) return undefined;
      const params = client.code2ProtocolConverter.asTextDocumentPositionParams(document, position);
      const hover = await client
        .sendRequest(HoverRequest.type, params, token)
        .catch((error: unknown) => client.handleFailedRequest(HoverRequest.type, token, error, null));
      return client.protocol2CodeConverter.asHover(hover);
    },
  });
}
