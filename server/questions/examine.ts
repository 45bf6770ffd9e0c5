import { findHunks, functionNameOf, type Hunk } from '../change/hunks/hunks';
import { treeOf } from '../change/tree';
import { functionsIn, type NamedFunction } from '../change/source/functions';
import { Budget } from '../lab/budget';
import type { TestRun } from '../lab/results';
import { log } from '../platform/log';
import { globMatcher } from '../project/config';
import type { Finding } from '../protocol/findings';
import type { ReplayReport } from '../protocol/replay';
import type { Examination, ExaminedHunk } from '../protocol/review';
import { redactStrings } from '../shell/secrets';
import type { ReviewContext } from './context';
import { coverageOfHunk } from './coverage/of-hunk';
import type { Coverage } from './coverage/tool';
import { HunkExaminer } from './examine-hunks';
import { findingsOfHunks } from './hunk-findings';
import { withMocks, withWeakAssertions } from './mocks';
import { searchChange } from './search';
import { findTestsNotRun, isPickedByHand } from './tests-not-run';
import { findUnusedCode } from './unused';
import { useFinder } from './unused/uses';
import { findSuspicions } from './syntax';
import { judgeSuspicions, runProbes } from './syntax/proof';
import { reviewOldTests } from './weakened';

export interface ExamineOptions {
  /** Milliseconds for the examination's own runs. By default it follows from how long the check takes. */
  budget?: number;
  /** Of the search for witnesses and surviving mutants. When `asked` for, it takes longer and needs no barrier. */
  search?: 'off' | 'asked';
}

/** The default budget is the larger of this time and this many runs of the check. */
const USUAL_BUDGET = { time: 90_000, runs: 8 };

const OBSTACLES: Partial<Record<ReplayReport['verdict'], string>> = {
  failing: 'The check fails with the change.',
  flaky: 'The check is flaky.',
  inconclusive: 'The check could not be replayed fairly.',
  'no-tests': 'No test ran.',
};

const NO_BARRIER =
  'This system cannot isolate a replay, so altered code runs only when you ask for a replay.';

function unexamined(hunks: Hunk[], reason: string): Omit<Examination, 'budget'> {
  return {
    hunks: hunks
      .filter(({ isWiring }) => !isWiring)
      .map((hunk) => ({
        file: hunk.file,
        kind: hunk.kind,
        name: functionNameOf(hunk),
        line: hunk.line,
        endLine: hunk.endLine,
        state: 'unexamined',
        reason,
        backedBy: [],
        unreached: [],
      })),
    newCodeUnnoticed: false,
  };
}

function withGuardReasons(
  report: ReplayReport,
  reaches: Map<string, boolean>,
): Pick<ReplayReport, 'tests' | 'reason'> {
  const tests = report.tests.map((test) => {
    const isReaching = reaches.get(test.key);
    if (isReaching === undefined || !test.base) return test;
    return {
      ...test,
      reason: `${test.reason} It ${isReaching ? 'reaches the change, runs it and notices nothing' : 'never reaches the change'}.`,
    };
  });
  const answers = report.tests.filter(({ verdict }) => verdict).map(({ key }) => reaches.get(key));
  const summary = answers.includes(true)
    ? ' The check reaches the change, runs it and notices nothing.'
    : answers.includes(undefined)
      ? ''
      : ' The check never reaches the change.';
  return { tests, reason: report.reason + (report.verdict === 'guard' ? summary : '') };
}

/** The new code that nothing uses, and the new tests that don't run, unless a `known` finding already says so. */
async function findIdleCode(replay: ReviewContext, known: Finding[]): Promise<Finding[]> {
  const { store, snapshot, parser, split, rules, config, change } = replay;
  const { candidate } = change;
  const base = treeOf(store, await store.files(replay.base.commit));
  const findUses = useFinder(store, snapshot.commit, candidate, rules);
  const isKnown = ({ file, line }: Finding): boolean =>
    known.some(
      (other) =>
        /^(loosened-check|weakened-test)$/.test(other.kind) &&
        other.file === file &&
        Math.abs(other.line - line) < 3,
    );
  const findings = [
    ...(await findUnusedCode(split, { parser, base, candidate, findUses })),
    ...(await findTestsNotRun(replay)).filter((finding) => !isKnown(finding)),
  ];
  return findings.filter(({ file }) => !globMatcher(config.ignore)(file));
}

/** The changed functions that a test may run. Returns none if it may also run changed code outside a function. */
function functionsRunBy({ key }: TestRun, hunks: Hunk[], coverage: Coverage | undefined): NamedFunction[] {
  const run = hunks.filter(
    (hunk) => !hunk.isWiring && ((coverage && coverageOfHunk(hunk, coverage))?.tests?.has(key) ?? true),
  );
  if (run.some(({ fn }) => !fn)) return [];
  return run.flatMap(({ fn, line, endLine }) =>
    (fn ? functionsIn(fn.node.source) : []).filter(
      ({ node: { span } }) => span.line <= endLine && line <= span.endLine,
    ),
  );
}

export interface ExaminedChange {
  report: ReplayReport;
  hunks: Hunk[];
}

/** Goes on from a verdict to what the tests say about each part of the change. */
export async function examineChange(
  report: ReplayReport,
  replay: ReviewContext,
  options: ExamineOptions,
  coverage: Coverage | undefined,
): Promise<ExaminedChange> {
  const { store, base, snapshot, config, split, parser, control } = replay;
  const { languages } = parser;
  const hunks = await findHunks(parser, replay.change, config, replay.split);
  const usual = Math.max(USUAL_BUDGET.time, Math.round(USUAL_BUDGET.runs * control.duration));
  const budget = new Budget(replay.lab, options.budget ?? usual);
  const mayAlterCode = replay.barrier !== undefined || !replay.request.isUnasked;
  const suspicions = await findSuspicions(languages, store, base.commit, snapshot.commit, config, split);
  // What may be an error has the first call on the budget.
  const { findings: ofOldTests, untried } = mayAlterCode
    ? await reviewOldTests({
        report,
        replay,
        budget,
        functionsRunBy: (test) => functionsRunBy(test, hunks, coverage),
      })
    : { findings: [], untried: undefined };
  const noticed = await runProbes(mayAlterCode ? suspicions : [], report, replay, budget);

  const mayBeBacked =
    report.verdict !== 'failing' && report.tests.some(({ verdict }) => verdict === 'new-api');
  const obstacle = mayAlterCode ? (mayBeBacked ? undefined : OBSTACLES[report.verdict]) : NO_BARRIER;
  const examiner = obstacle === undefined ? new HunkExaminer(replay, report, hunks, budget) : undefined;
  const examination = (await examiner?.examine(coverage, usual)) ?? unexamined(hunks, obstacle ?? '');
  const reasons = examiner && withGuardReasons(report, await examiner.guardsReaching());
  examination.hunks = await withMocks(examination.hunks, replay);
  const ofHunks = await findingsOfHunks(examination.hunks, hunks, replay);
  const syntax = judgeSuspicions(suspicions, noticed, examination.hunks);
  // A skipped test that also fails is an error, which says all that the warning would.
  const isOutranked = ({ kind, file, line }: Finding): boolean =>
    kind === 'loosened-check' &&
    ofOldTests.some(
      (other) => other.kind === 'weakened-test' && other.file === file && Math.abs(other.line - line) < 3,
    );
  const ofTests = [...ofOldTests, ...syntax.filter((each) => !isOutranked(each))];
  const findings = [...ofTests, ...(await findIdleCode(replay, ofTests)), ...ofHunks];
  const { usage } = budget;
  for (const { kind, file, line } of findings) log('review', `${file}:${line} gets ${kind}.`);
  for (const { file, line, state, reason } of examination.hunks)
    log('review', `${file}:${line} is ${state}: ${reason}`);
  for (const [key, { backs, backsNothingBecause }] of examiner?.backing ?? [])
    log('review', `${key} ${backs ? 'backs the change.' : `backs nothing: ${backsNothingBecause}`}`);
  const examined = {
    ...report,
    ...reasons,
    tests: await withWeakAssertions(
      (reasons ?? report).tests.map((test) => ({ ...test, ...examiner?.backing.get(test.key) })),
      replay,
    ),
    findings: [...report.findings, ...findings],
    examination: { ...examination, budget: usage, untried, picksTests: isPickedByHand(replay) },
    timing: { total: report.timing.total + usage.spent, tests: Math.round(replay.executor.timeInTests) },
  };
  return {
    hunks,
    report: {
      ...examined,
      ...redactStrings({ findings: examined.findings, examination: examined.examination }, replay.redact),
    },
  };
}

/** Adds what the search for witnesses and surviving mutants finds. */
export async function searchAfter(
  { report, hunks }: ExaminedChange,
  replay: ReviewContext,
  options: ExamineOptions,
): Promise<ReplayReport> {
  const isAsked = options.search === 'asked';
  const { findings, summary: search } = await searchChange(report, replay, hunks, {
    isAsked,
  });
  return {
    ...report,
    findings: [...report.findings, ...redactStrings(findings, replay.redact)],
    examination: report.examination && { ...report.examination, search },
    timing: { total: report.timing.total + search.spent, tests: Math.round(replay.executor.timeInTests) },
  };
}

const isChecked = ({ state, unreached }: ExaminedHunk): boolean =>
  state === 'backed' && unreached.length === 0;

/** Whether a test backs the change, and no other test could add to what is known of any hunk. */
export const isAllChecked = ({ tests, examination }: ReplayReport): boolean =>
  tests.some(({ backs }) => backs) && examination?.hunks.every(isChecked) === true && !examination.untried;

/** The report of some of the tests, without what only all of them can show: that no test runs or checks a hunk. */
export function withOpenHunksPending(report: ReplayReport): ReplayReport {
  const reason = 'Only the test files nearest the change have run so far.';
  const hunks = (report.examination?.hunks ?? []).map((hunk): ExaminedHunk => ({
    ...hunk,
    unreached: [],
    ...(hunk.state !== 'backed' && { state: 'unexamined', reason }),
  }));
  return {
    ...report,
    findings: report.findings.filter(({ kind }) => kind !== 'unreached-change' && kind !== 'unproven-change'),
    examination: report.examination && { ...report.examination, hunks },
  };
}
