// How a verdict looks, alike in the sidebar, the status bar, the gutter and the panel.
// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- both TypeScript projects need it
/// <reference path="./assets.d.ts" />
import circleLarge from '@vscode/codicons/src/icons/circle-large.svg';
import circleSlash from '@vscode/codicons/src/icons/circle-slash.svg';
import debugStepOver from '@vscode/codicons/src/icons/debug-step-over.svg';
import diffAdded from '@vscode/codicons/src/icons/diff-added.svg';
import diffModified from '@vscode/codicons/src/icons/diff-modified.svg';
import error from '@vscode/codicons/src/icons/error.svg';
import loading from '@vscode/codicons/src/icons/loading.svg';
import pulse from '@vscode/codicons/src/icons/pulse.svg';
import question from '@vscode/codicons/src/icons/question.svg';
import shield from '@vscode/codicons/src/icons/shield.svg';
import target from '@vscode/codicons/src/icons/target.svg';
import unverified from '@vscode/codicons/src/icons/unverified.svg';
import verifiedFilled from '@vscode/codicons/src/icons/verified-filled.svg';
import warning from '@vscode/codicons/src/icons/warning.svg';
import {
  offeredTestOf,
  type AccountBrief,
  type AccountState,
  type AccountTest,
  type NextStep,
} from '../server/protocol/account';
import { resultOf, type CheckSummary } from '../server/protocol/checks';
import type { BaseChoice, TestOutcome } from '../server/protocol/replay';
import type { HunkState } from '../server/protocol/review';
import { backingOf, isHollow, VERDICT_LABELS, type Verdict } from '../server/protocol/verdicts';
import type { PanelCommand } from './messages';

/** A skipped test has no verdict, and still needs a look. */
export type TestResult = Verdict | 'skipped';

/** Each is the end of a theme colour's name, such as `charts.green`. */
export type Hue = 'green' | 'blue' | 'purple' | 'yellow' | 'red' | 'foreground';

interface Look {
  codicon: string;
  svg: string;
  hue: Hue;
}

/** In the order that lists show them. Each has a shape of its own, so colour is never needed. */
export const LOOKS: Record<TestResult, Look> = {
  evidence: { codicon: 'verified-filled', svg: verifiedFilled, hue: 'green' },
  failing: { codicon: 'error', svg: error, hue: 'red' },
  'new-api': { codicon: 'diff-added', svg: diffAdded, hue: 'purple' },
  differs: { codicon: 'diff-modified', svg: diffModified, hue: 'purple' },
  'candidate-specific': { codicon: 'target', svg: target, hue: 'yellow' },
  misleading: { codicon: 'warning', svg: warning, hue: 'yellow' },
  flaky: { codicon: 'pulse', svg: pulse, hue: 'yellow' },
  inconclusive: { codicon: 'question', svg: question, hue: 'foreground' },
  guard: { codicon: 'shield', svg: shield, hue: 'blue' },
  'no-tests': { codicon: 'circle-slash', svg: circleSlash, hue: 'foreground' },
  skipped: { codicon: 'debug-step-over', svg: debugStepOver, hue: 'foreground' },
};

/** An upright bar, which joins its neighbours in the gutter. */
const bar = (shape: string): string =>
  `<svg width="16" height="16" viewBox="0 0 16 16" xmlns="http://www.w3.org/2000/svg" fill="none" stroke="currentColor">${shape}</svg>`;

/** Solid, hollow and dotted. */
export const HUNK_LOOKS: Record<HunkState, Omit<Look, 'codicon'>> = {
  backed: { svg: bar('<path d="M8 1v14" stroke-width="4"/>'), hue: 'green' },
  unproven: { svg: bar('<path d="M6 1.5h4v13h-4z"/>'), hue: 'yellow' },
  unreached: { svg: bar('<path d="M8 1v14" stroke-width="3" stroke-dasharray="3 2.5"/>'), hue: 'red' },
  unexamined: { svg: question, hue: 'foreground' },
};

const RESULT_LABELS: Record<TestResult, string> = { ...VERDICT_LABELS, skipped: 'Skipped' };

const HOLLOW: Look = { codicon: 'unverified', svg: unverified, hue: 'yellow' };
const BLANK: Look = { codicon: 'circle-large', svg: circleLarge, hue: 'foreground' };

/** `word` is for the status bar. */
type AccountLook = Look & { word: string; headline: string };

const ACCOUNT_LOOKS: Record<AccountState, AccountLook> = {
  backed: { ...LOOKS.evidence, word: 'Backed', headline: 'A test backs this change' },
  shown: { ...HOLLOW, word: 'Script only', headline: 'Only a throwaway script shows this change' },
  unexamined: { ...BLANK, word: 'Not examined', headline: 'This change has not been examined' },
  hollow: { ...HOLLOW, word: 'Not backed', headline: 'No test backs this change' },
  failing: { ...LOOKS.failing, word: 'Failing', headline: 'A test fails on this code' },
  undecided: { ...LOOKS.inconclusive, word: 'Undecided', headline: 'This change could not be judged' },
  replaying: { ...BLANK, codicon: 'loading~spin', svg: loading, word: 'Replaying', headline: 'Replaying…' },
  unchecked: { ...BLANK, word: 'Unchecked', headline: 'No test has run on this code yet' },
  'no-change': { ...BLANK, word: 'No change', headline: 'No code has changed' },
};

/** A change that fails only by its findings must not look backed, whatever its tests say. */
export function lookOfAccount({ state, next }: AccountBrief): AccountLook {
  return next?.kind === 'fix-findings'
    ? { ...LOOKS.failing, word: 'Findings to fix', headline: 'This change has findings to fix' }
    : ACCOUNT_LOOKS[state];
}

const SCOPE_NAMES: Record<NonNullable<BaseChoice['scope']>, string> = {
  uncommitted: 'uncommitted changes',
  'last-commit': 'the last commit',
  branch: 'this branch',
  task: "the agent's task",
};

/** Which change an answer is about. The base's own name would read as the commit that is judged. */
export function subjectOf({ state, base }: AccountBrief): string {
  if (state === 'no-change')
    return `no code changed since ${base.label === 'HEAD' ? 'the last commit' : base.label}`;
  return base.scope ? SCOPE_NAMES[base.scope] : `changes since ${base.label}`;
}

interface Action {
  command: PanelCommand;
  title: string;
  /** By default the words of the next step. */
  why?: string;
}

const NEXT_ACTIONS: Partial<Record<NextStep['kind'], Action>> = {
  'write-test': { command: 'askForTest', title: 'Ask the Agent for a Test' },
  'keep-script': { command: 'askForTest', title: 'Ask the Agent for a Test' },
  examine: { command: 'examineChange', title: 'Examine the Change' },
  'run-tests': { command: 'replayLast', title: 'Replay the Tests on This Code' },
};
const SEARCH_LONGER: Action = {
  command: 'examineChange',
  title: 'Search Longer for a Test',
  why: 'The search for an input that shows the change needs more time.',
};

/** What one click can do about the account. */
export function actionsOf(account: AccountBrief): Action[] {
  const next: Action | undefined = offeredTestOf(account)
    ? { command: 'addOfferedTest', title: 'Add the Offered Test' }
    : account.next && NEXT_ACTIONS[account.next.kind];
  return [next ?? [], account.needsLongerSearch ? SEARCH_LONGER : []].flat();
}

export function grantTitle(addresses: string[]): string {
  return `Grant Access to ${addresses.length === 1 ? addresses[0] : `${addresses.length} Services`}…`;
}

export const UNSAVED_NOTE = 'This is about the code as it is saved. Save your edits and run the tests again.';

export const OUTCOME_LABELS: Record<TestOutcome, string> = {
  passed: 'Passes',
  failed: 'Fails',
  hung: 'Hangs',
  unloaded: "Can't load",
  skipped: 'Skipped',
  missing: 'Not run',
};

function resultOfTest(test: AccountTest): TestResult {
  return test.verdict ?? 'skipped';
}

const isNotReplayed = ({ verdict, candidate }: AccountTest): boolean => !verdict && !candidate;

export function labelOfTest(test: AccountTest): string {
  if (isNotReplayed(test)) return 'Not replayed';
  return backingOf(test) === 'refuted' ? 'Backs nothing' : RESULT_LABELS[resultOfTest(test)];
}

/** A guard is blue, unless it was written for a change that no test backs. Then it is yellow, as a warning. */
export function lookOfTest(test: AccountTest, isUnbacked: boolean): Look {
  if (isNotReplayed(test)) return BLANK;
  if (backingOf(test) === 'refuted') return HOLLOW;
  return isUnbacked && test.change && test.verdict === 'guard'
    ? { ...LOOKS.guard, hue: 'yellow' }
    : LOOKS[resultOfTest(test)];
}

/** The groups that have a test, in the order of `LOOKS`. */
export function groupByResult(tests: AccountTest[]): [TestResult, AccountTest[]][] {
  return (Object.keys(LOOKS) as TestResult[])
    .map((result): [TestResult, AccountTest[]] => [
      result,
      tests.filter((test) => resultOfTest(test) === result),
    ])
    .filter(([, group]) => group.length > 0);
}

/** The verdict of a whole check, or else its state. */
export function checkTitle(check: CheckSummary): string {
  return check.verdict === 'guard' ? 'Passes without the change too' : resultOf(check);
}

export function checkLook({ verdict, passed, state }: CheckSummary): Look | undefined {
  if (verdict) return isHollow(verdict) ? HOLLOW : LOOKS[verdict];
  return passed === false && state === 'listed' ? LOOKS.failing : undefined;
}
