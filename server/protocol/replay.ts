import type { Finding, OfferedTest } from './findings';
import type { Examination } from './review';
import type { Verdict } from './verdicts';

/** `unloaded`: the test's file or package did not load or compile. `missing`: the run never reported it. */
export type TestOutcome = 'passed' | 'failed' | 'hung' | 'unloaded' | 'skipped' | 'missing';

export interface SideResult {
  outcome: TestOutcome;
  message?: string;
}

/** Stands in a line of output for a part that varies from run to run. */
export const VARYING = '…';

/** The lines that a script prints only without the change, and only with it. */
export interface OutputDifference {
  before: string[];
  after: string[];
}

/** An assertion that pins what the code happens to do: against a snapshot, or on the calls that a mock received. */
export type WeakAssertion = 'snapshot' | 'mock-calls';

export interface TestVerdict {
  /** Unique in its report: file, name and occurrence. */
  key: string;
  /** Suites and the test's own title, joined by ` > `. */
  name: string;
  /** From the project's root, with `/`. A script given on the command line has none. */
  file?: string;
  line?: number;
  /** A skipped test has none. */
  verdict?: Verdict;
  reason: string;
  base?: SideResult;
  candidate?: SideResult;
  gold?: SideResult;
  /** False for a test that fails on the base, yet does not run the changed code or depend on what it does. */
  backs?: boolean;
  backsNothingBecause?: string;
  /** Set if it fails without the change only by assertions of this kind. */
  assertsOnly?: WeakAssertion;
  /** It fails on this machine whatever the change does, so it decides nothing. */
  cannotPassHere?: true;
  /** Present with the verdict `differs`. */
  difference?: OutputDifference;
  /** Whether a script runs changed code. Absent where that is not known, and for a runner's test. */
  runsChange?: boolean;
  /** A new file with a test that was made from this script, and already replayed. Nothing writes it unasked. */
  offer?: OfferedTest;
}

export type Side = 'test' | 'production';

export interface ChangedFile {
  path: string;
  status: 'added' | 'modified' | 'deleted';
  /** `both`: split by key or syntax. `other`: prose and the like, which stays with production but is no change to prove. */
  side: Side | 'both' | 'other';
  why: string;
  /** It is `other` by its name, but the code names it or its folder. It becomes production if the tests read it. */
  mayBeRead?: boolean;
  /** The base marks it as generated or vendored, so it gets no findings. */
  isGenerated?: boolean;
}

export interface BaseChoice {
  /** A commit. Where the base is a task's beginning, it exists only in our own object store. */
  commit: string;
  /** Short, for titles: `HEAD`, `a1b2c3d Fix the parser`, `the start of the task`. */
  label: string;
  why: string;
  /** Which change starts at this base. Absent for a commit that the user named. */
  scope?: 'uncommitted' | 'last-commit' | 'branch' | 'task';
}

/**
 * What kept a replay from the project. `mounted`: the sandbox stood at the project's path. `read-only`: the system
 * refused writes to the project. `rewritten`: there was no barrier, and paths that name the project were rewritten.
 */
export type Protection = 'mounted' | 'read-only' | 'rewritten';

export interface ReplayReport {
  verdict: Verdict;
  reason: string;
  /** Only some of the check's test files were replayed, since those back the change. */
  isPartial?: boolean;
  /** The line as it was seen, less secrets. */
  command: string;
  /** The steps of it that were repeated. */
  replayed: string;
  /** The runners that reported tests; none when the exit status decided. */
  runners: string[];
  /** Absent when nothing ran. */
  protection?: Protection;
  /** The addresses that a run tried to reach and was refused, spelled as `probative access` takes them. */
  refused?: string[];
  /** Whether a grant would open those addresses. Only known test runners get one. */
  acceptsGrants?: boolean;
  /** The commit, in our own object store, that holds the candidate. */
  snapshot: string;
  base: BaseChoice;
  gold?: BaseChoice;
  split: ChangedFile[];
  tests: TestVerdict[];
  /** The end of what the first run on each side printed, without escape codes. */
  output: { base?: string; candidate?: string; gold?: string };
  /** Things the user should know about this replay, such as a dropped step or a rebuild. */
  notes: string[];
  findings: Finding[];
  /** Which parts of the change the tests back. It follows the verdict, and may never come. */
  examination?: Examination;
  /** Milliseconds in all, and of those in the tests' own processes. */
  timing: { total: number; tests: number };
}
