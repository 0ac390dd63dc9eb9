// Shows the outcomes of Lacuna's runs through the Testing API. Only a test that has run is listed, since the language's
// own extension lists them all.

import * as vscode from 'vscode';

import { type CoverageOutcome, RUN_COVERAGE, RUN_TEST, type TestOutcome } from './protocol';
import type { Server } from './server';

interface Testing {
  controller: vscode.TestController;
  coverage: vscode.TestRunProfile;
}

/** A file's coverage, which keeps its lines for when the file is opened. */
class LineCoverage extends vscode.FileCoverage {
  constructor(
    uri: vscode.Uri,
    readonly lines: vscode.StatementCoverage[],
  ) {
    super(uri, new vscode.TestCoverageCount(lines.filter(({ executed }) => executed).length, lines.length));
  }
}

export function registerTestResults(server: Server): vscode.Disposable[] {
  // A controller puts the Testing view into the activity bar, so it is created with the first result.
  let testing: Testing | undefined;
  return [
    server.onDidRunTest((outcome) => {
      show((testing ??= createTesting()).controller, outcome);
    }),
    server.onDidMeasureCoverage((outcome) => {
      showCoverage((testing ??= createTesting()), outcome);
    }),
    new vscode.Disposable(() => testing?.controller.dispose()),
  ];
}

function createTesting(): Testing {
  const controller = vscode.tests.createTestController('lacuna', 'Lacuna');
  const chosen = ({ include }: vscode.TestRunRequest): readonly vscode.TestItem[] =>
    include ?? [...controller.items].map(([, item]) => item);
  controller.createRunProfile('Run with Lacuna', vscode.TestRunProfileKind.Run, async (request) => {
    for (const { uri, range, label } of chosen(request)) {
      if (!uri || !range) continue;
      await vscode.workspace.openTextDocument(uri);
      const position = { line: range.start.line, character: range.start.character };
      await vscode.commands.executeCommand(RUN_TEST, { uri: uri.toString(), position, name: label });
    }
  });
  const kind = vscode.TestRunProfileKind.Coverage;
  const coverage = controller.createRunProfile("Run the Module's Tests with Lacuna", kind, async (request) => {
    const uri = chosen(request)[0]?.uri;
    if (uri) await vscode.commands.executeCommand(RUN_COVERAGE, { uri: uri.toString() });
  });
  coverage.loadDetailedCoverage = (_, file) => Promise.resolve(file instanceof LineCoverage ? file.lines : []);
  return { controller, coverage };
}

function showCoverage({ controller, coverage }: Testing, { files }: CoverageOutcome): void {
  const run = controller.createTestRun(new vscode.TestRunRequest([], undefined, coverage), 'Coverage');
  const oneOfTwo = [new vscode.BranchCoverage(true), new vscode.BranchCoverage(false)];
  for (const [uri, { covered, partial, uncovered }] of Object.entries(files)) {
    const lines = [
      ...covered.map((line) => new vscode.StatementCoverage(true, new vscode.Position(line, 0))),
      ...partial.map((line) => new vscode.StatementCoverage(true, new vscode.Position(line, 0), oneOfTwo)),
      ...uncovered.map((line) => new vscode.StatementCoverage(false, new vscode.Position(line, 0))),
    ];
    run.addCoverage(new LineCoverage(vscode.Uri.parse(uri), lines));
  }
  run.end();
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
