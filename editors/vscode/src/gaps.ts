// The workspace's gaps, fetched again after each change.

import { setTimeout as sleep } from 'node:timers/promises';

import * as vscode from 'vscode';

import { type FileGaps, GAPS } from './protocol';
import type { Server } from './server';

/** A fetch checks every file, so the next one waits this multiple of the time that the last one took. */
const REST_FACTOR = { watched: 2, unwatched: 10 };
const MIN_REST_MS = 250;

export class Gaps {
  /** Undefined until the server has answered. */
  files: FileGaps[] | undefined;
  /** Whether the list is on screen, and not only its count. */
  isWatched = false;
  /** Whether only the files that differ from the main branch are fetched. */
  onlyChanged = false;
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;

  private isOutdated = false;
  private isFetching = false;

  constructor(private readonly server: Server) {
    server.onDidChangeState(({ state }) => {
      if (state === 'ready') void this.keepUp();
      else this.set(undefined);
    });
  }

  /** How many gaps there are, or with `inTests` how many findings in tests. */
  count(inTests: boolean): number | undefined {
    return this.files?.reduce((sum, file) => sum + (Boolean(file.isTest) === inTests ? file.gaps.length : 0), 0);
  }

  toggleOnlyChanged(): void {
    this.onlyChanged = !this.onlyChanged;
    this.set(undefined);
    void this.keepUp();
  }

  private async keepUp(): Promise<void> {
    this.isOutdated = true;
    if (this.isFetching) return;
    this.isFetching = true;
    while (this.isOutdated) {
      this.isOutdated = false;
      const start = performance.now();
      await this.fetch();
      await this.rest(performance.now() - start);
    }
    this.isFetching = false;
  }

  /** Waits between fetches in short steps, so that opening the list or restarting the server ends a long wait. */
  private async rest(fetchMs: number): Promise<void> {
    const due = (): number => fetchMs * (this.files ? REST_FACTOR[this.isWatched ? 'watched' : 'unwatched'] : 0);
    for (let rested = 0; rested === 0 || rested < due(); rested += MIN_REST_MS) await sleep(MIN_REST_MS);
  }

  private async fetch(): Promise<void> {
    const client = await this.server.running();
    const folders = (vscode.workspace.workspaceFolders ?? []).map(({ uri }) => uri.toString());
    try {
      const files = await client?.sendRequest(GAPS, {
        folders,
        byRisk: true,
        weakTests: true,
        onlyChanged: this.onlyChanged,
      });
      if (files && this.server.state.state === 'ready') this.set(files);
    } catch (error) {
      this.server.log.error(`The gaps could not be listed: ${String(error)}`);
      if (!this.onlyChanged) return;
      void vscode.window.showWarningMessage(`Lacuna lists all gaps: ${(error as Error).message}`);
      this.toggleOnlyChanged();
    }
  }

  private set(files: FileGaps[] | undefined): void {
    if (files && JSON.stringify(files) === JSON.stringify(this.files)) return;
    this.files = files;
    this.changes.fire();
  }
}
