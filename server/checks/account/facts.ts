import type { ChangedTest, Declarations } from '../../protocol/account';
import type { Finding } from '../../protocol/findings';
import type { BaseChoice, ReplayReport, TestVerdict } from '../../protocol/replay';

/** What is known of one check of the code. */
export interface CheckOfCode {
  id: string;
  /** The steps that it ran. Two runs of one command agree on this. */
  steps: string;
  command: string;
  /** When it ran in the project and how it ended, where it ran tests and its exit status can be trusted. */
  seen?: { at: number; passed: boolean };
  /** Its line names a runner that reports each test, so a failure with no report is a failure to start. */
  expectsRunner?: boolean;
  /** It was asked for one test, and so left others out. */
  isSubset?: boolean;
  /** It is a script that is unlikely to be kept. */
  isThrowaway?: boolean;
  /** Queued or replaying. */
  isPending?: boolean;
  /** Against the account's base. What passed and failed on the code itself counts whatever the base. */
  isAtBase: boolean;
  /** Why it could not be replayed, where there is no report to say so. */
  obstacle?: string;
  report?: ReplayReport;
  reportedAt?: number;
}

/** All that is known about one state of the code and its base. */
export interface AccountFacts {
  base: BaseChoice;
  hasChange: boolean;
  changedTests: ChangedTest[];
  /** Newest first. */
  checks: CheckOfCode[];
  /** The keys of tests that ran on earlier code and are still there. */
  earlierTests?: string[];
  /** Those that no replay made, such as of dependencies. */
  findings?: Finding[];
  declarations?: Declarations;
}

/** A command that is judged by its exit status is one test, and two such commands are two. */
export function identityOf({ key }: TestVerdict, { report, steps }: CheckOfCode): string {
  return report?.runners.length === 0 ? `${key} ${steps}` : key;
}

/** No gate acts on a provisional report, whose candidate has not run. */
export function finalReport({ report }: CheckOfCode): ReplayReport | undefined {
  return report?.provisional ? undefined : report;
}
