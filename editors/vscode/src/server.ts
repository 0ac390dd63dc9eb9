// Starts and stops the server, tracks its state, and tells the user when it fails.

import { inspect } from 'node:util';

import * as vscode from 'vscode';
import { DidChangeConfigurationNotification, type LanguageClient } from 'vscode-languageclient/node';

import { PATH_SETTING, findBinary } from './binary';
import { createClient, settings } from './client';
import { COVERAGE_RESULT, type CoverageOutcome, STATUS, TEST_RESULT, type TestOutcome } from './protocol';

export const ENABLE_SETTING = 'lacuna.enable';

export type State =
  | { state: 'off' }
  | { state: 'indexing'; progress?: string }
  | { state: 'ready'; files: number; tests: number }
  | { state: 'failed'; message: string; remedy: Remedy };

interface Remedy {
  title: string;
  command: [string, ...unknown[]];
}

const RESTART: Remedy = { title: 'Restart', command: ['lacuna.restart'] };
const SHOW_LOG: Remedy = { title: 'Show Log', command: ['lacuna.showLog'] };
const OPEN_SETTINGS: Remedy = { title: 'Open Settings', command: ['workbench.action.openSettings', PATH_SETTING] };
const MANAGE_TRUST: Remedy = { title: 'Manage Trust', command: ['workbench.trust.manage'] };

const CRASHED = "Lacuna's server has stopped. Restart it, and if it stops again, please report what the log says.";
const ANALYSIS_FAILED = "Lacuna's analysis has failed. Restart it, and please report what the log says.";

export class Server {
  state: State = { state: 'indexing' };
  private readonly changes = new vscode.EventEmitter<State>();
  readonly onDidChangeState = this.changes.event;
  private readonly outcomes = new vscode.EventEmitter<TestOutcome>();
  readonly onDidRunTest = this.outcomes.event;
  private readonly measurements = new vscode.EventEmitter<CoverageOutcome>();
  readonly onDidMeasureCoverage = this.measurements.event;
  /** The binary, once it has been found. */
  command: string | undefined;

  private client: LanguageClient | undefined;
  /** Chains starts and stops, since the client refuses to begin one during another. */
  private transitions = Promise.resolve();

  constructor(
    private readonly extensionPath: string,
    readonly log: vscode.LogOutputChannel,
  ) {}

  /** Stops the server if it is running, and starts it. */
  restart(): Promise<void> {
    return (this.transitions = this.stop().then(() => this.start()));
  }

  stop(): Promise<void> {
    return (this.transitions = this.transitions.then(async () => {
      const client = this.client;
      this.client = undefined;
      await client?.dispose().catch((error: unknown) => {
        this.log.warn(`The server did not stop in good order: ${String(error)}`);
      });
    }));
  }

  /** The client, once any start is over. Undefined if that failed, or the server has crashed since. */
  async running(): Promise<LanguageClient | undefined> {
    await this.transitions;
    return this.client?.isRunning() ? this.client : undefined;
  }

  async sendSettings(): Promise<void> {
    const client = await this.running();
    await client?.sendNotification(DidChangeConfigurationNotification.type, { settings: { lacuna: settings() } });
  }

  /** Tells the user what is wrong, if anything is, and offers the remedy. */
  async explainFailure(): Promise<void> {
    if (this.state.state !== 'failed') return;
    const picked = await vscode.window.showErrorMessage(this.state.message, this.state.remedy, SHOW_LOG);
    if (picked) await vscode.commands.executeCommand(...picked.command);
  }

  private async start(): Promise<void> {
    const isEnabled = vscode.workspace.getConfiguration().get<boolean>(ENABLE_SETTING, true);
    this.enter({ state: isEnabled ? 'indexing' : 'off' });
    if (!isEnabled) return;
    try {
      const binary = await findBinary(this.extensionPath);
      this.command = binary.command;
      this.log.info(`Starting ${binary.version} from ${binary.command}`);
      this.client = createClient(binary, this.log, {
        progressed: (progress) => {
          if (this.state.state === 'indexing') this.enter({ state: 'indexing', progress });
        },
        crashed: () => {
          this.fail(CRASHED, RESTART);
        },
      });
      this.client.onNotification(STATUS, (status) => {
        // The server has already shown its own message for a failure.
        this.enter(status.state === 'failed' ? { ...status, message: ANALYSIS_FAILED, remedy: RESTART } : status);
      });
      this.client.onNotification(TEST_RESULT, (outcome) => {
        this.outcomes.fire(outcome);
      });
      this.client.onNotification(COVERAGE_RESULT, (outcome) => {
        this.measurements.fire(outcome);
      });
      await this.client.start();
    } catch (error) {
      this.log.error(inspect(error));
      if (this.client) this.fail(CRASHED, RESTART);
      else this.fail((error as Error).message, vscode.workspace.isTrusted ? OPEN_SETTINGS : MANAGE_TRUST);
    }
  }

  private fail(message: string, remedy: Remedy): void {
    this.enter({ state: 'failed', message, remedy });
    void this.explainFailure();
  }

  private enter(state: State): void {
    this.state = state;
    this.changes.fire(state);
  }
}
