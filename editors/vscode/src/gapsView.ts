// The "Test Gaps" view: files with the riskiest first, and under each its gaps or its weak tests.

import { posix } from 'node:path';

import * as vscode from 'vscode';

import type { Gaps } from './gaps';
import { type FileGaps, type Gap, TURN_OFF } from './protocol';
import type { Server } from './server';

export const GAPS_VIEW = 'lacuna.gaps';

/** With more files than this, only the first starts expanded. */
const MAX_UNFOLDED_FILES = 10;
const ALL_RULES = 'All rules';

interface Folder {
  uri: string;
  files: FileGaps[];
}

type Row = Folder | FileGaps | Gap;

export function createGapsView(server: Server, gaps: Gaps): vscode.Disposable[] {
  let rule: string | undefined;
  let hasFolders = false;
  let files: FileGaps[] = [];
  const changes = new vscode.EventEmitter<void>();
  const treeDataProvider: vscode.TreeDataProvider<Row> = {
    onDidChangeTreeData: changes.event,
    getChildren: (row) => {
      if (!row) return hasFolders ? byFolder(files) : files;
      return 'files' in row ? row.files : 'gaps' in row ? row.gaps : [];
    },
    getTreeItem: (row) => {
      if ('files' in row) return folderItem(row);
      if ('gaps' in row) return fileItem(row, files.length <= MAX_UNFOLDED_FILES || row === files[0]);
      return gapItem(
        row,
        files.some(({ isTest, uri }) => isTest && uri === row.order.uri),
      );
    },
  };
  const view = vscode.window.createTreeView(GAPS_VIEW, { treeDataProvider, showCollapseAll: true });
  const update = (): void => {
    const all = (gaps.files ?? []).map((file) => ({
      ...file,
      gaps: file.gaps.filter(({ code }) => !rule || code === rule),
    }));
    files = all.filter((file) => file.gaps.length > 0);
    view.description = [rule, gaps.onlyChanged && 'changed on this branch'].filter(Boolean).join(', ');
    // This context key selects the text of the empty view.
    const { state } = server.state;
    const list = state === 'failed' || state === 'off' ? state : gaps.files ? 'known' : 'pending';
    void vscode.commands.executeCommand('setContext', 'lacuna.list', list);
    changes.fire();
  };
  view.onDidChangeVisibility(({ visible }) => (gaps.isWatched = visible));
  const { registerCommand } = vscode.commands;
  return [
    view,
    gaps.onDidChange(update),
    registerCommand('lacuna.filterGaps', async () => {
      const codes = new Set(gaps.files?.flatMap((file) => file.gaps.map(({ code }) => String(code))));
      const picked = await vscode.window.showQuickPick([ALL_RULES, ...[...codes].sort()]);
      if (picked) rule = picked === ALL_RULES ? undefined : picked;
      update();
    }),
    registerCommand('lacuna.toggleChangedGaps', () => {
      gaps.toggleOnlyChanged();
    }),
    registerCommand('lacuna.toggleGapFolders', () => {
      hasFolders = !hasFolders;
      update();
    }),
    registerCommand('lacuna.excludeFolder', (row: Folder | FileGaps) =>
      vscode.commands.executeCommand(TURN_OFF, { uri: 'files' in row ? row.uri : folderOf(row) }),
    ),
  ];
}

function folderOf({ uri }: FileGaps): string {
  return vscode.Uri.joinPath(vscode.Uri.parse(uri), '..').toString();
}

/** Each folder stands where its riskiest file does. */
function byFolder(files: FileGaps[]): Folder[] {
  const folders = new Map<string, FileGaps[]>();
  for (const file of files) folders.set(folderOf(file), [...(folders.get(folderOf(file)) ?? []), file]);
  return [...folders].map(([uri, inside]) => ({ uri, files: inside }));
}

function folderItem(folder: Folder): vscode.TreeItem {
  const uri = vscode.Uri.parse(folder.uri);
  const item = new vscode.TreeItem(vscode.workspace.asRelativePath(uri), vscode.TreeItemCollapsibleState.Expanded);
  item.id = folder.uri;
  item.iconPath = vscode.ThemeIcon.Folder;
  item.description = `${folder.files.reduce((sum, file) => sum + file.gaps.length, 0)}`;
  item.contextValue = 'place';
  return item;
}

function fileItem(file: FileGaps, isExpanded: boolean): vscode.TreeItem {
  const { Collapsed, Expanded } = vscode.TreeItemCollapsibleState;
  const uri = vscode.Uri.parse(file.uri);
  const folder = posix.dirname(vscode.workspace.asRelativePath(uri));
  const item = new vscode.TreeItem(uri, isExpanded ? Expanded : Collapsed);
  item.id = uri.toString();
  item.iconPath = vscode.ThemeIcon.File;
  item.contextValue = 'place';
  item.tooltip = vscode.workspace.asRelativePath(uri);
  item.description = folder === '.' ? `${file.gaps.length}` : `${file.gaps.length} · ${folder}`;
  return item;
}

function gapItem({ code, message, order, range, symbol }: Gap, isWeakTest: boolean): vscode.TreeItem {
  const isWholeFunction = code === 'untested-method';
  const [firstSentence = ''] = message.replaceAll('`', '').split('. ');
  const start = new vscode.Position(range.start.line, range.start.character);
  const selection = new vscode.Range(start, start);
  // The row above names the file, and often the class with it. A narrow side bar would cut off the method.
  const stem = `${posix.parse(vscode.Uri.parse(order.uri).path).name}.`;
  const item = new vscode.TreeItem(symbol.startsWith(stem) ? symbol.slice(stem.length) : symbol);
  item.description = isWholeFunction ? 'no test' : firstSentence;
  item.tooltip = `${message}\n${String(code)}, line ${start.line + 1}`;
  item.iconPath = new vscode.ThemeIcon(isWeakTest ? 'warning' : isWholeFunction ? 'symbol-method' : 'git-branch');
  item.contextValue = isWeakTest ? 'weakTest' : 'gap';
  item.command = { title: 'Open', command: 'vscode.open', arguments: [vscode.Uri.parse(order.uri), { selection }] };
  return item;
}
