import type { Hunk } from '../change/hunks/hunks';
import { repeatsOf } from '../change/hunks/repeats';
import { SLOW_RUN } from '../lab/order';
import { nameOf, type TestRun } from '../lab/results';
import type { Span } from '../protocol/findings';
import type { ReplayReport } from '../protocol/replay';
import type { Examination, ExaminedHunk } from '../protocol/review';
import { backsChange } from '../protocol/verdicts';
import { counted } from '../protocol/wording';
import { BackingJudge, type Backing } from './backing';
import type { Budget } from '../lab/budget';
import type { ReviewContext } from './context';
import { measureCoverage } from './coverage';
import { coverageOfHunk, type HunkCoverage } from './coverage/of-hunk';
import type { Coverage } from './coverage/tool';
import { Experiments, type UndoResult } from './experiments';

/** Up to this many guards are run one by one, where coverage can't tell test from test. */
const GUARDS_RUN_APART = 4;
/** Each hunk takes a run, so with more than these a shorter check counts as slow. */
const FEW_HUNKS = 3;

function unreachedReason({ kind, name }: Hunk, reach: HunkCoverage | undefined): string {
  const deeds: Partial<Record<Hunk['kind'], string>> = {
    'new-function': `calls ${name}`,
    removal: 'gets to where this code was removed',
  };
  const untraced = reach?.untraced.length;
  const caveat = untraced ? `, though ${counted(untraced, 'test')} could not be traced` : '';
  return `No test of the check ${deeds[kind] ?? 'runs these changed lines'}${caveat}.`;
}

/** Finds what the tests of a passing check say about each hunk. */
export class HunkExaminer {
  /** By the keys of the report's tests. Filled by `examine`. */
  readonly backing = new Map<string, Backing>();
  /** Only the nearest tests were traced, so others may reach a hunk too. */
  isTracedInPart = true;
  private readonly subjects: Hunk[];
  private readonly experiments: Experiments;
  private readonly reach = new Map<Hunk, HunkCoverage | undefined>();
  private readonly outcomes = new Map<Hunk, UndoResult>();
  private traced = new Set<TestRun>();
  private readonly settledNearby = new Set<Hunk>();

  constructor(
    private readonly replay: ReviewContext,
    private readonly report: ReplayReport,
    private readonly hunks: Hunk[],
    private readonly budget: Budget,
  ) {
    this.subjects = hunks.filter(({ isWiring }) => !isWiring);
    this.experiments = new Experiments(replay, report, hunks, budget);
  }

  async examine(known?: Coverage): Promise<Omit<Examination, 'budget'>> {
    await this.tryNearestTests(known);
    const isSettled = (hunk: Hunk): boolean => this.backers(hunk).length > 0;
    const isAllRun = this.subjects.every((hunk) => !this.reach.get(hunk)?.unreached.length);
    if (known || this.settledNearby.size === 0 || !isAllRun || !this.subjects.every(isSettled))
      await this.tryAllTests(known);
    const judge = new BackingJudge(this.replay, this.hunks, this.experiments, {
      notices: (test, hunk) => this.failingWithout(hunk)?.includes(test) ?? false,
      isSeenToRun: ({ key }, hunk) =>
        this.reach.get(hunk)?.tests?.has(key) ?? this.reach.get(hunk)?.isRun ?? false,
      isUnreached: this.isUnreached,
    });
    for (const [test, backing] of await judge.judge())
      this.backing.set(this.replay.redact(test.key), backing);
    const refuted = [...this.settledNearby].filter((hunk) => !isSettled(hunk));
    for (const hunk of refuted) this.outcomes.delete(hunk);
    if (refuted.length > 0) await this.tryAllTests(known);
    const newCodeUnnoticed =
      this.report.verdict === 'new-api' &&
      this.report.tests.every(
        ({ key, verdict }) => verdict !== 'new-api' || this.backing.get(key)?.backs === false,
      );
    return { hunks: this.subjects.map((hunk) => this.describe(hunk)), newCodeUnnoticed };
  }

  /** Of a slow check, the files that hold evidence. A hunk that one of their tests needs takes no other test. */
  private async tryNearestTests(known: Coverage | undefined): Promise<void> {
    const { experiments, replay } = this;
    const proven = experiments.tests.filter((test) =>
      backsChange(experiments.verdictOf(test)?.verdict ?? 'guard'),
    );
    const files = new Set(proven.map(({ file }) => file));
    const nearest = experiments.tests.filter(({ file }) => files.has(file));
    const isWorthIt = nearest.length > 0 && 2 * nearest.length <= experiments.tests.length;
    const weight = Math.max(1, this.subjects.length / FEW_HUNKS);
    if (!isWorthIt || weight * replay.control.duration < SLOW_RUN) return;
    this.trace(known ?? (await this.measure(nearest)));
    const nearestFor = (hunks: Hunk[]): TestRun[] =>
      this.testsFor(hunks).filter(({ file }) => files.has(file));
    for (const [hunk, progress] of this.toUndo()) {
      const outcome = nearestFor([hunk]).length > 0 ? await this.undo(hunk, nearestFor, progress) : undefined;
      if (!outcome || ('failing' in outcome && outcome.failing.length === 0)) continue;
      this.outcomes.set(hunk, outcome);
      if ('failing' in outcome) this.settledNearby.add(hunk);
    }
  }

  private async tryAllTests(known: Coverage | undefined): Promise<void> {
    if (this.isTracedInPart) {
      this.isTracedInPart = false;
      this.trace(known ?? (await this.measure()));
      await this.confirmUnreached();
    }
    for (const [hunk, progress] of this.toUndo()) {
      // Tests that pass without the whole change need no run to show that they need no part of it.
      const outcome = this.isGuardsOnly
        ? { undone: [hunk], failing: [] }
        : await this.undo(hunk, (hunks) => this.testsFor(hunks), progress);
      this.outcomes.set(hunk, outcome);
    }
  }

  /** A repeated edit is first undone everywhere. If no test notices, that one run answers for each place. */
  private async undo(
    hunk: Hunk,
    testsFor: (hunks: Hunk[]) => TestRun[],
    progress: string,
  ): Promise<UndoResult> {
    const repeats = repeatsOf(hunk, this.subjects).filter((each) => !this.isUnreached(each));
    const together = await this.experiments.without(repeats, testsFor(repeats), progress);
    if (repeats.length === 1) return together;
    return 'failing' in together && together.failing.length === 0
      ? { undone: [hunk], failing: [] }
      : this.experiments.without([hunk], testsFor([hunk]), progress);
  }

  private trace(coverage: Coverage | undefined): void {
    this.traced = new Set(coverage?.tests);
    for (const hunk of this.subjects) this.reach.set(hunk, coverage && coverageOfHunk(hunk, coverage));
  }

  /** The hunks still to try, each with its line of progress. */
  private toUndo(): [Hunk, string][] {
    // New code decides whether the check fails, and data files matter least.
    const rank = ({ kind, edits }: Hunk): number => (kind === 'new-function' ? 0 : edits ? 1 : 2);
    const open = this.subjects.filter((hunk) => !this.isUnreached(hunk) && !this.outcomes.has(hunk));
    return open
      .sort((a, b) => rank(a) - rank(b))
      .map((hunk, at) => [hunk, `Trying the tests without part ${at + 1} of ${open.length} of the change`]);
  }

  /** The tests that fail without the hunk, less those shown to back nothing. */
  private backers(hunk: Hunk): TestRun[] {
    const failing = this.failingWithout(hunk) ?? [];
    return failing.filter(({ key }) => this.backing.get(this.replay.redact(key))?.backs !== false);
  }

  private get isGuardsOnly(): boolean {
    return this.report.verdict === 'guard';
  }

  private measure(only?: TestRun[]): Promise<Coverage | undefined> {
    const spans = new Map<string, Span[]>();
    for (const { file, anchors } of this.subjects.filter(({ anchors }) => anchors.length > 0))
      spans.set(file, [...(spans.get(file) ?? []), ...anchors.flatMap(({ evidence }) => evidence)]);
    return measureCoverage(this.replay, this.budget, [...spans.keys()], { only, spans });
  }

  private isUnreached = (hunk: Hunk): boolean => this.reach.get(hunk)?.isRun === false;

  private testsFor(hunks: Hunk[]): TestRun[] {
    const reaching = hunks.map((hunk) => this.reach.get(hunk)?.tests);
    const untraced = hunks.flatMap((hunk) => this.reach.get(hunk)?.untraced ?? []);
    const { tests } = this.experiments;
    return reaching.includes(undefined)
      ? tests
      : tests.filter((test) => untraced.includes(test) || reaching.some((keys) => keys?.has(test.key)));
  }

  /** Coverage misses code that runs elsewhere or acts without running. One run without all that it missed shows that. */
  private async confirmUnreached(): Promise<void> {
    const unreached = this.subjects.filter(this.isUnreached);
    if (unreached.length === 0 || this.isGuardsOnly) return;
    const outcome = await this.experiments.without(
      unreached,
      this.experiments.tests,
      'Trying the tests without the code that they never run',
    );
    const isNoticed = 'failing' in outcome && outcome.failing.length > 0;
    // A hunk that had to go along may be the one that was noticed, so each is tried alone before coverage is doubted.
    for (const hunk of isNoticed ? unreached : []) {
      const own = await this.experiments.without(
        [hunk],
        this.experiments.tests,
        'Trying the tests without a part that they never run',
      );
      const isAlone =
        'failing' in own &&
        own.undone.every((each) => each.isWiring || this.isUnreached(each) || !this.reach.get(each));
      if ('unknown' in own || (isAlone && own.failing.length > 0)) this.reach.delete(hunk);
    }
  }

  private failingWithout(hunk: Hunk): TestRun[] | undefined {
    const outcome = this.outcomes.get(hunk);
    return this.isUnreached(hunk) ? [] : outcome && 'failing' in outcome ? outcome.failing : undefined;
  }

  private describe(hunk: Hunk): ExaminedHunk {
    const { file, kind, name, line, endLine } = hunk;
    const redact = (text: string): string => this.replay.redact(text);
    const [reach, outcome] = [this.reach.get(hunk), this.outcomes.get(hunk)];
    const noticing = this.failingWithout(hunk) ?? [];
    const failing = this.backers(hunk);
    const facts = {
      file,
      kind,
      name,
      line,
      endLine,
      backedBy: failing.map(({ key }) => redact(key)),
      reachedBy: reach?.tests && [...reach.tests].map(redact),
      unreached: reach?.unreached ?? [],
    };
    if (!outcome) return { ...facts, state: 'unreached', reason: unreachedReason(hunk, reach) };
    if ('unknown' in outcome) return { ...facts, state: 'unexamined', reason: outcome.unknown };

    const others = outcome.undone.filter(
      (each) => each !== hunk && !each.isWiring && kind !== 'new-function',
    ).length;
    const along = others > 0 ? `, along with ${counted(others, 'hunk')} that it needs` : '';
    const when = this.isGuardsOnly
      ? 'without the change'
      : kind === 'new-function'
        ? `when the body of ${name} is emptied`
        : `when this is undone${along}`;
    if (failing[0]) {
      const more = failing.length > 1 ? ` and ${counted(failing.length - 1, 'more test')} fail` : ' fails';
      return { ...facts, state: 'backed', reason: `"${redact(nameOf(failing[0]))}"${more} ${when}.` };
    }
    if (noticing.length > 0)
      return {
        ...facts,
        state: 'unproven',
        reason: 'The tests need this to be there, but pass whatever it does.',
      };
    const reason = reach
      ? `The tests run this, but none fails ${when}.`
      : `No test fails ${when}. Whether any runs it is not known.`;
    return { ...facts, state: 'unproven', reason, reachUnknown: reach ? undefined : true };
  }

  /** For each guard of which it is known, whether it runs the change. Asked after `examine`. */
  async guardsReaching(): Promise<Map<string, boolean>> {
    const guards = this.experiments.tests.filter(
      (test) =>
        this.experiments.verdictOf(test)?.verdict === 'guard' &&
        (!this.isTracedInPart || this.traced.has(test)),
    );
    const answers = new Map<string, boolean>();
    for (const guard of guards) {
      let reaches = this.subjects.map((hunk) => this.reach.get(hunk));
      const isBlurred =
        reaches.some((reach) => reach?.isRun && !reach.tests && !reach.atLoad) &&
        this.experiments.tests.length > 1;
      if (isBlurred) {
        const own = guards.length <= GUARDS_RUN_APART ? await this.measure([guard]) : undefined;
        reaches = this.subjects.map((hunk) => own && coverageOfHunk(hunk, own));
      }
      const each = reaches.map((reach) =>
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
