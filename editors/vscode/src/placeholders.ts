// Lets Tab go from a draft's placeholder to the next one. Snippets would do that too, but take an undo step of their own.

import * as vscode from 'vscode';

import { isServed } from './protocol';

const PLACEHOLDER = /(["'])TODO\(lacuna\)(?:(?!\1)[^\\\n]|\\.)*\1/g;

function placeholderFrom(document: vscode.TextDocument, from: vscode.Position): vscode.Selection | undefined {
  PLACEHOLDER.lastIndex = document.offsetAt(from);
  const found = PLACEHOLDER.exec(document.getText());
  if (!found) return undefined;
  return new vscode.Selection(document.positionAt(found.index), document.positionAt(found.index + found[0].length));
}

export function registerPlaceholders(): vscode.Disposable[] {
  /** The line in which a placeholder was selected, for as long as the cursor stays there and another one follows. */
  let filling: { document: vscode.TextDocument; line: number } | undefined;

  function follow(editor: vscode.TextEditor | undefined): void {
    const was = filling;
    filling = undefined;
    if (editor && isServed(editor.document)) {
      const { document, selection } = editor;
      const isOnPlaceholder = selection.isSingleLine && document.getText(selection).startsWith('TODO(lacuna)', 1);
      const hasStayed = was?.document === document && was.line === selection.active.line;
      if ((isOnPlaceholder || hasStayed) && placeholderFrom(document, selection.end)) {
        filling = { document, line: selection.active.line };
      }
    }
    if (Boolean(was) !== Boolean(filling)) {
      void vscode.commands.executeCommand('setContext', 'lacuna.fillsDraft', Boolean(filling));
    }
  }

  return [
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (textEditor === vscode.window.activeTextEditor) follow(textEditor);
    }),
    vscode.window.onDidChangeActiveTextEditor(follow),
    vscode.commands.registerTextEditorCommand('lacuna.nextPlaceholder', (editor) => {
      const next = placeholderFrom(editor.document, editor.selection.end);
      if (!next) return;
      editor.selection = next;
      editor.revealRange(next);
    }),
  ];
}
