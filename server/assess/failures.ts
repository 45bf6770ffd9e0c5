// Which tests are known to fail on the code.
import type { TestVerdict } from '../protocol/replay';
import { testId, type CheckOfCode } from './facts';

/** A test that fails on this code, or a failed run whose tests are not known. */
export interface OpenFailure {
  check: CheckOfCode;
  test?: TestVerdict;
}

const isConclusive = ({ report }: CheckOfCode): boolean =>
  report !== undefined && report.verdict !== 'inconclusive';

/** No runner reported a test, and the command passed on neither version, so it may never have started one. */
const showsNoTest = ({ report }: CheckOfCode): boolean =>
  report?.runners.length === 0 &&
  report.tests.every(({ base, candidate }) => base?.outcome !== 'passed' && candidate?.outcome !== 'passed');

/** A mistyped path or a runner that is not installed ends a command before any test has run. */
export function ranNoTest(check: CheckOfCode): boolean {
  const { report, expectsRunner = false } = check;
  return (
    report?.verdict === 'no-tests' || (expectsRunner && showsNoTest(check) && report?.tests.length !== 0)
  );
}

/** When each command, each test and each file of tests last passed, and when any test did. */
function lastPasses(checks: CheckOfCode[]): Map<string, number> {
  const passes = new Map<string, number>();
  const note = (what: string, at = 0): void => void passes.set(what, Math.max(at, passes.get(what) ?? 0));
  for (const check of checks) {
    const { report, reportedAt, seen, steps } = check;
    const passed = report?.tests.filter(({ candidate }) => candidate?.outcome === 'passed') ?? [];
    for (const test of passed)
      for (const what of [`test ${testId(test, check)}`, `file ${test.file}`, 'any']) note(what, reportedAt);
    if (seen?.passed) note(`steps ${steps}`, seen.at);
    if (isConclusive(check) && passed.length > 0 && report?.verdict !== 'failing')
      note(`steps ${steps}`, reportedAt);
  }
  return passes;
}

/** With a command that it guessed, the gate calls a test inconclusive if it already failed on the base as committed. */
function failedBeforeChange(checks: CheckOfCode[]): Set<string> {
  const isOld = ({ verdict, candidate }: TestVerdict): boolean =>
    verdict === 'inconclusive' && candidate?.outcome !== 'passed';
  return new Set(
    checks.flatMap(
      (check) =>
        (check.guessedFrom && check.report?.tests.filter(isOld).map((test) => testId(test, check))) || [],
    ),
  );
}

/** A failure stands until the same test, or the same whole command, passes after it. */
export function openFailures(checks: CheckOfCode[]): OpenFailure[] {
  const passes = lastPasses(checks);
  const passedSince = (what: string, at = 0): boolean => (passes.get(what) ?? 0) > at;
  const old = failedBeforeChange(checks);

  return checks.flatMap((check): OpenFailure[] => {
    const { seen, steps, report, reportedAt } = check;
    const failing = report?.tests.filter(({ verdict }) => verdict === 'failing') ?? [];
    if (ranNoTest(check) || (seen?.passed !== false && failing.length === 0)) return [];
    const since = (seen?.passed === false ? seen.at : reportedAt) ?? 0;
    if (passedSince(`steps ${steps}`, since)) return [];
    // Such a command may simply have been mistyped, so a later run that works takes its place.
    if (showsNoTest(check) && (check.expectsRunner || !seen) && passedSince('any', since)) return [];
    if (failing.length === 0) {
      const explainsIt = (other: CheckOfCode): boolean =>
        other !== check &&
        other.steps === steps &&
        (other.reportedAt ?? 0) > since &&
        (isConclusive(other) || ranNoTest(other));
      return checks.some(explainsIt) ? [] : [{ check }];
    }
    const stillFails = (test: TestVerdict): boolean => {
      const id = testId(test, check);
      const what = test.candidate?.outcome === 'unloaded' ? `file ${test.file}` : `test ${id}`;
      return !passedSince(what, reportedAt) && (check.guessedFrom !== undefined || !old.has(id));
    };
    return failing.filter(stillFails).map((test) => ({ check, test }));
  });
}
