import type { Account, AccountTest } from '../../protocol/account';
import type { Finding } from '../../protocol/findings';
import type { ExaminedHunk, LineRange } from '../../protocol/review';
import { finalReport, type AccountFacts, type CheckOfCode } from './facts';

type AccountHunk = Account['hunks'][number];

/** One check's word on a hunk. */
interface Opinion {
  hunk: ExaminedHunk;
  check: CheckOfCode;
}

const covers = ({ line, endLine }: LineRange, at: number): boolean => line <= at && at <= endLine;

const judgedKeys = (check: CheckOfCode): string[] =>
  check.report?.tests.flatMap(({ key, verdict }) => (verdict ? key : [])) ?? [];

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

function merged([newest, ...older]: [Opinion, ...Opinion[]], knownTests: string[]): AccountHunk {
  const examined = [newest, ...older].filter(({ hunk }) => hunk.state !== 'unexamined');
  const withState = (state: ExaminedHunk['state']): Opinion | undefined =>
    examined.find(({ hunk }) => hunk.state === state);
  const { hunk, check } = withState('backed') ?? withState('unproven') ?? examined[0] ?? newest;
  if (examined.length === 0) return { ...hunk, checkId: check.id };

  const tried = new Set(examined.flatMap((each) => judgedKeys(each.check)));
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
    reason: 'No test that was tried backs it, but not all were tried.',
  };
}

const examinedAtBase = (checks: CheckOfCode[]): CheckOfCode[] =>
  checks.filter((check) => check.isAtBase && finalReport(check)?.examination);

/** A hunk is backed if any test backs it, and unproven or never run only if every test that we know of was tried. */
export function accountHunks(
  { checks, earlierTests = [] }: AccountFacts,
  tests: AccountTest[],
): AccountHunk[] {
  const opinions = new Map<string, [Opinion, ...Opinion[]]>();
  for (const check of examinedAtBase(checks)) {
    for (const hunk of check.report?.examination?.hunks ?? []) {
      const place = [hunk.file, hunk.line, hunk.kind].join();
      const earlier = opinions.get(place);
      if (earlier) earlier.push({ hunk, check });
      else opinions.set(place, [{ hunk, check }]);
    }
  }
  const notRun = tests.filter(({ checkId }) => !checkId).map(({ key }) => key);
  const knownTests = [...earlierTests, ...notRun, ...checks.flatMap(judgedKeys)];
  return [...opinions.values()].map((each) => merged(each, knownTests));
}

/** What the examinations found, less what they said of hunks that other tests speak for. */
export function accountFindings({ checks }: AccountFacts, hunks: AccountHunk[]): Finding[] {
  // The tests of another check that backs the same lines may have noticed the mutant.
  const survivesAll = (file: string, line: number): boolean =>
    examinedAtBase(checks).every(
      ({ report }) =>
        !report?.examination?.search ||
        !report.examination.hunks.some(
          (hunk) => hunk.file === file && covers(hunk, line) && hunk.state === 'backed',
        ) ||
        report.findings.some(
          (each) => each.kind === 'surviving-mutant' && each.file === file && each.line === line,
        ),
    );
  const stands = ({ kind, file, line, endLine }: Finding): boolean => {
    const own = hunks.filter((hunk) => hunk.file === file && covers(hunk, line));
    if (kind === 'unproven-change') return own.some(({ state }) => state === 'unproven');
    if (kind === 'untested-behaviour')
      return own.some(({ state }) => state === 'unproven' || state === 'unreached');
    if (kind === 'surviving-mutant') return survivesAll(file, line);
    if (kind !== 'unreached-change') return true;
    return own.flatMap(neverRun).some((lines) => covers(lines, line) && covers(lines, endLine));
  };
  const found = examinedAtBase(checks).flatMap(({ report }) => report?.findings.filter(stands) ?? []);
  return [...new Map(found.map((one) => [[one.kind, one.file, one.line, one.name].join(), one])).values()];
}
