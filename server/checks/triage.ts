// Which of the runs that we see are replayed without being asked.
import type { Check, CheckFacts, CheckProgress } from '../ledger/records';
import { isTestScript } from '../shell/classify';
import { namesMissingPath, neverStarted, wasInterrupted, type EndedRun, type RecognisedRun } from './runs';

/** A longer one is more likely a server or a job than a check. */
const LONGEST_SCRIPT = 20_000;
/** For one that is named for tests, as a project's own runner is. */
const LONGEST_TEST_SCRIPT = 300_000;

/** A command that can't start its tests has failed within this time. */
const QUICK_FAILURE = 1000;

const listed = (reason: string): CheckProgress => ({ state: 'listed', reason });

export const INTERRUPTED = listed('It was interrupted, so it is replayed only on request.');
export const REPLACED: CheckProgress = { state: 'cancelled', reason: 'A newer check took its place.' };
export const FAILED = listed('It failed, and so was not replayed.');

interface Circumstances {
  isAutomatic: boolean;
  /** No code has changed since the task began or the window opened. */
  isUnchanged: boolean;
  /** The same command has passed here before, so it does start tests. */
  hasPassedBefore: boolean;
}

/** Returns the state of a run that is not replayed unasked, and undefined for one that is. */
export function withoutReplay(
  seen: RecognisedRun,
  run: EndedRun,
  { passed, mayHaveFailed, expectsRunner, duration }: CheckFacts,
  { isAutomatic, isUnchanged, hasPassedBefore }: Circumstances,
): CheckProgress | undefined {
  if (wasInterrupted(run.exitCode)) return INTERRUPTED;
  if (seen.obstacle) return { state: 'done', verdict: 'inconclusive', reason: seen.obstacle };
  if (neverStarted(run.exitCode) && seen.plan.status.nonZeroMeansFailed)
    return listed('A program that it needs was not found, or could not be started.');
  if (seen.unmatched && run.exitCode)
    return listed(`No file matches ${seen.unmatched}, for which the shell refuses a line. Put it in quotes.`);
  if (mayHaveFailed)
    return listed('It was interrupted, or a file of tests did not load. It is replayed on request.');
  if (passed === false) {
    // A missing runner or a mistyped path exits as a failing test does, and only a replay tells them apart.
    const mayNotHaveStarted =
      expectsRunner && !hasPassedBefore && ((duration ?? Infinity) < QUICK_FAILURE || namesMissingPath(seen));
    return mayNotHaveStarted && isAutomatic && !run.doubt ? undefined : FAILED;
  }
  if (!isAutomatic) return listed('Automatic replay is off for this repository.');
  const longest = seen.plan.steps.some(isTestScript) ? LONGEST_TEST_SCRIPT : LONGEST_SCRIPT;
  const isLong = run.isRunning === true || (duration ?? 0) > longest;
  if (seen.plan.kind === 'script' && isLong)
    return listed('A script that runs for long is replayed only on request.');
  if (isUnchanged) return listed('No code has changed, so it is replayed only on request.');
  return run.doubt ? listed(run.doubt) : undefined;
}

/**
 * The commands whose last run on this code failed, and was not replayed. A command that passes later may be a subset
 * that leaves the failing test out, or the same tests started rightly. Only a replay of the failed one tells.
 */
export function unexplainedFailures(code: string, checks: Check[]): Check[] {
  const sameCode = checks.filter((check) => check.code === code);
  return sameCode.filter(
    (check) =>
      check === sameCode.find(({ steps }) => steps === check.steps) &&
      (check.passed === false || (check.mayHaveFailed && !check.isInterrupted)) &&
      check.kind === 'tests' &&
      check.state === 'listed' &&
      !check.doubt,
  );
}
