// What the server offers beyond the Language Server Protocol. docs/protocol.md describes it.

import type { TextDocument } from 'vscode';
import { type Diagnostic, type Location, NotificationType, type Position, RequestType } from 'vscode-languageclient';

export const LANGUAGES = [
  'go',
  'java',
  'javascript',
  'javascriptreact',
  'kotlin',
  'python',
  'typescript',
  'typescriptreact',
];

export function isServed({ uri, languageId }: TextDocument): boolean {
  return uri.scheme === 'file' && LANGUAGES.includes(languageId);
}

export const GENERATE = 'lacuna.generate';
export const GO_TO_TESTS = 'lacuna.goToTests';
export const JUMP = 'lacuna.jump';
export const RECORD = 'lacuna.record';
export const TURN_OFF = 'lacuna.turnOff';
export const RUN_TEST = 'lacuna.runTest';
export const RUN_COVERAGE = 'lacuna.runCoverage';
export const VERIFY = 'lacuna.verify';
/** The commands that run the project's code. */
export const RUNS = [
  RECORD,
  VERIFY,
  'lacuna.strengthen',
  'lacuna.finishDraft',
  'lacuna.finishDrafts',
  RUN_TEST,
  RUN_COVERAGE,
];
/** The prefix of the progress tokens of those runs. */
export const RUN_TOKEN = 'lacuna/run/';

/** The argument of each command. */
export interface Order {
  uri: string;
  position: Position;
  kinds?: string[];
  name?: string;
  show?: boolean;
}

export interface Destination extends Location {
  name: string;
}

export interface Gap extends Diagnostic {
  message: string;
  symbol: string;
  order: Order;
}

export interface FileGaps {
  uri: string;
  /** The file is a test file, and its entries are weak tests. */
  isTest?: boolean;
  gaps: Gap[];
}

export interface GapQuery {
  folders: string[];
  byRisk: boolean;
  weakTests: boolean;
  onlyChanged: boolean;
}

export interface TestOutcome extends Location {
  name: string;
  state: 'passed' | 'failed' | 'skipped';
  seconds: number;
  failures: { message: string; line: number; expected: string | null; actual: string | null }[];
}

export type Status = { state: 'indexing' } | { state: 'ready'; files: number; tests: number } | { state: 'failed' };

export type Lines = Record<'covered' | 'partial' | 'uncovered', number[]> & { isStale?: boolean };

export interface CoverageOutcome {
  files: Record<string, Lines>;
}

export const COVERAGE = new RequestType<{ uri: string; keepStale: boolean }, Lines | null, void>('lacuna/coverage');
export const COVERAGE_RESULT = new NotificationType<CoverageOutcome>('lacuna/coverageResult');
export const GAPS = new RequestType<GapQuery, FileGaps[] | null, void>('lacuna/gaps');
export const STATUS = new NotificationType<Status>('lacuna/status');
export const TEST_RESULT = new NotificationType<TestOutcome>('lacuna/testResult');
