// Marks covered and uncovered lines from a coverage report, while the user has that switched on. The marks of a stale
// report are grey.

import * as vscode from 'vscode';

import { COVERAGE, isServed } from './protocol';
import type { Server } from './server';

const KINDS = ['covered', 'partial', 'uncovered'] as const;
const COLOURS = { covered: 'testing.iconPassed', partial: 'testing.iconQueued', uncovered: 'testing.iconFailed' };

export function registerCoverage(server: Server): vscode.Disposable[] {
  let isOn = false;
  const marks = [false, true].flatMap((isStale) =>
    KINDS.map((kind) => ({ kind, isStale, decoration: decorationFor(kind, isStale) })),
  );

  /** Decorates an editor, and returns whether there was any coverage to show. */
  async function paint(editor: vscode.TextEditor): Promise<boolean> {
    const client = isOn && isServed(editor.document) ? await server.running() : undefined;
    const lines = await client?.sendRequest(COVERAGE, { uri: editor.document.uri.toString(), keepStale: true });
    for (const { kind, isStale, decoration } of marks) {
      const ranges = (isOn && lines && Boolean(lines.isStale) === isStale ? lines[kind] : []).map(
        (line) => new vscode.Range(line, 0, line, 0),
      );
      editor.setDecorations(decoration, ranges);
    }
    return Boolean(lines);
  }
  const paintAll = (): Promise<boolean[]> => Promise.all(vscode.window.visibleTextEditors.map(paint));
  const refresh = (): void => {
    if (isOn) void paintAll();
  };

  return [
    ...marks.map(({ decoration }) => decoration),
    server.onDidChangeState(refresh),
    vscode.window.onDidChangeVisibleTextEditors(refresh),
    vscode.commands.registerCommand('lacuna.toggleCoverage', async () => {
      isOn = !isOn;
      if (!(await paintAll()).includes(true) && isOn) {
        void vscode.window.showInformationMessage('Lines will be marked once your tests have run with coverage.');
      }
    }),
  ];
}

function decorationFor(kind: (typeof KINDS)[number], isStale: boolean): vscode.TextEditorDecorationType {
  const colour = new vscode.ThemeColor(isStale ? 'disabledForeground' : COLOURS[kind]);
  return vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    borderColor: colour,
    borderWidth: '0 0 0 3px',
    // The border style differs too, so that the marks do not rely on colour alone.
    borderStyle: { covered: 'solid', partial: 'dashed', uncovered: 'double' }[kind],
    overviewRulerColor: kind === 'covered' ? undefined : colour,
    overviewRulerLane: vscode.OverviewRulerLane.Left,
  });
}
