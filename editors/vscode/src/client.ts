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
import { applyWithoutSaving } from './newFiles';
import { pickTest } from './pickTest';
import { GO_TO_TESTS, LANGUAGES, type Order, RUNS, RUN_TOKEN } from './protocol';
import { SETTINGS_FILE } from './settingsFile';

export interface Listener {
  /** Reports indexing progress, such as `120/400 files`. */
  progressed(count: string): void;
  crashed(): void;
}

export const LENS_SETTING = 'lacuna.codeLens';
const RULES_SETTING = 'lacuna.rules';
const SANDBOX_SETTING = 'lacuna.sandbox';
export const SERVER_SETTINGS = [RULES_SETTING, SANDBOX_SETTING];

/** The settings that are sent to the server. */
export function settings(): { rules: unknown; sandbox: unknown } {
  const configuration = vscode.workspace.getConfiguration();
  // The setting's scope is `machine`, so VS Code ignores it in a project's own settings.
  return { rules: configuration.get(RULES_SETTING), sandbox: configuration.get(SANDBOX_SETTING) };
}

/** Whether the workspace is trusted to run its code. If it is not, this shows a warning. */
export function mayRunCode(): boolean {
  if (!vscode.workspace.isTrusted) void vscode.window.showWarningMessage('Trust this workspace to run its tests.');
  return vscode.workspace.isTrusted;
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
      workspace: { handleApplyEdit: applyWithoutSaving },
      handleWorkDoneProgress: (token, step, next) => {
        if (String(token).startsWith(RUN_TOKEN)) next(token, step);
        // The status item shows indexing, in place of a second spinner.
        else if (step.kind === 'report' && step.message) listener.progressed(step.message);
      },
      provideCodeLenses: (document, token, next) =>
        vscode.workspace.getConfiguration().get<boolean>(LENS_SETTING, true) ? next(document, token) : [],
      // hover.ts requests the hover itself, to control its position.
      provideHover: () => undefined,
      executeCommand: (command, args, next) => {
        if (RUNS.includes(command) && !mayRunCode()) return undefined;
        const send = (order: Order): unknown => next(command, [order]);
        return command === GO_TO_TESTS ? pickTest(client, args[0] as Order, send) : (next(command, args) as unknown);
      },
    },
  });
  client.registerFeature({
    fillClientCapabilities: (capabilities: ClientCapabilities) => {
      capabilities.experimental = { lacunaStatus: true, lacunaTestResults: true, lacunaUnsavedFiles: true };
    },
    initialize: () => undefined,
    getState: () => ({ kind: 'static' }),
    clear: () => undefined,
  });
  return client;
}
