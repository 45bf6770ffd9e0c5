import { groupsFor } from '../change/hunks/groups';
import type { Hunk } from '../change/hunks/hunks';
import { givesValue } from '../change/hunks/stubs';
import { filesOf, undoing, type FileEdits, type Variant, withWrongResults } from '../change/variants';
import type { Budget } from '../lab/budget';
import { hasFailed, observe } from '../lab/observe';
import { headline, type TestRun } from '../lab/results';
import type { FileSet } from '../project/store';
import type { ReplayReport, SideResult, TestVerdict } from '../protocol/replay';
import { failsWithoutChange } from '../protocol/verdicts';
import type { ReviewContext } from './context';

/** A mutant that is not a program, as against one that behaves differently. */
const BROKEN_CODE =
  /\b(ReferenceError|NameError|UnboundLocalError|SyntaxError|IndentationError)\b|\berror(\[E\d+\]| TS\d+):|\.\w+:\d+(:\d+)?: (fatal )?error\b|\[build failed\]|undefined reference/;

const BROKEN = 'the altered code does not compile or load';

const TYPE_CHECK = /\bTS\d{4}\b|TypeCheckError|\b(tsd|mypy|pyright)\b/;

/** Whether it is a type checker that fails this test on the base. */
export const failsByTypeCheck = ({ name, base }: TestVerdict): boolean =>
  TYPE_CHECK.test(`${name} ${base?.message}`);

/** The tests that fail without some hunks, or why that is not known. */
export type UndoResult =
  | {
      failing: TestRun[];
      undone: Hunk[];
      /** The tests failed when a new function gave a wrong result of the right type. */
      isWrongResult?: boolean;
      /** Tests fail when a new function does nothing, but pass with a wrong result. */
      isMerelyNeeded?: boolean;
    }
  | { unknown: string };

/** Runs the check's passing tests on the candidate without parts of the change. */
export class Experiments {
  /** The tests that pass with the change, and can be relied on to. */
  readonly tests: TestRun[];
  private readonly verdicts: Map<string, TestVerdict>;
  private skips?: FileEdits[];
  private here?: FileSet;

  constructor(
    private readonly replay: ReviewContext,
    report: ReplayReport,
    private readonly hunks: Hunk[],
    private readonly budget: Budget,
  ) {
    this.verdicts = new Map(report.tests.map((test) => [test.key, test]));
    this.tests = [...replay.control.tests.values()].filter(
      (test) => test.outcome === 'passed' && this.verdictOf(test)?.verdict !== 'flaky',
    );
  }

  get hasTimeLeft(): boolean {
    return this.budget.left > 0;
  }

  verdictOf(test: TestRun): TestVerdict | undefined {
    return this.verdicts.get(this.replay.redact(test.key));
  }

  /** Whether the test has been confirmed to fail on the base. */
  isProven = (test: TestRun): boolean => failsWithoutChange(this.verdictOf(test)?.verdict ?? 'guard');

  /** Finds the tests that notice when one hunk is wrong. An edit is undone, and a new function gives wrong results. */
  async check(hunk: Hunk, tests: TestRun[], progress: string): Promise<UndoResult> {
    const fn = hunk.kind === 'new-function' && hunk.fn && givesValue(hunk.fn) ? hunk.fn : undefined;
    const wrong = fn && (await this.run([hunk], tests, progress, withWrongResults([fn], 0)));
    if (wrong && 'failing' in wrong && wrong.failing.length > 0) return { ...wrong, isWrongResult: true };
    const outcome = await this.without([hunk], tests, progress);
    if (!fn || !wrong || 'unknown' in wrong || 'unknown' in outcome) return outcome;
    // A test that only asks for some result, as one of "not None" does, passes with one of the other wrong versions.
    let { failing } = outcome;
    for (let at = 1; at < fn.node.source.rules.wrongVersions(fn).length && failing.length > 0; at += 1) {
      const passing = await this.passingWith(withWrongResults([fn], at), failing, progress);
      failing = failing.filter((test) => !passing?.includes(test));
    }
    return { ...outcome, failing, isMerelyNeeded: outcome.failing.length > 0 && failing.length === 0 };
  }

  /** Hunks that only compile together are taken back together. */
  async without(hunks: Hunk[], tests: TestRun[], progress: string): Promise<UndoResult> {
    for (const group of groupsFor(hunks, this.hunks)) {
      const outcome = await this.run(group, tests, progress);
      if (outcome) return outcome;
    }
    const isEmptied = hunks.every(({ kind }) => kind === 'new-function');
    return {
      unknown: `The code does not compile or load ${isEmptied ? 'with its body emptied' : 'without it'}.`,
    };
  }

  /** Those of the tests that pass with these edits. Nothing when that does not compile, or the budget is spent. */
  async passingWith(variant: Variant, tests: TestRun[], progress: string): Promise<TestRun[] | undefined> {
    if (variant.edits.every(({ edits }) => edits?.length === 0) || tests.length === 0) return tests;
    const only = tests.length < this.tests.length ? tests : undefined;
    const { there, here } = await this.statesOf(variant);
    const run = await this.budget.run(progress, there, { only, mayBeWarm: true, control: here });
    const seen = run && observe(tests, run);
    const resultOf = (test: TestRun): SideResult => seen?.get(test.key) ?? { outcome: 'missing' };
    const isKnown = tests.some(
      (test) => resultOf(test).outcome !== 'missing' && !this.isBroken(test, resultOf(test)),
    );
    return isKnown ? tests.filter((test) => resultOf(test).outcome === 'passed') : undefined;
  }

  /** Returns undefined if the code does not compile without these hunks. */
  private async run(
    undone: Hunk[],
    tests: TestRun[],
    progress: string,
    variant = undoing(undone),
  ): Promise<UndoResult | undefined> {
    const { there, here } = await this.statesOf(variant);
    const results = await this.budget.contrast(progress, {
      ...{ tests, there, here },
      options: { only: tests.length < this.tests.length ? tests : undefined, mayBeWarm: true, control: here },
      isSteady: this.isProven,
      explain: (test, result) =>
        hasFailed(result) && !this.isBroken(test, result)
          ? { kind: 'fails', ...result }
          : { kind: 'unfair', ...result, why: hasFailed(result) ? BROKEN : 'it did not run' },
    });
    if (!results) return { unknown: this.budget.excuse };
    const failing = tests.filter(({ key }) => results.get(key)?.kind === 'fails');
    if (failing.length > 0) return { undone, failing };
    // A flaky test has passed once without these hunks, so it does not need them.
    const open = [...results.values()].filter(
      ({ kind, outcome }) => kind !== 'passes' && kind !== 'flaky' && outcome !== 'skipped',
    );
    if (open.length === 0) return { undone, failing };
    if (open.some((result) => result.kind === 'unfair' && result.why === BROKEN)) return undefined;
    // A test that failed in a selection may only have missed the tests that were left out.
    return tests.length < this.tests.length
      ? this.run(undone, this.tests, 'Trying it with all the tests', variant)
      : { unknown: 'Without it, some tests gave no steady result.' };
  }

  /** The edits that turn off type checks in the changed files, unless a type error is what the change mends. */
  private async skippingTypes(): Promise<FileEdits[]> {
    const { change, split, parser } = this.replay;
    const isEvidence = (test: TestVerdict): boolean => test.verdict === 'evidence' && failsByTypeCheck(test);
    const all: FileEdits[] = [];
    for (const { path: file } of [...this.verdicts.values()].some(isEvidence) ? [] : split) {
      const source = await parser.parse(file, await change.candidate.read(file));
      const edits = source?.rules.skipTypeCheck?.(file, source.text);
      if (edits?.length) all.push({ file, edits });
    }
    return all;
  }

  /** The files of a variant, and those of the candidate that it is compared with. */
  private async statesOf(variant: Variant): Promise<{ there: FileSet; here: FileSet }> {
    const { change } = this.replay;
    const skips = (this.skips ??= await this.skippingTypes());
    this.here ??=
      skips.length > 0 ? await filesOf({ ...variant, edits: skips }, change) : change.candidate.files;
    return {
      there: await filesOf({ ...variant, edits: [...skips, ...variant.edits] }, change),
      here: this.here,
    };
  }

  private isBroken(test: TestRun, { outcome, message = '' }: SideResult): boolean {
    if (outcome !== 'unloaded' && !BROKEN_CODE.test(message)) return false;
    // The bug itself may be a crash on loading, or an undefined name.
    const onBase = this.verdictOf(test);
    return onBase?.verdict !== 'evidence' || headline(onBase.base?.message) !== headline(message);
  }
}
