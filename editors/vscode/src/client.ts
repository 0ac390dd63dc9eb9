// The language client, set up for Lacuna.

import * as vscode from 'vscode';
import {
  type ClientCapabilities,
  CloseAction,
  ErrorAction,
  LanguageClient,
  RevealOutputChannelOn,
} from 'vscode-languageclient/node';

import type { Binary } from './binary';
import { pickTest } from './pickTest';
import { GO_TO_TESTS, LANGUAGES, type Order } from './protocol';
import { SETTINGS_FILE } from './settingsFile';

export interface Listener {
  /** Such as `120/400 files`. */
  progressed(count: string): void;
  crashed(): void;
}

export const RULES_SETTING = 'lacuna.rules';

/** Those that the server takes. */
export function settings(): { rules: unknown } {
  return { rules: vscode.workspace.getConfiguration().get(RULES_SETTING) };
}

export function createClient(binary: Binary, log: vscode.LogOutputChannel, listener: Listener): LanguageClient {
  const server = { command: binary.command, args: ['server'], options: { cwd: binary.cwd } };
  const client: LanguageClient = new LanguageClient('lacuna', 'Lacuna', server, {
    documentSelector: [...LANGUAGES.map((language) => ({ scheme: 'file', language })), SETTINGS_FILE],
    initializationOptions: settings,
    outputChannel: log,
    revealOutputChannelOn: RevealOutputChannelOn.Never,
    errorHandler: {
      error: () => ({ action: ErrorAction.Continue, handled: true }),
      closed: () => {
        listener.crashed();
        return { action: CloseAction.DoNotRestart, handled: true };
      },
    },
    middleware: {
      // The status item shows it, in place of a second spinner.
      handleWorkDoneProgress: (_token, step) => {
        if (step.kind === 'report' && step.message) listener.progressed(step.message);
      },
      // hover.ts asks for it.
      provideHover: () => undefined,
      executeCommand: (command, args, next) => {
        const send = (order: Order): unknown => next(command, [order]);
        return command === GO_TO_TESTS ? pickTest(client, args[0] as Order, send) : (next(command, args) as unknown);
      },
    },
  });
  client.registerFeature({
    fillClientCapabilities: (capabilities: ClientCapabilities) => {
      capabilities.experimental = { lacunaStatus: true };
    },
    initialize: () => undefined,
    getState: () => ({ kind: 'static' }),
    clear: () => undefined,
  });
  return client;
}
