import type { TestVerdict } from '../../protocol/replay';
import { finalReport, identityOf, type CheckOfCode } from './facts';

/** A test that fails on this code, or a failed run whose tests are not known. */
export interface OpenFailure {
  check: CheckOfCode;
  test?: TestVerdict;
}

const isFair = (check: CheckOfCode): boolean => {
  const report = finalReport(check);
  return report !== undefined && report.verdict !== 'inconclusive';
};

/** A mistyped path or a missing runner ends a command before any test has run. */
function ranNoTest(check: CheckOfCode): boolean {
  const report = finalReport(check);
  return report?.verdict === 'no-tests' || (check.expectsRunner === true && report?.runners.length === 0);
}

/** When each command, each test and each file of tests last passed. */
function lastPasses(checks: CheckOfCode[]): Map<string, number> {
  const passes = new Map<string, number>();
  const note = (what: string, at = 0): void => void passes.set(what, Math.max(at, passes.get(what) ?? 0));
  for (const check of checks) {
    const report = finalReport(check);
    const passed = report?.tests.filter(({ candidate }) => candidate?.outcome === 'passed') ?? [];
    for (const test of passed) {
      note(`test ${identityOf(test, check)}`, check.reportedAt);
      note(`file ${test.file}`, check.reportedAt);
    }
    if (passed.length > 0) note('any', check.reportedAt);
    if (check.seen?.passed) note(`steps ${check.steps}`, check.seen.at);
    if (isFair(check) && passed.length > 0 && report?.verdict !== 'failing')
      note(`steps ${check.steps}`, check.reportedAt);
  }
  return passes;
}

/** What is known to fail on this code. A failure stands until the same test, or the same whole command, passes after it. */
export function openFailures(checks: CheckOfCode[]): OpenFailure[] {
  const passes = lastPasses(checks);
  const passedSince = (what: string, at = 0): boolean => (passes.get(what) ?? 0) > at;

  return checks.flatMap((check): OpenFailure[] => {
    const failedAt = check.seen?.passed === false ? check.seen.at : undefined;
    const failing = finalReport(check)?.tests.filter(({ verdict }) => verdict === 'failing') ?? [];
    if (failedAt === undefined && failing.length === 0) return [];
    const since = failedAt ?? check.reportedAt;
    if (passedSince(`steps ${check.steps}`, since)) return [];
    if (ranNoTest(check)) return passedSince('any', since) ? [] : [{ check }];
    if (failing.length === 0) {
      // A later replay of the same command has found which of its tests fail.
      const isExplained = checks.some(
        (other) =>
          other !== check &&
          other.steps === check.steps &&
          (isFair(other) || ranNoTest(other)) &&
          (other.reportedAt ?? 0) > (since ?? 0),
      );
      return isExplained ? [] : [{ check }];
    }
    return failing
      .filter((test) => {
        const what =
          test.candidate?.outcome === 'unloaded' ? `file ${test.file}` : `test ${identityOf(test, check)}`;
        return !passedSince(what, check.reportedAt);
      })
      .map((test) => ({ check, test }));
  });
}
