// Runs the base's own tests on the change, and reports those that the change breaks and then edits or puts aside.
import { isTooling } from '../../change/files';
import { crashingIn } from '../../change/hunks/stubs';
import { removedNames, usesAny } from '../../change/removed-api';
import type { NamedFunction } from '../../change/source/functions';
import { treeOf } from '../../change/tree';
import { filesOf } from '../../change/variants';
import type { Budget } from '../../lab/budget';
import type { Lab, ObserveOptions } from '../../lab/lab';
import { observe } from '../../lab/observe';
import { isParentOf } from '../../lab/contrast/sightings';
import { stageOf } from '../../lab/order';
import { COMMAND_KEY, type RunResult, type TestRun } from '../../lab/results';
import { globMatcher } from '../../project/config';
import type { FileSet } from '../../project/store';
import type { Finding } from '../../protocol/findings';
import type { ReplayReport } from '../../protocol/replay';
import type { ReviewContext } from '../context';
import { causeOf, isAssertionFailure } from '../verdict/causes';
import { fateOf, mayBeEvidence, type Fate, type PresentTest } from './fate';
import { DEEDS, OldTestFindings } from './findings';
import { mayWeaken, RUNNER_SETTINGS } from './may-weaken';
import { testCommandIn, withOldTests } from './old-tests';
import { keptParameters, passesRemovedArgument } from './removed-parameters';
import { rewrittenLines } from './rewritten';
import { TestCode } from './versions';

const PROGRESS = 'Running the old tests with the change';
const TASK_FILE = /(^|\/)((GNU)?[mM]akefile|[jJ]ustfile|Taskfile\.\w+|[\w-]*test[\w-]*\.sh)$/;
/** The old tests could not all be tried. The message is a sentence that says why. */
class Untried extends Error {}

interface OldTestQuestion {
  report: ReplayReport;
  replay: ReviewContext;
  budget: Budget;
  /** The changed functions that this test runs, as far as that is known. */
  functionsRunBy(test: TestRun): NamedFunction[];
}

const failuresIn = ({ tests }: RunResult): TestRun[] => {
  const failed = [...tests.values()].filter(
    ({ outcome }) => outcome === 'failed' || outcome === 'unfinished',
  );
  return failed.filter((test) => !failed.some((other) => isParentOf(test, other)));
};

class OldTestReview {
  readonly reporter: OldTestFindings;
  /** The keys of the old tests that a run has reported. */
  private readonly tried = new Set<string>();
  private removed?: [names: Set<string>, keptParameters: Map<string, number>];

  constructor(
    private readonly question: OldTestQuestion,
    private readonly versions: [before: TestCode, after: TestCode],
    /** The candidate with the base's test side. */
    private readonly files: FileSet,
    /** The edited files that may ask less of the code than they did. */
    private readonly edited: string[],
  ) {
    this.reporter = new OldTestFindings(versions, edited, (test) => this.cannotFail(test));
  }

  async review(): Promise<void> {
    const { replay } = this.question;
    const [before] = this.versions;
    const testFiles: string[] = [];
    for (const file of this.edited) if ((await before.testsIn(file)).length > 0) testFiles.push(file);
    // Settings, a helper or data may serve any test.
    const editsSupport = testFiles.length < this.edited.length;
    if (this.edited.length > 0) {
      // A warm runner's failures count only if they pass on the base, which those of a failing check may not.
      const warm = { mayBeWarm: replay.control.exitCode === 0, control: before.tree.files };
      const first =
        (!editsSupport && (await this.runOnly(testFiles, warm))) || (await this.run(this.files, warm));
      const ran = new Set(
        [...first.tests.values(), ...replay.control.tests.values()].map(({ file }) => file),
      );
      const leftOut = testFiles.filter((file) => !ran.has(file));
      // Their command can be found only while the sandbox holds the old tests.
      const lab = leftOut.length > 0 ? await replay.labForFiles(leftOut) : undefined;
      await this.judge(first, replay.lab);
      if (lab) await this.reviewLeftOut(leftOut, lab);
    }
    const editsTooling = replay.split.some(({ path }) => isTooling(path) || RUNNER_SETTINGS.test(path));
    if (replay.change.production.length > 0 && (editsSupport || editsTooling))
      await this.reviewOwnCommand(editsSupport, testFiles.length > 0);
  }

  private inTime<T>(result: T | undefined): T {
    if (result === undefined) throw new Untried(this.question.budget.excuse);
    return result;
  }

  private async run(files: FileSet, options?: ObserveOptions, lab?: Lab): Promise<RunResult> {
    return this.inTime(await this.question.budget.run(PROGRESS, files, options, lab));
  }

  /** Of a slow check, runs only these test files. Returns undefined if they may need the others. */
  private async runOnly(files: string[], warm: ObserveOptions): Promise<RunResult | undefined> {
    const { replay } = this.question;
    const stage = stageOf(replay, replay.control, files);
    const run = stage && (await this.run(this.files, { ...warm, stage }));
    const ran = new Set([...(run?.tests.values() ?? [])].map(({ file }) => file));
    if (!run || run.loadErrors.length > 0 || !files.every((file) => ran.has(file))) return undefined;
    const failed = failuresIn(run);
    const onBase =
      failed.length > 0 ? await this.run(this.versions[0].tree.files, { ...warm, stage }) : undefined;
    return failed.every(({ key }) => onBase?.tests.get(key)?.outcome === 'passed') ? run : undefined;
  }

  /** Edited or deleted test files that the check does not run. */
  private async reviewLeftOut(files: string[], lab: Lab): Promise<void> {
    const candidate = this.question.replay.change.candidate.files;
    const now = files.some((file) => candidate.has(file)) ? await this.run(candidate, {}, lab) : undefined;
    if (now?.runners.length === 0 || now?.loadErrors.length) return;
    await this.judge(await this.run(this.files, {}, lab), lab, now, ({ file }) => files.includes(file));
  }

  /** Finds broken tests that the base's own command runs, and the check does not. */
  private async reviewOwnCommand(editsSupport: boolean, editsTests: boolean): Promise<void> {
    const { replay, report, budget } = this.question;
    const [before, after] = this.versions;
    const [old, now] = [await testCommandIn(before.tree, replay), await testCommandIn(after.tree, replay)];
    const isNeeded = old.spelledOut !== now.spelledOut || (editsSupport && old.usual !== report.command);
    const lab = isNeeded && old.spelledOut !== '' ? await replay.labForLine(old.spelledOut) : undefined;
    if (!lab) return;
    const options = { deadline: Infinity };
    const first = await this.run(this.files, options, lab);
    const tests: TestRun[] = [];
    for (const test of failuresIn(first)) {
      // An exit status can't tell a broken test from one whose expectation was rewritten.
      const isSuspect =
        test.key === COMMAND_KEY
          ? !editsTests && report.verdict !== 'failing'
          : !replay.control.tests.has(test.key) &&
            !this.tried.has(test.key) &&
            (await this.failsByBehaviour(test));
      if (isSuspect) tests.push(test);
    }
    if (tests.length === 0) return;
    const comparison = { tests, there: this.files, here: before.tree.files, first, options };
    const results = this.inTime(await budget.contrast(PROGRESS, comparison, lab));
    const broken = tests.filter(({ key }) => results.get(key)?.kind === 'fails');
    // An edited helper may be all that such a test needed.
    const mended =
      broken.length > 0 && editsSupport ? await this.run(after.tree.files, options, lab) : undefined;
    for (const test of broken) {
      if (test.key !== COMMAND_KEY && mended?.tests.get(test.key)?.outcome === 'passed') continue;
      const file = test.file || (this.edited[0] ?? replay.change.production[0] ?? '');
      await this.reporter.reportWeakened({ ...test, file }, DEEDS.deselected);
    }
  }

  /** `first` ran the old tests on the change. `now` ran the change's own version of those that the check leaves out. */
  private async judge(
    first: RunResult,
    lab: Lab,
    now?: RunResult,
    isAsked?: (test: TestRun) => boolean,
  ): Promise<void> {
    const { replay, report, budget } = this.question;
    const base = this.versions[0].tree.files;
    const verdicts = new Map(report.tests.map(({ key, verdict }) => [key, verdict]));
    const isEdited = (file: string): boolean => replay.split.some(({ path }) => path === file);
    const present = [...replay.control.tests.values(), ...(now?.tests.values() ?? [])].map(
      (test): PresentTest => ({
        ...test,
        verdict: verdicts.get(replay.redact(test.key)),
        isNew: !base.has(test.file) || (isEdited(test.file) && !first.tests.has(test.key)),
      }),
    );
    const fates = new Map<TestRun, Fate>();
    for (const test of failuresIn(first).filter((each) => isAsked?.(each) ?? true)) {
      const isFair = test.key !== COMMAND_KEY || replay.control.tests.has(COMMAND_KEY);
      const fate =
        isFair && (await this.failsByBehaviour(test)) && (await fateOf(test, present, this.versions));
      if (fate) fates.set(test, fate);
    }
    for (const key of first.tests.keys()) this.tried.add(key);

    // A test that was replaced gets a warning at most, which is not worth the reruns.
    const tests = [...fates].flatMap(([test, { kind }]) =>
      kind !== 'replaced' || first.timedOut ? test : [],
    );
    const results = this.inTime(
      await budget.contrast(PROGRESS, { tests, there: this.files, here: base, first }, lab),
    );
    const confirmed = [...fates].filter(([{ key }]) => (results.get(key)?.kind ?? 'fails') === 'fails');
    await this.reporter.reportBroken(confirmed);
    if (first.timedOut && !confirmed.some(([{ outcome }]) => outcome === 'unfinished'))
      throw new Untried('Their run did not end in time.');

    const open = [...fates].filter(([{ key }]) => results.get(key)?.kind === 'unfair');
    if (open.length === 0) return;
    const onBase = await this.run(base, {}, lab);
    if (onBase.timedOut)
      throw new Untried('Their run on the code from before the change did not end in time.');
    // A test that failed before may only be unable to pass here. It counts if silencing it is all that the change shows.
    if (present.some((test) => test.isNew && mayBeEvidence(test))) return;
    for (const [test, { kind }] of open) {
      const before = onBase.tests.get(test.key);
      if (kind === 'replaced' || before?.outcome !== 'failed' || !isAssertionFailure(before.message))
        continue;
      if (kind !== 'guard' || (await rewrittenLines(test, this.edited, this.versions)))
        await this.reporter.reportWeakened(test, DEEDS[kind], 'fails with and without it');
    }
  }

  /** Whether the test passes even when the changed functions that it runs throw, as under a hook that rewrites results. */
  private async cannotFail(test: TestRun): Promise<boolean> {
    const edits = [...new Set(this.question.functionsRunBy(test))].map(({ body }) => ({
      file: body.source.file,
      edits: crashingIn(body),
    }));
    if (edits.length === 0 || edits.some((each) => each.edits.length === 0)) return false;
    const files = await filesOf({ kind: 'throw', edits }, this.question.replay.change);
    return (
      observe([test], await this.run(files, { only: [test], mayBeWarm: true })).get(test.key)?.outcome ===
      'passed'
    );
  }

  /** False for a test that only misses a name or a parameter which the change removed. */
  private async failsByBehaviour(test: TestRun): Promise<boolean> {
    const { change, config, parser, store } = this.question.replay;
    const [before] = this.versions;
    if (!before.tree.files.has(test.file) || globMatcher(config.ignore)(test.file)) return false;
    // Base and candidate are swapped, to reuse the check for a missing name.
    const backwards = { ...change, base: treeOf(store, this.files), candidate: before.tree };
    const source = await before.definitions.sourceOf(test);
    const failure = { message: test.message ?? '', file: test.file, source, atLoad: false };
    if ((await causeOf(failure, backwards, parser.languages)).kind !== 'behaviour') return false;
    const nodes = await before.nodesOf(test);
    this.removed ??= [await removedNames(parser, change), await keptParameters(parser, change)];
    return !usesAny(nodes, this.removed[0]) && !passesRemovedArgument(nodes, this.removed[1]);
  }
}

/** `untried` says why, if the base's tests could not all be tried. */
export async function reviewOldTests(
  question: OldTestQuestion,
): Promise<{ findings: Finding[]; untried?: string }> {
  const { report, replay } = question;
  const { store, split, change } = replay;
  const suspects = split.flatMap(({ path, side }) => (side === 'test' || side === 'both' ? path : []));
  const mayMatter = suspects.length > 0 || split.some(({ path }) => isTooling(path));
  if (!mayMatter || report.tests.every(({ verdict }) => verdict === 'inconclusive')) return { findings: [] };

  const base = await store.files(replay.base.commit);
  const files = new Map(await withOldTests(replay));
  for (const { path, side } of split) {
    const entry = side === 'production' && TASK_FILE.test(path) && base.get(path);
    if (entry && files.set(path, entry) && /\b(make|just|task|sh)\b/.test(report.replayed))
      suspects.push(path);
  }
  const [before, after] = [new TestCode(replay, treeOf(store, base)), new TestCode(replay, change.candidate)];
  const edited: string[] = [];
  for (const file of suspects) if (await mayWeaken(file, before, after)) edited.push(file);

  const review = new OldTestReview(question, [before, after], files, edited);
  try {
    await review.review();
    return { findings: review.reporter.findings };
  } catch (error) {
    if (!(error instanceof Untried)) throw error;
    const untried = `The old tests were not all tried with the change. ${error.message}`;
    return { findings: review.reporter.findings, untried };
  }
}
