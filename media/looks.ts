// How a verdict looks, alike in the sidebar, the status bar, the gutter and the panel.
// eslint-disable-next-line @typescript-eslint/triple-slash-reference -- both TypeScript projects need it
/// <reference path="./assets.d.ts" />
import circleSlash from '@vscode/codicons/src/icons/circle-slash.svg';
import debugStepOver from '@vscode/codicons/src/icons/debug-step-over.svg';
import diffAdded from '@vscode/codicons/src/icons/diff-added.svg';
import error from '@vscode/codicons/src/icons/error.svg';
import pulse from '@vscode/codicons/src/icons/pulse.svg';
import question from '@vscode/codicons/src/icons/question.svg';
import shield from '@vscode/codicons/src/icons/shield.svg';
import target from '@vscode/codicons/src/icons/target.svg';
import verifiedFilled from '@vscode/codicons/src/icons/verified-filled.svg';
import warning from '@vscode/codicons/src/icons/warning.svg';
import type { CheckState } from '../server/protocol/checks';
import type { TestOutcome, TestVerdict } from '../server/protocol/replay';
import type { HunkState } from '../server/protocol/review';
import { isHollow, VERDICT_LABELS, type Verdict } from '../server/protocol/verdicts';

/** A skipped test has no verdict, and still needs a look. */
export type Standing = Verdict | 'skipped';

/** Each is the end of a theme colour's name, such as `charts.green`. */
export type Hue = 'green' | 'blue' | 'purple' | 'yellow' | 'red' | 'foreground';

interface Look {
  codicon: string;
  svg: string;
  hue: Hue;
}

/** In the order that lists show them. Each has a shape of its own, so colour is never needed. */
export const LOOKS: Record<Standing, Look> = {
  evidence: { codicon: 'verified-filled', svg: verifiedFilled, hue: 'green' },
  failing: { codicon: 'error', svg: error, hue: 'red' },
  'new-api': { codicon: 'diff-added', svg: diffAdded, hue: 'purple' },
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

export const STANDING_LABELS: Record<Standing, string> = { ...VERDICT_LABELS, skipped: 'Skipped' };

/** For a check that has no verdict. */
export const STATE_LABELS: Record<CheckState, string> = {
  listed: 'Not replayed',
  queued: 'Waiting',
  replaying: 'Replaying',
  done: 'Replayed',
  cancelled: 'Cancelled',
  failed: 'Could not replay',
};

export const OUTCOME_LABELS: Record<TestOutcome, string> = {
  passed: 'Passes',
  failed: 'Fails',
  hung: 'Hangs',
  unloaded: "Can't load",
  skipped: 'Skipped',
  missing: 'Not run',
};

export function standingOf(test: TestVerdict): Standing {
  return test.verdict ?? 'skipped';
}

/** The groups that have a test, in the order of `LOOKS`. */
export function groupByStanding(tests: TestVerdict[]): [Standing, TestVerdict[]][] {
  return (Object.keys(LOOKS) as Standing[])
    .map((standing): [Standing, TestVerdict[]] => [
      standing,
      tests.filter((test) => standingOf(test) === standing),
    ])
    .filter(([, group]) => group.length > 0);
}

/** The verdict of a whole check, which names a hollow one so. */
export function checkTitle(verdict: Verdict): string {
  if (verdict === 'guard') return 'Hollow: guards only';
  return isHollow(verdict) ? `Hollow: ${VERDICT_LABELS[verdict].toLowerCase()}` : VERDICT_LABELS[verdict];
}
