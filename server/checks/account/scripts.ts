// What a script's replay counts for in the account.
import { isNamedLikeTests, testFolderOf } from '../../change/sides';
import type { Check } from '../../ledger/records';
import type { ObjectStore } from '../../project/store';
import type { ReplayReport } from '../../protocol/replay';
import { failsWithoutChange, tellsApart } from '../../protocol/verdicts';
import { isNamedForTests } from '../../shell/roles';
import type { CodeState } from '../code-state';

/** Most scripts that an agent runs check nothing, so one that nobody asked about counts only if it runs the change. */
export const isUnaskedScript = ({ kind, observed, source }: Check): boolean =>
  kind === 'script' && observed && source !== 'request';

/** An unasked script that is none of the project's tests. */
export const isTryout = (check: Check): boolean => isUnaskedScript(check) && !check.isTestScript;

/**
 * It passed in the project, and in these runs its command failed neither before the change nor on the same code.
 * Unless tests changed, it is nearly always a guard. A failure on a draft of the change says nothing about that.
 */
export const hasOnlyPassed = ({ passed, steps, code }: Check, checks: Check[]): boolean =>
  passed === true &&
  !checks.some(
    (other) =>
      other.steps === steps && other.passed === false && (other.failedBeforeChange ?? other.code === code),
  );

/** The script tells the two versions apart, or runs the changed code and notices nothing. */
export function saysSomething({ verdict, tests: [script] }: ReplayReport): boolean {
  // Coverage can miss a process that the script starts, and an examination then still finds that it depends on the change.
  if (script?.runsChange === false) return script.backs === true;
  return tellsApart(verdict) || (verdict === 'guard' && script?.runsChange === true);
}

/**
 * Whether nothing would repeat this check later: its script is in the line or outside the project, or is new and in no
 * folder of tests, or is a program of the project that was run by hand.
 */
export function isThrowaway(check: Check, report: ReplayReport | undefined): boolean {
  if (check.kind !== 'script' || report?.runners.length) return false;
  if (!report) return check.scripts !== undefined || isTryout(check);
  const { tests, split, replayed } = report;
  const runsTestFile = split.some(
    ({ path, side }) => side === 'test' && testFolderOf(path) && replayed.split(' ').includes(path),
  );
  const isLasting = (file: string): boolean =>
    testFolderOf(file) !== undefined ||
    (!split.some(({ path, status }) => path === file && status === 'added') &&
      (!isUnaskedScript(check) || isNamedLikeTests(file) || isNamedForTests(file)));
  return !runsTestFile && !tests.some(({ file }) => file && isLasting(file));
}

/** What a script checks of each part of a change is lost with the script, so it is examined only where the answer depends on it. */
export function isWorthExamining(check: Check, report: ReplayReport): boolean {
  if (!isUnaskedScript(check)) return true;
  const { verdict, tests, split } = report;
  const editsOldTests = split.some(({ side, status }) => side === 'test' && status !== 'added');
  const isPlainlyShown =
    verdict === 'evidence' && tests[0]?.runsChange === true && isThrowaway(check, report);
  return failsWithoutChange(verdict) && (editsOldTests || !isPlainlyShown);
}

/** Whether a new script that the check ran has been edited or deleted since. */
export async function isScriptChanged(
  store: ObjectStore,
  { id, scripts, snapshot }: Check,
  now: CodeState,
): Promise<boolean> {
  if (now.discarded?.includes(id)) return true;
  if (!scripts) return false;
  const [then, present] = await Promise.all([store.files(snapshot.commit), store.files(now.snapshot.commit)]);
  return scripts.some((file) => then.get(file)?.oid !== present.get(file)?.oid);
}
