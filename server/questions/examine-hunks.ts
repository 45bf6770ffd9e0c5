import type { Hunk } from '../change/hunks/hunks';
import { repeatsOf } from '../change/hunks/repeats';
import { Budget } from '../lab/budget';
import { nearestTests, SLOW_RUN } from '../lab/order';
import type { TestRun } from '../lab/results';
import type { ReplayReport } from '../protocol/replay';
import type { Examination } from '../protocol/review';
import { BackingJudge, type Backing } from './backing';
import type { ReviewContext } from './context';
import { measureCoverage } from './coverage';
import { coverageOfHunk, type HunkCoverage } from './coverage/of-hunk';
import type { Coverage } from './coverage/tool';
import { describeHunk } from './describe-hunk';
import { Experiments, type UndoResult } from './experiments';

/** Up to this many guards are run one by one, where coverage can't tell test from test. */
const GUARDS_RUN_APART = 4;

const failingIn = (outcome: UndoResult | undefined): TestRun[] =>
  outcome && 'failing' in outcome ? outcome.failing : [];

/**
 * Finds what the tests of a passing check say about each hunk. The tests that fail on the base are the likeliest to
 * notice a hunk, so they go first. Whatever they leave open is tried together, since mostly no test notices any of it.
 */
export class HunkExaminer {
  /** By the keys of the report's tests. Filled by `examine`. */
  readonly backing = new Map<string, Backing>();
  private readonly subjects: Hunk[];
  private readonly experiments: Experiments;
  private readonly reach = new Map<Hunk, HunkCoverage | undefined>();
  private readonly outcomes = new Map<Hunk, UndoResult>();

  constructor(
    private readonly replay: ReviewContext,
    private readonly report: ReplayReport,
    private readonly hunks: Hunk[],
    private readonly budget: Budget,
  ) {
    this.subjects = hunks.filter(({ isWiring }) => !isWiring);
    this.experiments = new Experiments(replay, report, hunks, budget);
  }

  /** Whether a test backs the change decides the outcome, so that question has `backingTime` milliseconds of its own. */
  async examine(known: Coverage | undefined, backingTime: number): Promise<Omit<Examination, 'budget'>> {
    const coverage = known ?? (await this.measure());
    for (const hunk of this.subjects) this.reach.set(hunk, coverage && coverageOfHunk(hunk, coverage));
    const isGuardsOnly = this.report.verdict === 'guard';
    // Tests that pass without the whole change need no run to show that they need no part of it.
    if (isGuardsOnly) this.noteUnnoticed(this.subjects);
    else await this.tryOpenHunks(await this.tryProvenTests());

    const trials = new Experiments(
      this.replay,
      this.report,
      this.hunks,
      new Budget(this.replay.lab, backingTime),
    );
    const judge = new BackingJudge(this.replay, this.hunks, trials, {
      notices: (test, hunk) => failingIn(this.outcomes.get(hunk)).includes(test),
      isSeenToRun: ({ key }, hunk) =>
        this.reach.get(hunk)?.tests?.has(key) ?? this.reach.get(hunk)?.isRun ?? false,
      isUnreached: this.isUnreached,
    });
    for (const [test, backing] of await judge.judge())
      this.backing.set(this.replay.redact(test.key), backing);
    // Where the tests that noticed a hunk turn out to back nothing, one of the others still may.
    for (const hunk of this.subjects) {
      if (failingIn(this.outcomes.get(hunk)).length === 0 || this.backers(hunk).length > 0) continue;
      const others = this.testsFor([hunk]).filter(
        ({ key }) => this.backing.get(this.replay.redact(key))?.backs !== false,
      );
      const outcome =
        others.length > 0 ? await this.experiments.check(hunk, others, this.progress(hunk)) : undefined;
      if (outcome && failingIn(outcome).length > 0) this.outcomes.set(hunk, outcome);
    }

    const newCodeUnnoticed =
      this.report.verdict === 'new-api' &&
      this.report.tests.every(
        ({ key, verdict }) => verdict !== 'new-api' || this.backing.get(key)?.backs === false,
      );
    const hunks = this.subjects.map((hunk) =>
      describeHunk(hunk, this.replay.redact, {
        ...{ reach: this.reach.get(hunk), outcome: this.outcomes.get(hunk) },
        ...{ backers: this.backers(hunk), isGuardsOnly },
      }),
    );
    return { hunks, newCodeUnnoticed };
  }

  /** Returns the hunks that none of the tests which fail on the base has noticed. */
  private async tryProvenTests(): Promise<Hunk[]> {
    // New code decides whether the check fails, and data files matter least.
    const rank = ({ kind, edits }: Hunk): number => (kind === 'new-function' ? 0 : edits ? 1 : 2);
    const open: Hunk[] = [];
    for (const hunk of this.subjects.toSorted((a, b) => rank(a) - rank(b))) {
      const tests = this.testsFor([hunk]).filter(this.experiments.isProven);
      const outcome = tests.length > 0 ? await this.tryHunk(hunk, tests) : undefined;
      if (outcome && ('unknown' in outcome || outcome.failing.length > 0 || outcome.isMerelyNeeded))
        this.outcomes.set(hunk, outcome);
      if (!outcome || ('failing' in outcome && outcome.failing.length === 0)) open.push(hunk);
    }
    return open;
  }

  /**
   * Coverage misses a test that takes a cached result, and code that acts without running. So the run without all the
   * open hunks takes every test, unless the check is slow.
   */
  private async tryOpenHunks(open: Hunk[]): Promise<void> {
    const { experiments } = this;
    const testsOf = (hunks: Hunk[]): TestRun[] =>
      this.testsFor(hunks).filter((test) => !experiments.isProven(test));
    // With its callers undone too, a new function would not run, and so no test could miss it.
    const losesCaller = ({ fn, kind }: Hunk): boolean =>
      kind === 'new-function' &&
      open.some((other) => other.kind === 'edit' && other.added.mentioned.has(fn?.name ?? ''));
    const together = open.filter(
      (hunk) => !this.outcomes.has(hunk) && (this.isUnreached(hunk) || !losesCaller(hunk)),
    );
    const tests = this.replay.control.duration < SLOW_RUN ? experiments.tests : testsOf(together);
    const progress = 'Trying the tests without the parts that none has noticed';
    const joint =
      together.length > 0 && tests.length > 0
        ? await this.untilNoticed(together, tests, (group) => experiments.without(together, group, progress))
        : { undone: [], failing: [] };
    const isNoticed = 'unknown' in joint || joint.failing.length > 0;
    if (!isNoticed) this.noteUnnoticed(together);

    for (const hunk of open.filter((each) => isNoticed || !together.includes(each))) {
      const own = [...new Set([...testsOf([hunk]), ...failingIn(joint)])];
      const outcome = own.length > 0 ? await this.tryHunk(hunk, own) : undefined;
      if (this.isUnreached(hunk)) {
        // A hunk that had to go along may be the one that was noticed.
        const isAlone =
          outcome &&
          'undone' in outcome &&
          outcome.undone.every((each) => each.isWiring || !this.reach.get(each)?.isRun);
        if (!isAlone || outcome.failing.length === 0) continue;
        this.reach.delete(hunk);
      }
      if (outcome && (failingIn(outcome).length > 0 || !this.outcomes.has(hunk)))
        this.outcomes.set(hunk, outcome);
      else if (!this.outcomes.has(hunk)) this.noteUnnoticed([hunk]);
    }
  }

  /** Where a run of all these tests may be slow, the nearest go first, and one that notices is enough. */
  private async untilNoticed(
    hunks: Hunk[],
    tests: TestRun[],
    attempt: (tests: TestRun[]) => Promise<UndoResult>,
  ): Promise<UndoResult> {
    const cost = (this.replay.control.duration * tests.length) / this.experiments.tests.length;
    // In a compiled language every further package costs a build.
    const mayBeSlow = cost >= SLOW_RUN / 2 || hunks.some(({ rules }) => rules && !rules.isInterpreted);
    const files = hunks.map(({ file }) => file);
    for (const group of mayBeSlow ? nearestTests(tests, files, this.replay) : []) {
      const outcome = await attempt(group);
      if (failingIn(outcome).length > 0) return outcome;
    }
    return attempt(tests);
  }

  /** A repeated edit is first undone everywhere. If no test notices, that one run answers for each place. */
  private tryHunk(hunk: Hunk, all: TestRun[]): Promise<UndoResult> {
    const repeats = repeatsOf(hunk, this.subjects).filter((each) => !this.isUnreached(each));
    const progress = this.progress(hunk);
    return this.untilNoticed([hunk], all, async (tests) => {
      const everywhere =
        repeats.length > 1 ? await this.experiments.without(repeats, tests, progress) : undefined;
      return everywhere && 'failing' in everywhere && everywhere.failing.length === 0
        ? { undone: [hunk], failing: [] }
        : this.experiments.check(hunk, tests, progress);
    });
  }

  private noteUnnoticed(hunks: Hunk[]): void {
    for (const hunk of hunks)
      if (!this.isUnreached(hunk)) this.outcomes.set(hunk, { undone: [hunk], failing: [] });
  }

  private progress(hunk: Hunk): string {
    return `Trying the tests without part ${this.subjects.indexOf(hunk) + 1} of ${this.subjects.length} of the change`;
  }

  /** The tests that notice the hunk, less those shown to back nothing. */
  private backers(hunk: Hunk): TestRun[] {
    return failingIn(this.outcomes.get(hunk)).filter(
      ({ key }) => this.backing.get(this.replay.redact(key))?.backs !== false,
    );
  }

  private measure(only?: TestRun[]): Promise<Coverage | undefined> {
    const anchors = this.subjects.flatMap((hunk) => hunk.anchors);
    return measureCoverage(this.replay, this.budget, anchors, only);
  }

  private isUnreached = (hunk: Hunk): boolean => this.reach.get(hunk)?.isRun === false;

  /** The tests that may run one of these hunks. */
  private testsFor(hunks: Hunk[]): TestRun[] {
    const reaches = hunks.map((hunk) => this.reach.get(hunk));
    return this.experiments.tests.filter((test) =>
      reaches.some((reach) => !reach?.tests || reach.tests.has(test.key) || reach.untraced.includes(test)),
    );
  }

  /** For each guard of which it is known, whether it runs the change. Asked after `examine`. */
  async guardsReaching(): Promise<Map<string, boolean>> {
    const { experiments, subjects } = this;
    const guards = experiments.tests.filter((test) => experiments.verdictOf(test)?.verdict === 'guard');
    const known = subjects.map((hunk) => this.reach.get(hunk));
    const isBlurred =
      experiments.tests.length > 1 && known.some((reach) => reach?.isRun && !reach.tests && !reach.atLoad);
    const answers = new Map<string, boolean>();
    for (const guard of isBlurred && guards.length > GUARDS_RUN_APART ? [] : guards) {
      const own = isBlurred ? await this.measure([guard]) : undefined;
      const each = (isBlurred ? subjects.map((hunk) => own && coverageOfHunk(hunk, own)) : known).map(
        (reach) =>
          !reach || reach.atLoad || reach.untraced.includes(guard)
            ? undefined
            : (reach.tests?.has(guard.key) ?? reach.isRun),
      );
      const key = this.replay.redact(guard.key);
      if (each.includes(true)) answers.set(key, true);
      else if (each.length > 0 && !each.includes(undefined)) answers.set(key, false);
    }
    return answers;
  }
}
