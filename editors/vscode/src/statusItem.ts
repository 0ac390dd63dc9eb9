// The item in the status bar.

import * as vscode from 'vscode';

import type { Gaps } from './gaps';
import type { Server, State } from './server';

type Look = Pick<vscode.StatusBarItem, 'text' | 'tooltip' | 'command'>;

export function createStatusItem(server: Server, gaps: Gaps): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('status', vscode.StatusBarAlignment.Left);
  item.name = 'Lacuna';
  const update = (): void => {
    Object.assign(item, look(server.state, gaps));
    const hasFailed = server.state.state === 'failed';
    item.backgroundColor = hasFailed ? new vscode.ThemeColor('statusBarItem.errorBackground') : undefined;
    item.show();
  };
  return vscode.Disposable.from(item, server.onDidChangeState(update), gaps.onDidChange(update));
}

function look(state: State, gaps: Gaps): Look {
  switch (state.state) {
    case 'off':
      return { text: 'Lacuna: off', tooltip: 'The setting lacuna.enable is off.', command: undefined };
    case 'failed':
      return { text: '$(error) Lacuna: stopped', tooltip: state.message, command: 'lacuna.explainFailure' };
    case 'indexing':
      return {
        text: `$(sync~spin) Lacuna: indexing ${state.progress ?? ''}`,
        tooltip: 'Gaps are shown once every test has been read.',
        command: 'lacuna.showLog',
      };
    case 'ready':
      return {
        text: `$(beaker) Lacuna: ${summary(gaps)}`,
        tooltip: `${count(state.files, 'file')} and ${count(state.tests, 'test')} were read. Click to list the gaps.`,
        command: 'lacuna.showGaps',
      };
  }
}

function summary(gaps: Gaps): string {
  const [open, weak] = [gaps.count(false), gaps.count(true)];
  if (open === undefined) return 'counting gaps';
  return (
    count(open, 'gap') + (weak ? `, ${count(weak, 'weak test')}` : '') + (gaps.onlyChanged ? ' on this branch' : '')
  );
}

function count(number: number, noun: string): string {
  return `${number === 0 ? 'no' : number} ${noun}${number === 1 ? '' : 's'}`;
}
