// Completion and hover in lacuna.toml, from its schema. The server reports the file's mistakes.
//
// VS Code knows no TOML, and the TOML extensions take a schema from another extension only as an absolute URL.

import * as vscode from 'vscode';

import schema from '../../lacuna.schema.json';

export const SETTINGS_FILE = { scheme: 'file', pattern: '**/lacuna.toml' };

interface Schema {
  description?: string;
  enum?: string[];
  properties?: Record<string, Schema | undefined>;
}

const HEADER = /^\s*\[\s*([\w-]+)\s*\]/;
const KEY = /[\w-]+/;

export function registerSettingsFile(): vscode.Disposable[] {
  return [
    vscode.languages.registerCompletionItemProvider(SETTINGS_FILE, { provideCompletionItems: complete }, '[', '"'),
    vscode.languages.registerHoverProvider(SETTINGS_FILE, { provideHover: describe }),
  ];
}

function complete(document: vscode.TextDocument, position: vscode.Position): vscode.CompletionItem[] {
  const typed = document.lineAt(position).text.slice(0, position.character);
  const range = document.getWordRangeAtPosition(position, KEY);
  const { EnumMember, Property } = vscode.CompletionItemKind;
  const item = (label: string, kind: vscode.CompletionItemKind, rest: Partial<vscode.CompletionItem>) =>
    Object.assign(new vscode.CompletionItem(label, kind), { range }, rest);
  const members = tableAt(document, position)?.properties ?? {};

  const [, key, quote] = /^\s*([\w-]+)\s*=\s*(["']?)\w*$/.exec(typed) ?? [];
  if (key) {
    const values = members[key]?.enum ?? [];
    return values.map((value) => item(value, EnumMember, { insertText: quote ? value : `"${value}"` }));
  }
  if (!/^\s*\[?[\w-]*$/.test(typed)) return [];
  const wantsTable = typed.includes('[');
  const fitting = Object.entries(members).filter(([, member]) => Boolean(member?.properties) === wantsTable);
  return fitting.map(([name, member]) =>
    item(name, Property, { documentation: new vscode.MarkdownString(member?.description) }),
  );
}

function describe(document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined {
  const range = document.getWordRangeAtPosition(position, KEY);
  const description = range && tableAt(document, position)?.properties?.[document.getText(range)]?.description;
  return description ? new vscode.Hover(description, range) : undefined;
}

/** The schema of the table that a line's keys belong to. For a header line, that is the root table. */
function tableAt(document: vscode.TextDocument, { line }: vscode.Position): Schema | undefined {
  const root: Schema = schema;
  if (document.lineAt(line).text.trimStart().startsWith('[')) return root;
  for (let above = line - 1; above >= 0; above--) {
    const name = HEADER.exec(document.lineAt(above).text)?.[1];
    if (name) return root.properties?.[name];
  }
  return root;
}
