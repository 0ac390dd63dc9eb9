// Shows the outcomes of Lacuna's runs through the Testing API. Only a test that has run is listed, since the language's
// own extension lists them all.

import * as vscode from 'vscode';

import { RUN_TEST, type TestOutcome } from './protocol';
import type { Server } from './server';

export function registerTestResults(server: Server): vscode.Disposable[] {
  // A controller puts the Testing view into the activity bar, so it is created with the first result.
  let controller: vscode.TestController | undefined;
  const listener = server.onDidRunTest((outcome) => {
    show((controller ??= createController()), outcome);
  });
  return [listener, new vscode.Disposable(() => controller?.dispose())];
}

function createController(): vscode.TestController {
  const controller = vscode.tests.createTestController('lacuna', 'Lacuna');
  controller.createRunProfile('Run with Lacuna', vscode.TestRunProfileKind.Run, async ({ include }) => {
    for (const { uri, range, label } of include ?? [...controller.items].map(([, item]) => item)) {
      if (!uri || !range) continue;
      await vscode.workspace.openTextDocument(uri);
      const position = { line: range.start.line, character: range.start.character };
      await vscode.commands.executeCommand(RUN_TEST, { uri: uri.toString(), position, name: label });
    }
  });
  return controller;
}

function show(controller: vscode.TestController, outcome: TestOutcome): void {
  const { start, end } = outcome.range;
  const uri = vscode.Uri.parse(outcome.uri);
  const item = controller.createTestItem(`${outcome.uri}#${outcome.name}`, outcome.name, uri);
  item.range = new vscode.Range(start.line, start.character, end.line, end.character);
  controller.items.add(item);

  const messages = outcome.failures.map(({ message, line, expected, actual }) => {
    const shown =
      expected === null || actual === null
        ? new vscode.TestMessage(message)
        : vscode.TestMessage.diff(message, expected, actual);
    shown.location = new vscode.Location(uri, new vscode.Position(line, 0));
    return shown;
  });
  const run = controller.createTestRun(new vscode.TestRunRequest([item]), outcome.name);
  const milliseconds = outcome.seconds * 1000;
  if (outcome.state === 'failed') run.failed(item, messages, milliseconds);
  else if (outcome.state === 'passed') run.passed(item, milliseconds);
  else run.skipped(item);
  run.end();
}
