// Keeps a new test file off the disk until the user saves it.
//
// VS Code edits only files that exist, so the file is created empty, edited and removed again. Its editor stays open and
// saves it with its folders. An untitled document would need no file, but TypeScript marks all its imports as errors.

import { mkdirSync, readdirSync, rmdirSync, statSync, unlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

import * as vscode from 'vscode';
import { CreateFile, type Middleware } from 'vscode-languageclient';

type ApplyEdit = NonNullable<NonNullable<Middleware['workspace']>['handleApplyEdit']>;

/** Creates an empty file, and fails if there is one. Returns the way to remove it, which spares whatever has content by then. */
function createForNow(file: string): () => void {
  const firstNewFolder = mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, '', { flag: 'wx' });
  return () => {
    if (statSync(file, { throwIfNoEntry: false })?.size !== 0) return;
    unlinkSync(file);
    for (let folder = dirname(file); firstNewFolder && folder.startsWith(firstNewFolder); folder = dirname(folder)) {
      if (readdirSync(folder).length === 0) rmdirSync(folder);
    }
  };
}

export const applyWithoutSaving: ApplyEdit = async (params, next) => {
  const changes = params.edit.documentChanges;
  const removals: (() => void)[] = [];
  try {
    for (const { uri } of changes?.filter((change) => CreateFile.is(change)) ?? []) {
      removals.unshift(createForNow(vscode.Uri.parse(uri).fsPath));
    }
    const edit = { ...params.edit, documentChanges: changes?.filter((change) => !CreateFile.is(change)) };
    return await next({ ...params, edit }, new vscode.CancellationTokenSource().token);
  } finally {
    for (const remove of removals) remove();
  }
};
