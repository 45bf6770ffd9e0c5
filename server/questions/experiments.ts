import type { Hunk } from '../change/hunks/hunks';
import { groupsFor, mutantWithout, type FileEdits } from '../change/hunks/mutants';
import { hasFailed, observe } from '../lab/observe';
import { headline, type TestRun } from '../lab/results';
import type { ReplayReport, SideResult, TestVerdict } from '../protocol/replay';
import { backsChange } from '../protocol/verdicts';
import type { Budget } from './budget';
import type { FinishedReplay } from './verdict/follow-up';

/** A mutant that is not a program, as against one that behaves differently. */
const BROKEN_CODE =
  /\b(ReferenceError|NameError|UnboundLocalError|SyntaxError|IndentationError)\b|\berror(\[E\d+\]| TS\d+):|\.\w+:\d+(:\d+)?: (fatal )?error\b|\[build failed\]|undefined reference/;

/** The tests that fail without some hunks, or why that is not known. */
export type UndoResult = { failing: TestRun[]; undone: Hunk[] } | { unknown: string };

/** Runs the check's passing tests on the candidate without parts of the change. */
export class Experiments {
  /** The tests that pass with the change, and can be relied on to. */
  readonly tests: TestRun[];
  private readonly verdicts: Map<string, TestVerdict>;
  private readonly outcomes = new Map<string, UndoResult | undefined>();
  private readonly passing = new Map<string, TestRun[] | undefined>();
  private readonly passingApart = new Map<string, Map<string, SideResult>>();

  constructor(
    private readonly replay: FinishedReplay,
    report: ReplayReport,
    private readonly hunks: Hunk[],
    private readonly budget: Budget,
  ) {
    this.verdicts = new Map(report.tests.map((test) => [test.key, test]));
    this.tests = [...(replay.control?.tests.values() ?? [])].filter(
      (test) => test.outcome === 'passed' && this.verdictOf(test)?.verdict !== 'flaky',
    );
  }

  verdictOf(test: TestRun): TestVerdict | undefined {
    return this.verdicts.get(this.replay.redact(test.key));
  }

  /** Hunks that only compile together are taken back together. */
  async without(hunks: Hunk[], tests: TestRun[], progress: string): Promise<UndoResult> {
    for (const group of groupsFor(hunks, this.hunks)) {
      const key = JSON.stringify([
        group.map((hunk) => this.hunks.indexOf(hunk)),
        tests.map((test) => test.key),
      ]);
      if (!this.outcomes.has(key)) this.outcomes.set(key, await this.run(group, tests, progress));
      const outcome = this.outcomes.get(key);
      if (outcome) return outcome;
    }
    const isEmptied = hunks.every(({ kind }) => kind === 'new-function');
    return {
      unknown: `The code does not compile or load ${isEmptied ? 'with its body emptied' : 'without it'}.`,
    };
  }

  /** Those of the tests that pass with these edits. Nothing when that does not compile, or the budget is spent. */
  async passingWith(edits: FileEdits[], tests: TestRun[], progress: string): Promise<TestRun[] | undefined> {
    const own = edits.filter((each) => each.edits?.length !== 0);
    if (own.length === 0 || tests.length === 0) return tests;
    const key = JSON.stringify([own.map((each) => [each.file, each.edits]), tests.map((test) => test.key)]);
    if (this.passing.has(key)) return this.passing.get(key);
    const only = tests.length < this.tests.length ? tests : undefined;
    const run = await this.budget.run(progress, await mutantWithout(own, this.replay.change), {
      only,
      mayBeWarm: true,
    });
    const seen = run && observe(tests, run);
    const resultOf = (test: TestRun): SideResult => seen?.get(test.key) ?? { outcome: 'missing' };
    const isKnown = tests.some(
      (test) => resultOf(test).outcome !== 'missing' && !this.isBroken(test, resultOf(test)),
    );
    const passing = isKnown ? tests.filter((test) => resultOf(test).outcome === 'passed') : undefined;
    this.passing.set(key, passing);
    return passing;
  }

  /** Nothing when the mutant does not compile. */
  private async run(undone: Hunk[], tests: TestRun[], progress: string): Promise<UndoResult | undefined> {
    const only = tests.length < this.tests.length ? tests : undefined;
    const files = await mutantWithout(undone, this.replay.change);
    const run = await this.budget.run(progress, files, { only, mayBeWarm: true });
    if (!run) return { unknown: this.budget.excuse };
    const seen = observe(tests, run);
    const resultOf = (test: TestRun): SideResult => seen.get(test.key) ?? { outcome: 'missing' };
    const failed = tests.filter((test) => hasFailed(resultOf(test)));
    const failing = failed.filter((test) => !this.isBroken(test, resultOf(test)));
    if (failed.length > 0 && failing.length === 0) return undefined;
    const isProven = (test: TestRun): boolean => backsChange(this.verdictOf(test)?.verdict ?? 'guard');
    if (failing.some(isProven)) return { undone, failing: failing.filter(isProven) };
    if (failing.length > 0)
      return only ? this.unlessFailingApart(undone, failing, only) : { undone, failing };
    if (tests.every((test) => resultOf(test).outcome !== 'missing')) return { undone, failing };
    // A runner that reports a file at its end says nothing of the test that hangs.
    if (run.timedOut)
      return { undone, failing: tests.filter((test) => resultOf(test).outcome === 'missing') };
    return { unknown: 'Without it, some tests were never reported.' };
  }

  private isBroken(test: TestRun, { outcome, message = '' }: SideResult): boolean {
    if (outcome !== 'unloaded' && !BROKEN_CODE.test(message)) return false;
    // The bug itself may be a crash on loading, or an undefined name.
    const onBase = this.verdictOf(test);
    return onBase?.verdict !== 'evidence' || headline(onBase.base?.message) !== headline(message);
  }

  /** A test that passes on the base may fail here only for want of the tests that were left out. */
  private async unlessFailingApart(undone: Hunk[], failing: TestRun[], only: TestRun[]): Promise<UndoResult> {
    const key = only.map((test) => test.key).join('\n');
    if (!this.passingApart.has(key)) {
      const run = await this.budget.run('Confirming with the change', this.replay.change.candidate.files, {
        only,
        mayBeWarm: true,
      });
      if (!run) return { unknown: this.budget.excuse };
      this.passingApart.set(key, observe(only, run));
    }
    const fair = failing.filter((test) => this.passingApart.get(key)?.get(test.key)?.outcome === 'passed');
    return fair.length > 0
      ? { undone, failing: fair }
      : this.without(undone, this.tests, 'Trying it with all the tests');
  }
}
