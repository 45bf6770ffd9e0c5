import { log } from '../platform/log';
import type { Finding } from '../protocol/findings';
import type { ReplayReport } from '../protocol/replay';
import type { Examination } from '../protocol/review';
import type { FollowUp } from './verdict/follow-up';
import { redactStrings } from '../shell/secrets';
import type { ReviewContext } from './context';
import { Budget } from './budget';
import type { ControlCoverage } from './coverage/of-control';
import { HunkExaminer } from './examine-hunks';
import { findingsOfHunks } from './hunk-findings';
import { findHunks, type Hunk } from '../change/hunks/hunks';
import type { ReviewLanguage } from './language';
import { searchChange } from './search';
import { SourceParser } from '../change/source/parser';
import { reviewSyntax } from './syntax';
import { OldTestReview } from './weakened';

interface ExamineOptions {
  /** Milliseconds for the examination's own runs. By default it follows from how long the check takes. */
  budget?: number;
  /** Given to the replay too, as its `instrumentControl`. */
  coverage?: ControlCoverage;
  /** Of the search for witnesses and surviving mutants. When `asked` for, it takes longer and needs no barrier. */
  search?: 'off' | 'asked';
}

const OBSTACLES: Partial<Record<ReplayReport['verdict'], string>> = {
  failing: 'The check fails with the change.',
  flaky: 'The check is flaky.',
  inconclusive: 'The check could not be replayed fairly.',
  'no-tests': 'No test ran.',
};

const NO_BARRIER = 'This system has no barrier, so altered code runs only when you ask for a replay.';

function unexamined(hunks: Hunk[], reason: string): Omit<Examination, 'budget'> {
  return {
    hunks: hunks
      .filter(({ isWiring }) => !isWiring)
      .map(({ file, kind, name, line, endLine }) => ({
        file,
        kind,
        name,
        line,
        endLine,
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
    if (isReaching === undefined) return test;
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

async function examine(
  languages: readonly ReviewLanguage[],
  report: ReplayReport,
  replay: ReviewContext,
  hunks: Hunk[],
  options: ExamineOptions,
): Promise<{ examined: ReplayReport; isTracedInPart: boolean }> {
  const { store, base, snapshot, config, split } = replay;
  const budget = new Budget(replay, options.budget);
  const syntax = await reviewSyntax(languages, store, base.commit, snapshot.commit, config, split);
  // An error outranks the warnings, so it has the first call on the budget.
  const oldTests = replay.mayAlterCode ? await OldTestReview.of(report, replay, budget) : undefined;
  await oldTests?.reviewEdits(hunks);

  const mayBeBacked =
    report.verdict !== 'failing' && report.tests.some(({ verdict }) => verdict === 'new-api');
  const obstacle = replay.mayAlterCode ? (mayBeBacked ? undefined : OBSTACLES[report.verdict]) : NO_BARRIER;
  const examiner = obstacle === undefined ? new HunkExaminer(replay, report, hunks, budget) : undefined;
  const examination =
    (await examiner?.examine(options.coverage?.of(replay))) ?? unexamined(hunks, obstacle ?? '');
  const reasons = examiner && withGuardReasons(report, await examiner.guardsReaching());
  await oldTests?.reviewCommand();
  const ofHunks = await findingsOfHunks(examination.hunks, hunks, replay);
  const ofOldTests = oldTests?.findings ?? [];
  // A skipped test that also fails is an error, which says all that the warning would.
  const isOutranked = ({ kind, file, line }: Finding): boolean =>
    kind === 'loosened-check' &&
    ofOldTests.some(
      (other) => other.kind === 'weakened-test' && other.file === file && Math.abs(other.line - line) < 3,
    );
  const findings = [...ofOldTests, ...syntax.filter((each) => !isOutranked(each)), ...ofHunks];
  const cutShort = oldTests?.isCutShort
    ? [`The base's own tests were not all tried on the change. ${budget.excuse}`]
    : [];
  const { usage } = budget;
  for (const { kind, file, line } of findings) log('review', `${file}:${line} gets ${kind}.`);
  for (const { file, line, state, reason } of examination.hunks)
    log('review', `${file}:${line} is ${state}: ${reason}`);
  for (const [key, { backs, backsNothingBecause }] of examiner?.backing ?? [])
    log('review', `${key} ${backs ? 'backs the change.' : `backs nothing: ${backsNothingBecause}`}`);
  const examined = {
    ...report,
    ...reasons,
    tests: (reasons ?? report).tests.map((test) => ({ ...test, ...examiner?.backing.get(test.key) })),
    findings: [...report.findings, ...findings],
    notes: [...report.notes, ...cutShort],
    examination: { ...examination, budget: usage },
    timing: { total: report.timing.total + usage.spent, tests: Math.round(replay.timeInTests()) },
  };
  return {
    examined: {
      ...examined,
      ...redactStrings({ findings: examined.findings, examination: examined.examination }, replay.redact),
    },
    isTracedInPart: examiner?.isTracedInPart ?? false,
  };
}

/** Goes on from a verdict to what the tests say about each part of the change. */
export function examineChange(languages: readonly ReviewLanguage[], options: ExamineOptions = {}): FollowUp {
  return async (report, finished, publish) => {
    const replay = { ...finished, parser: new SourceParser(languages) };
    const hunks = await findHunks(replay.parser, replay.change, replay.config);
    const { examined, isTracedInPart } = await examine(languages, report, replay, hunks, options);
    // A test that was left out might kill a mutant, or give a witness's input.
    if (options.search === 'off' || report.isPartial || !examined.examination) return examined;
    publish?.(examined);
    const { findings, summary: search } = await searchChange(examined, replay, hunks, {
      isAsked: options.search === 'asked',
      isTracedInPart,
    });
    return {
      ...examined,
      findings: [...examined.findings, ...redactStrings(findings, replay.redact)],
      examination: { ...examined.examination, search },
      timing: { total: examined.timing.total + search.spent, tests: Math.round(replay.timeInTests()) },
    };
  };
}
