// The "Test Gaps" view: files, and under each its gaps.

import { posix } from 'node:path';

import * as vscode from 'vscode';

import type { Gaps } from './gaps';
import type { FileGaps, Gap } from './protocol';
import type { Server } from './server';

export const GAPS_VIEW = 'lacuna.gaps';

/** With more files than this, the files start collapsed. */
const MAX_UNFOLDED_FILES = 10;

type Row = FileGaps | Gap;

export function createGapsView(server: Server, gaps: Gaps): vscode.Disposable {
  const treeDataProvider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: gaps.onDidChange,
    getChildren: (row) => (row && 'gaps' in row ? row.gaps : gaps.files),
    getTreeItem: (row) => ('gaps' in row ? fileItem(row, gaps.files?.length ?? 0) : gapItem(row)),
  };
  const view = vscode.window.createTreeView(GAPS_VIEW, { treeDataProvider, showCollapseAll: true });
  view.onDidChangeVisibility(({ visible }) => (gaps.isWatched = visible));
  gaps.onDidChange(() => {
    // This context key selects the text of the empty view.
    const list = server.state.state === 'failed' ? 'failed' : gaps.files ? 'known' : 'pending';
    void vscode.commands.executeCommand('setContext', 'lacuna.list', list);
  });
  return view;
}

function fileItem(file: FileGaps, fileCount: number): vscode.TreeItem {
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const uri = vscode.Uri.parse(file.uri);
  const folder = posix.dirname(vscode.workspace.asRelativePath(uri));
  const item = new vscode.TreeItem(uri, fileCount > MAX_UNFOLDED_FILES ? Collapsed : Expanded);
  item.id = uri.toString();
  item.iconPath = vscode.ThemeIcon.File;
  item.tooltip = vscode.workspace.asRelativePath(uri);
  item.description = folder === '.' ? `${file.gaps.length}` : `${file.gaps.length} · ${folder}`;
  return item;
}

function gapItem({ code, message, order, range, symbol }: Gap): vscode.TreeItem {
  const isWholeFunction = code === 'untested-method';
  const [firstSentence = ''] = message.replaceAll('`', '').split('. ');
  const start = new vscode.Position(range.start.line, range.start.character);
  const selection = new vscode.Range(start, start);
  // The row above names the file, and often the class with it. A narrow side bar would cut off the method.
  const stem = `${posix.parse(vscode.Uri.parse(order.uri).path).name}.`;
  const item = new vscode.TreeItem(symbol.startsWith(stem) ? symbol.slice(stem.length) : symbol);
  item.description = isWholeFunction ? 'no test' : firstSentence;
  item.tooltip = `${message}\n${String(code)}, line ${start.line + 1}`;
  item.iconPath = new vscode.ThemeIcon(isWholeFunction ? 'symbol-method' : 'git-branch');
  item.contextValue = 'gap';
  item.command = { title: 'Open', command: 'vscode.open', arguments: [vscode.Uri.parse(order.uri), { selection }] };
  return item;
}
