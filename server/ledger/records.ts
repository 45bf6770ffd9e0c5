import type { Snapshot } from '../project/snapshot';
import type { CheckSummary, Shell } from '../protocol/checks';
import type { BaseChoice, Side } from '../protocol/replay';

/** Every line of the ledger, and every file beside it, carries this as `v`. */
export const LEDGER_VERSION = 1;

/** What was seen of one run of a check. */
export interface CheckFacts extends Pick<
  CheckSummary,
  'id' | 'at' | 'command' | 'directory' | 'source' | 'passed'
> {
  /** The steps of the line that a replay repeats. Two reports of one run agree on this. */
  steps: string;
  /** The shell that read `command`. Absent for Bash. */
  shell?: Shell;
  /** Absent in ledgers from before it was recorded. */
  kind?: 'tests' | 'script' | 'other';
  /** Its line names a runner that reports each test. */
  expectsRunner?: boolean;
  /** Where the gate found the command, if nobody gave it. */
  guessedFrom?: string;
  /** It was told to run only some of the tests. */
  isSubset?: boolean;
  /** Its line picks tests by name or by file. */
  picksTests?: boolean;
  /** Why it can't be replayed at all. */
  obstacle?: string;
  /** Why it must not be replayed unasked. */
  doubt?: string;
  /** A user, a signal or a time limit ended it. It neither passed nor failed. */
  isInterrupted?: boolean;
  /** It failed when only scratch scripts had changed since the task began or the window opened. */
  failedBeforeChange?: true;
  /** Its program was not found, so no test ran. */
  neverStarted?: boolean;
  /** It is a script of the project that runs tests, such as `bin/test`. */
  isTestScript?: boolean;
  /** Its runner ends with this status both after Ctrl+C and when a file of tests does not load. */
  mayHaveFailed?: boolean;
  /** A hash of the steps of earlier commands that set its variables. Its setup's line starts with them. */
  carried?: string;
  /** Keeps concurrent agents apart. */
  session?: string;
  /** Milliseconds. */
  duration?: number;
  /** False for a check that was asked for and never run in the project. */
  observed: boolean;
  snapshot: Omit<Snapshot, 'unstored'>;
  /** The same for two trees that differ in prose alone. */
  code: string;
  /** The `code` of earlier checks that differ from this one only in scratch scripts. */
  alike?: string[];
  /** The `code` of earlier checks that have the same production code. */
  alikeForScripts?: string[];
  /** A hash of the untracked settings files, which `code` takes in and the snapshot lacks. */
  settings?: string;
  /** The uncommitted scripts outside folders of tests that its command names. */
  scripts?: string[];
  /** The uncommitted files in folders of tests that its command names. */
  newTests?: string[];
  /** The ids of earlier checks of the same production code whose `newTests` have been deleted. */
  discarded?: string[];
  /** Where the agent's task began, or the base of earlier checks of the same code. */
  taskBase?: BaseChoice;
  /** What the user asked for, in place of the defaults. */
  asked?: { base?: BaseChoice; gold?: BaseChoice; sides?: Record<string, Side> };
}

/** Where a check's replay stands. Each replaces the one before. */
export interface CheckProgress extends Pick<
  CheckSummary,
  'state' | 'verdict' | 'reason' | 'counts' | 'reportedAt' | 'lacksBarrier' | 'needsAccess'
> {
  /** The process that has queued it or is replaying it. */
  pid?: number;
  /** When that process took it on, and what tells the process from a later one with the same id. The ledger sets both. */
  claim?: { at: number; processStart?: string };
  /** It has its verdict, and that process is still examining the change or searching. */
  isExamining?: boolean;
  /** Its report holds an examination. */
  isExamined?: boolean;
  /** Its report offers a test that was made from its script. */
  offersTest?: boolean;
  /** What its report is against. */
  base?: Pick<BaseChoice, 'commit' | 'label'>;
}

/** How a check was run, less secrets. */
export interface StoredSetup {
  /** For Bash. */
  line: string;
  toolchain: Record<string, string>;
  /** The process id of its terminal's shell. */
  terminal?: number;
  /** For a script, a hash of each line that it printed. The output itself may hold secrets, and is not stored. */
  printed?: string[];
}

export type LedgerRecord =
  /** A later record of the same `id` replaces the facts. */
  | { type: 'check'; facts: CheckFacts }
  | { type: 'progress'; id: string; progress: CheckProgress & { provisional?: boolean } }
  /** A named value, of which the last counts. */
  | { type: 'note'; key: string; value: unknown };

export type Check = CheckFacts & CheckProgress;
