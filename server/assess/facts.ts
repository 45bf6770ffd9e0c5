import type { ChangedTest, Declarations, RecordedRun } from '../protocol/account';
import type { Finding } from '../protocol/findings';
import type { BaseChoice, ReplayReport, TestVerdict } from '../protocol/replay';

/** What is known of one check of the code. */
export interface CheckOfCode {
  id: string;
  /** The steps that it ran. Two runs of one command agree on this. */
  steps: string;
  command: string;
  /** When it ran in the project and how it ended. Absent unless it ran tests there and its exit status can be trusted. */
  seen?: { at: number; passed: boolean };
  /** Its line names a runner that reports each test. */
  expectsRunner?: boolean;
  /** Where the gate found the command, if nobody gave it. */
  guessedFrom?: string;
  /** It was told to run only some of the tests. */
  isSubset?: boolean;
  /** It is a run of tests, and no script. With `picksTests`, its line picks them by name or by file. */
  runsTests?: boolean;
  picksTests?: boolean;
  /** It passed in the project, and its command has not been seen to fail before the change or on this code. */
  hasOnlyPassed?: boolean;
  /** It is a script that is unlikely to be kept. */
  isThrowaway?: boolean;
  /** A process is still replaying or examining it, or is about to. */
  isUnderWay?: boolean;
  /**
   * It compares the code with the account's base, and with no known fix. For any other check, only what passed and
   * failed on the code itself counts.
   */
  isAtBase: boolean;
  /** Why it could not be replayed, if there is no report to say so. */
  obstacle?: string;
  report?: ReplayReport;
  reportedAt?: number;
}

/** All that is known about one state of the code and its base. */
export interface Facts {
  base: BaseChoice;
  /** Production code differs from the base in a way that a test could notice. */
  hasChange: boolean;
  changedTests: ChangedTest[];
  /** The change adds, moves or removes a dependency. */
  changesDependencies?: boolean;
  /** It moves or removes one. Both versions run with the installed packages, so that may break a test on both. */
  altersDependencies?: boolean;
  /** The gate was stopped before it had made all its runs. */
  wasInterrupted?: boolean;
  /** Newest first. */
  checks: CheckOfCode[];
  /** The type checks, linters and builds of this code, and recent ones of other code, newest first. */
  otherRuns?: RecordedRun[];
  /** The commands that ran a test script of the project, such as `bin/test`, on this code. */
  testScripts?: string[];
  /** The files that are named like tests. */
  testFiles?: string[];
  /** The keys of tests that ran on earlier code and still exist. */
  earlierTests?: string[];
  /** The findings that need no run: those of syntax and of dependencies. */
  findings?: Finding[];
  declarations?: Declarations;
  failsOnWarnings?: boolean;
  /** The gate looked for a command that runs the tests, and found none. */
  lacksCommand?: boolean;
}

export type Replayed = CheckOfCode & { report: ReplayReport };

/** The checks that have a report against the account's base, with the oldest report first. */
export function replayedAtBase(checks: CheckOfCode[]): Replayed[] {
  return checks
    .filter((check): check is Replayed => check.isAtBase && check.report !== undefined)
    .sort((a, b) => (a.reportedAt ?? 0) - (b.reportedAt ?? 0));
}

/** Names a test across checks. A command that is judged by its exit status is one test, so its steps are part of the name. */
export function testId({ key }: TestVerdict, { report, steps }: CheckOfCode): string {
  return report?.runners.length === 0 ? `${key} ${steps}` : key;
}

/** Whether the replay decided anything about the test. A skipped test has no verdict. */
export const isJudged = ({ verdict }: TestVerdict): boolean =>
  verdict !== undefined && verdict !== 'inconclusive';
