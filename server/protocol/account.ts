import type { Finding, OfferedTest, WaivedFinding, Waiver } from './findings';
import type { BaseChoice, ReplayReport, TestVerdict, WeakAssertion } from './replay';
import type { ExaminedHunk } from './review';

/** Whether the change may go. It takes in what the tests say and the findings. */
export type Outcome = 'passed' | 'failed' | 'undecided';

/** What the tests say about the change, whatever the findings. */
export type AccountState =
  | 'no-change'
  | 'backed'
  | 'shown'
  | 'unexamined'
  | 'hollow'
  | 'failing'
  | 'undecided'
  | 'replaying'
  | 'unchecked';

/** A test that the change adds or edits, where it is written. */
export interface ChangedTest {
  name: string;
  file: string;
  line: number;
  endLine: number;
  change: 'added' | 'edited';
  /** It is a new text in a table of cases, and stands for each test of the file whose name holds it. */
  isPartOfName?: boolean;
}

/** A test with all that is known of it on one state of the code. */
export interface AccountTest extends TestVerdict {
  /** Absent when the change leaves it as it was. */
  change?: ChangedTest['change'];
  /** The check that gave its verdict. Absent for a changed test that no replay has run. */
  checkId?: string;
}

/** A report whose tests say whether the change adds or edits them. */
export interface ShownReport extends ReplayReport {
  tests: AccountTest[];
}

export interface NextStep {
  kind:
    'run-tests' | 'write-test' | 'keep-script' | 'fix-failure' | 'remove-cause' | 'examine' | 'fix-findings';
  /** One sentence for a person. */
  text: string;
}

/** A declaration that the change keeps behaviour, so that guards are enough. */
export interface DeclaredRefactor {
  reason: string;
  /** For a person: `commit a1b2c3d`, `--refactor`. */
  source: string;
  /** It declares instead that the change was checked some other way, such as by eye. */
  isUntested?: true;
}

export interface Declarations {
  refactor?: DeclaredRefactor;
  untested?: DeclaredRefactor;
  /** The subjects of the change's commits, oldest first. */
  subjects?: string[];
  /** The waivers that are in force. */
  waivers: Waiver[];
  /** The waivers and the refactor that probative.json on the base refuses, each in a few words. */
  refused: string[];
}

/** A hunk with what all the checks of the code say about it. */
export interface AccountHunk extends ExaminedHunk {
  checkId: string;
  /** It is `unexamined` because only some tests were replayed, and none of those runs it. */
  isUnreachedSoFar?: true;
}

/** A part is `checked` if a test fails when it is wrong. */
export type PartState = 'checked' | 'only-run' | 'never-run' | 'not-examined';

/** A changed function, or a hunk outside any function. */
export interface ChangedPart {
  file: string;
  line: number;
  /** Absent outside a function. */
  name?: string;
  state: PartState;
  /** It is checked, but some of its changed lines are not. */
  hasGap?: true;
  /** No test fails without it, and coverage could not say whether any runs it. */
  reachUnknown?: true;
}

export type PartCounts = Record<'checked' | 'onlyRun' | 'neverRun' | 'notExamined', number>;

export function countParts(parts: ChangedPart[]): PartCounts {
  const count = (state: PartState): number => parts.filter((part) => part.state === state).length;
  return {
    checked: count('checked'),
    onlyRun: count('only-run'),
    neverRun: count('never-run'),
    notExamined: count('not-examined'),
  };
}

/** A command that checks the code. An `indirect` one may check types, lint or build. An `unknown` one may also run tests. */
export interface RecordedRun {
  kind: 'tests' | 'types' | 'lint' | 'build' | 'indirect' | 'unknown';
  command: string;
  at: number;
  /** Absent when the exit status is unknown or not to be trusted. */
  passed?: boolean;
  /** It ran on the present code. */
  isCurrent: boolean;
}

/** The test runs on the present code. */
export interface TestRuns {
  commands: string[];
  /** Every command picked tests by name or by file. */
  arePicked: boolean;
  /** How many tests and test files ran. Each is absent unless replays have listed them all. */
  count?: number;
  files?: { ran: number; all: number };
}

/** What an agent's task came to, as the user was told at its last stop. */
export interface TaskSummary {
  id: string;
  /** The first line of the prompt that began it, less secrets. */
  prompt: string;
  agent: string;
  at: number;
  lines: string[];
}

/** All that the facts about a change add up to. */
export interface Account extends Declarations {
  state: AccountState;
  next?: NextStep['kind'];
  base: BaseChoice;
  /** Production code differs from the base in a way that a test could notice. */
  hasChange: boolean;
  /** The check that says most about the state. */
  checkId?: string;
  /** The checks of this code against this base. */
  checkIds: string[];
  /** Those that the change adds or edits come first. */
  tests: AccountTest[];
  hunks: AccountHunk[];
  /** The hunks by function. Empty until the change has been examined. */
  parts: ChangedPart[];
  testRuns: TestRuns;
  /** At most one run each of the type check, the linter and the build. */
  otherChecks: RecordedRun[];
  findings: Finding[];
  waived: WaivedFinding[];
}

/** Why the account has its state. An assessment holds exactly one of these. */
export type TestsReason =
  /** `tests` is empty if the command failed and has not been replayed. */
  | { kind: 'failing'; command: string; tests: AccountTest[] }
  | { kind: 'no-change' | 'no-command' | 'unchecked' }
  /** Only dependencies changed, and the tests have passed since, or have not run. */
  | { kind: 'dependencies' | 'dependencies-untested' }
  | { kind: 'refactor'; refactor: DeclaredRefactor; guards: number }
  | { kind: 'untested'; declaration: DeclaredRefactor }
  /** With `isPartial`, the other test files were not replayed. */
  | { kind: 'backed'; tests: AccountTest[]; isPartial: boolean }
  /** With `isReplaying`, old tests that passed have no verdict yet. */
  | { kind: 'shown'; scripts: number; isReplaying?: boolean }
  | { kind: 'replaying'; unexamined: AccountTest[] }
  /** With `wasTried`, an examination began and could not run altered code, or ran out of time. */
  | { kind: 'unexamined'; tests: AccountTest[]; wasTried: boolean; cause?: string }
  /** A replay was flaky or inconclusive. `guess` is its command, if the gate chose that. */
  | {
      kind: 'unjudged';
      cause: string;
      test?: AccountTest;
      guess?: { command: string; source: string };
      refusedAddresses: string[];
    }
  | { kind: 'refuted'; tests: AccountTest[] }
  /** Each list holds only tests that the change adds or edits. */
  | { kind: 'no-evidence'; guards: AccountTest[]; skipped: AccountTest[]; notRun: AccountTest[] }
  | { kind: 'no-test-ran'; command: string; output?: string };

export type Reason =
  | TestsReason
  /** The findings that fail the change. */
  | { kind: 'findings'; findings: Finding[] }
  /** No replayed test runs these, which are more than half of the changed functions. */
  | { kind: 'mostly-unrun'; functions: ChangedPart[] }
  | { kind: 'only-mocked'; files: string[] }
  | { kind: 'weak-evidence'; assertions: WeakAssertion[] }
  | { kind: 'interrupted' }
  /** This many made-up inputs reached the whole change, and none showed a difference. */
  | { kind: 'inputs-agreed'; inputs: number }
  | { kind: 'search-out-of-time' };

/** The judgement of a change, which every surface shows. */
export interface Assessment {
  outcome: Outcome;
  /** The most important comes first. */
  reasons: Reason[];
  account: Account;
}

export function reasonOf<Kind extends Reason['kind']>(
  { reasons }: Assessment,
  kind: Kind,
): (Reason & { kind: Kind }) | undefined {
  return reasons.find((reason): reason is Reason & { kind: Kind } => reason.kind === kind);
}

/** The test that was made from a throwaway script, while no lasting test backs the change. */
export function offeredTestOf({ state, tests }: Pick<Account, 'state' | 'tests'>): OfferedTest | undefined {
  return state === 'backed' ? undefined : tests.find(({ offer }) => offer)?.offer;
}

/** An assessment in words, small enough to send at every change: untouched guards are a count, and failure messages are left out. */
export interface AccountBrief extends Omit<Account, 'hunks' | 'parts' | 'findings' | 'waivers' | 'next'> {
  outcome: Outcome;
  /** The answer and its reasons. */
  text: string;
  /** How much of the change the tests check, in a few words for the status bar and in full for a headline. */
  extent?: { short: string; text: string };
  next?: NextStep;
  /** The search for an input that shows the change ran out of the time that it gets unasked. */
  needsLongerSearch: boolean;
  untouchedGuards: number;
  /** Tests that are left out for their number. */
  moreTests: number;
}

/** A guard that the change leaves as it was says nothing about the change, so views fold it away. */
export function isUntouchedGuard({ verdict, change }: AccountTest): boolean {
  return verdict === 'guard' && !change;
}

/** Worth a row of its own: the change adds or edits it, or it is more than a guard. */
export function isNotable({ verdict, change }: AccountTest): boolean {
  return change !== undefined || (verdict !== undefined && verdict !== 'guard');
}

export const CHANGE_LABELS: Record<ChangedTest['change'], string> = { added: 'new', edited: 'edited' };
