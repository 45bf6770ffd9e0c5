// Which of the runs that we see are replayed without being asked.
import type { Check, CheckFacts, CheckProgress } from '../ledger/records';
import { neverStarted, passedBy, wasInterrupted, type EndedRun, type RecognisedRun } from './runs';

/** A longer one is more likely a server or a job than a check. */
const LONGEST_SCRIPT = 20_000;

const listed = (reason: string): CheckProgress => ({ state: 'listed', reason });

export const INTERRUPTED = listed('It was interrupted, so it is replayed only on request.');
export const FAILED = listed('It failed, and so was not replayed.');

interface Circumstances {
  isAutomatic: boolean;
  /** No code has changed since the task began or the window opened. */
  isUnchanged: boolean;
}

/** Where a run stands that is not replayed by itself. */
export function withoutReplay(
  seen: RecognisedRun,
  run: EndedRun,
  { isAutomatic, isUnchanged }: Circumstances,
): CheckProgress | undefined {
  if (wasInterrupted(run.exitCode)) return INTERRUPTED;
  if (seen.obstacle) return { state: 'done', verdict: 'inconclusive', reason: seen.obstacle };
  if (neverStarted(run.exitCode) && seen.plan.status.nonZeroMeansFailed)
    return listed('A program that it needs was not found, or could not be started.');
  if (seen.unmatched && run.exitCode)
    return listed(`No file matches ${seen.unmatched}, for which the shell refuses a line. Put it in quotes.`);
  if (passedBy(seen, run.exitCode) === false) return FAILED;
  if (!isAutomatic) return listed('Automatic replay is off for this repository.');
  const isLong = run.isRunning === true || (run.duration ?? 0) > LONGEST_SCRIPT;
  if (seen.plan.kind === 'script' && isLong)
    return listed('A script that runs for long is replayed only on request.');
  if (isUnchanged) return listed('No code has changed, so it is replayed only on request.');
  return run.doubt ? listed(run.doubt) : undefined;
}

/** The last run of the same command on the same code, if it ended alike and its replay left nothing in doubt. */
export function sameRunBefore(run: CheckFacts, earlier: Check[]): Check | undefined {
  const last = earlier.find(({ steps, code }) => steps === run.steps && code === run.code);
  const question = ({ session, passed, asked, carried }: CheckFacts): string =>
    JSON.stringify([session, passed, asked, carried]);
  const isSettled = last?.state === 'done' && ['evidence', 'new-api', 'guard'].includes(last.verdict ?? '');
  const hasSameBase = last?.base?.commit === run.taskBase?.commit;
  return isSettled && hasSameBase && last.observed && question(last) === question(run) ? last : undefined;
}

/**
 * The commands whose last run on this code failed, before another passed. That one may be a subset that leaves the
 * failing test out, or the same tests started rightly. Only a replay of the failed one tells.
 */
export function unexplainedFailures(passing: Check, earlier: Check[]): Check[] {
  const sameCode = earlier.filter(({ code, steps }) => code === passing.code && steps !== passing.steps);
  return sameCode.filter(
    (check) =>
      check === sameCode.find(({ steps }) => steps === check.steps) &&
      check.passed === false &&
      check.kind === 'tests' &&
      check.state === 'listed' &&
      !check.doubt,
  );
}
