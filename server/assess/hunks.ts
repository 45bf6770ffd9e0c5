// What the examinations of several checks say together about each part of the change.
import type { AccountHunk, AccountTest } from '../protocol/account';
import type { Finding } from '../protocol/findings';
import type { ExaminedHunk, LineRange } from '../protocol/review';
import { isJudged, replayedAtBase, testId, type CheckOfCode, type Facts, type Replayed } from './facts';

/** What one check found about a hunk. */
interface HunkResult {
  hunk: ExaminedHunk;
  check: CheckOfCode;
}

const covers = ({ line, endLine }: LineRange, at: number): boolean => line <= at && at <= endLine;

const keysRunBy = ({ report }: CheckOfCode): string[] =>
  report?.tests.flatMap(({ key, verdict }) => (verdict ? key : [])) ?? [];

const neverRun = ({ state, line, endLine, unreached }: ExaminedHunk): LineRange[] =>
  state === 'unreached' ? [{ line, endLine }] : unreached;

function overlap(some: LineRange[], others: LineRange[]): LineRange[] {
  return some
    .flatMap((one) =>
      others.map((other) => ({
        line: Math.max(one.line, other.line),
        endLine: Math.min(one.endLine, other.endLine),
      })),
    )
    .filter(({ line, endLine }) => line <= endLine);
}

/** The checks whose examination counts, newest first. A later one of the same command that went as far replaces it. */
function examinedChecks(checks: CheckOfCode[]): Replayed[] {
  const examined = replayedAtBase(checks).filter(({ report }) => report.examination);
  const replaces = ({ steps, isSubset, report }: Replayed, earlier: Replayed): boolean =>
    steps === earlier.steps &&
    !isSubset &&
    report.examination?.hunks.every(({ state }) => state !== 'unexamined') === true &&
    (report.examination.search !== undefined || !earlier.report.examination?.search);
  return examined
    .filter((check, at) => !examined.slice(at + 1).some((later) => replaces(later, check)))
    .reverse();
}

/** Whether a later replay has changed one of the verdicts on which this check's examination rested. */
function isContradicted(check: Replayed, standing: Map<string, AccountTest>): boolean {
  return check.report.tests.some((test) => {
    const now = standing.get(testId(test, check));
    return now !== undefined && isJudged(test) && now.verdict !== test.verdict;
  });
}

function merged([newest, ...older]: [HunkResult, ...HunkResult[]], knownTests: string[]): AccountHunk {
  const examined = [newest, ...older].filter(({ hunk }) => hunk.state !== 'unexamined');
  const withState = (state: ExaminedHunk['state']): HunkResult | undefined =>
    examined.find(({ hunk }) => hunk.state === state);
  const { hunk, check } = withState('backed') ?? withState('unproven') ?? examined[0] ?? newest;
  if (examined.length === 0) return { ...hunk, checkId: check.id };

  const tried = new Set(examined.flatMap((each) => keysRunBy(each.check)));
  const isAllTried =
    examined.some((each) => !each.check.isSubset) && knownTests.every((key) => tried.has(key));
  const keysOf = (field: 'backedBy' | 'reachedBy'): string[] => [
    ...new Set(examined.flatMap((each) => each.hunk[field] ?? [])),
  ];
  const whole = {
    ...hunk,
    checkId: check.id,
    backedBy: keysOf('backedBy'),
    reachedBy: hunk.reachedBy && keysOf('reachedBy'),
    unreached: isAllTried ? examined.map((each) => neverRun(each.hunk)).reduce(overlap) : [],
  };
  if (hunk.state === 'backed' || isAllTried) return whole;
  return {
    ...whole,
    state: 'unexamined',
    isUnreachedSoFar: hunk.state === 'unreached' || undefined,
    reason: 'No test that was tried backs it, but not all were tried.',
  };
}

/** A hunk is backed if any test backs it. It is unproven or never run only if every known test was tried. */
export function accountHunks({ checks, earlierTests = [] }: Facts, tests: AccountTest[]): AccountHunk[] {
  const checkOf = new Map(checks.map((check) => [check.id, check]));
  const standing = new Map(
    tests.flatMap((test) => {
      const check = checkOf.get(test.checkId ?? '');
      return check ? [[testId(test, check), test] as const] : [];
    }),
  );
  const results = new Map<string, [HunkResult, ...HunkResult[]]>();
  for (const check of examinedChecks(checks).filter((each) => !isContradicted(each, standing))) {
    for (const hunk of check.report.examination?.hunks ?? []) {
      const place = [hunk.file, hunk.line, hunk.kind].join();
      const newer = results.get(place);
      if (newer) newer.push({ hunk, check });
      else results.set(place, [{ hunk, check }]);
    }
  }
  const notRun = tests.filter(({ checkId }) => !checkId).map(({ key }) => key);
  const lasting = checks.filter(({ isThrowaway }) => !isThrowaway);
  const knownTests = [...earlierTests, ...notRun, ...lasting.flatMap(keysRunBy)];
  return [...results.values()].map((each) => merged(each, knownTests));
}

/** All findings, each once. A warning about a hunk is left out if the tests of another check cover that hunk. */
export function accountFindings({ checks, findings = [] }: Facts, hunks: AccountHunk[]): Finding[] {
  const reports = examinedChecks(checks).map(({ report }) => report);
  // A mutant has survived only if every search over its lines says so.
  const survivesAll = (file: string, line: number): boolean =>
    reports.every(
      (report) =>
        !report.examination?.search ||
        !report.examination.hunks.some(
          (hunk) => hunk.file === file && covers(hunk, line) && hunk.state === 'backed',
        ) ||
        report.findings.some(
          (each) => each.kind === 'surviving-mutant' && each.file === file && each.line === line,
        ),
    );
  // A test that one of the project's commands leaves out may belong to another.
  const isRunElsewhere = (file: string, name: string): boolean =>
    replayedAtBase(checks).some(
      ({ report, isSubset }) =>
        !isSubset &&
        report.examination?.picksTests === false &&
        !report.findings.some((each) => each.kind === 'test-not-run' && each.file === file) &&
        report.tests.some((test) => test.file === file && test.verdict && test.name.includes(name)),
    );
  const stands = ({ kind, file, name, line, endLine }: Finding): boolean => {
    if (kind === 'test-not-run') return !isRunElsewhere(file, name);
    const own = hunks.filter((hunk) => hunk.file === file && covers(hunk, line));
    if (kind === 'unproven-change') return own.some(({ state }) => state === 'unproven');
    if (kind === 'untested-behaviour')
      return own.some(({ state }) => state === 'unproven' || state === 'unreached');
    if (kind === 'surviving-mutant') return survivesAll(file, line);
    if (kind !== 'unreached-change') return true;
    return own.flatMap(neverRun).some((lines) => covers(lines, line) && covers(lines, endLine));
  };
  const found = reports.flatMap((report) => report.findings.filter(stands));
  return [
    ...findings,
    ...new Map(found.map((one) => [[one.kind, one.file, one.line, one.name].join(), one])).values(),
  ];
}
