// What the two searches share: their time, their tests, and the comparison of two versions.
import { resultOf, type Hunk } from '../../change/hunks/hunks';
import type { Node, ParsedFile } from '../../change/source/tree';
import type { TestRun } from '../../lab/results';
import type { FileSet } from '../../project/store';
import type { OfferedTest } from '../../protocol/findings';
import type { ReplayReport } from '../../protocol/replay';
import type { ExaminedHunk } from '../../protocol/review';
import { Budget } from '../../lab/budget';
import type { ReviewContext } from '../context';
import { likeliestFirst } from './naming';
import { offerTests } from './offer';
import type { SearchTarget } from './targets';
import { RUNS_A_WITNESS, WitnessSearch, type TargetSearch, type Witness } from './witness';

/** Or the changed tests' own time, if that is more. */
const USUAL_SECONDS = 5;
/** Milliseconds that it takes to end a run that is under way. */
const WIND_DOWN = 200;
const ASKED_TIME = 60_000;
const MOST_ROUNDS = 6;
export const MOST_FINDINGS = 3;
/** With fewer inputs that agree, the search says nothing. */
export const REAL_SEARCH = 100;

export interface SearchOptions {
  isAsked?: boolean;
}

interface ConfirmedWitness {
  witness: Witness;
  test?: OfferedTest;
}

export class SearchSession {
  readonly budget: Budget;
  readonly tests: TestRun[];
  private readonly allowed: number;

  constructor(
    private readonly report: ReplayReport,
    readonly replay: ReviewContext,
    readonly hunks: Hunk[],
    options: SearchOptions,
  ) {
    this.tests = [...replay.control.tests.values()].filter(({ outcome }) => outcome === 'passed');
    const changed = this.tests.filter(({ file }) => replay.split.some(({ path }) => path === file));
    const ownTime = changed.length > 0 ? this.costOf(changed) : 0;
    const usual = Math.max(1000 * (replay.config.searchSeconds ?? USUAL_SECONDS), ownTime);
    this.allowed = options.isAsked ? Math.max(ASKED_TIME, usual, 3 * this.costOf(this.tests)) : usual;
    this.budget = new Budget(replay.lab, this.allowed - WIND_DOWN, true);
  }

  hasTimeFor(duration: number): boolean {
    return duration <= this.budget.left;
  }

  /** At most what a new process takes. It falls as smaller runs are made. */
  private get startUp(): number {
    return Math.min(this.replay.executor.quickestRun, this.replay.control.duration);
  }

  get hasTimeForWitness(): boolean {
    const files = new Set(this.tests.map(({ file }) => file)).size;
    const oneFile = Math.min(this.startUp, this.replay.control.duration / Math.max(1, files));
    return this.hasTimeFor((this.replay.executor.reloads ? 1.5 : RUNS_A_WITNESS) * oneFile);
  }

  /** The milliseconds that a run of these tests is expected to take in a new process. */
  costOf(tests: TestRun[]): number {
    const whole = this.replay.control.duration;
    return this.startUp + ((whole - this.startUp) * tests.length) / Math.max(1, this.tests.length);
  }

  examined(hunk: Hunk): ExaminedHunk | undefined {
    return resultOf(hunk, this.report.examination?.hunks ?? []);
  }

  testsReaching(hunk: Hunk): TestRun[] {
    const keys = new Set(this.examined(hunk)?.reachedBy);
    return keys.size > 0 ? this.tests.filter(({ key }) => keys.has(this.replay.redact(key))) : this.tests;
  }

  async sourceOf(file: string): Promise<ParsedFile | undefined> {
    return this.replay.parser.parse(file, await this.replay.change.candidate.read(file));
  }

  /** Searches these targets against another version, and replays a test for each change that has a witness. */
  async compare(
    targets: SearchTarget[],
    files: FileSet,
    changed: Node[],
    mostRounds = MOST_ROUNDS,
  ): Promise<[TargetSearch[], ConfirmedWitness[]]> {
    const [calling, loaders] = [new Set<TestRun>(), new Set<TestRun>()];
    for (const target of targets) {
      const reaching = target.hunks.flatMap((hunk) => this.testsReaching(hunk));
      const files = await likeliestFirst(this.replay, target.fn, [
        ...new Set(reaching.map(({ file }) => file)),
      ]);
      const isSlow = this.costOf(reaching) > this.allowed / 5;
      const chosen = files.slice(0, isSlow ? 1 : undefined);
      for (const test of reaching) if (chosen.includes(test.file)) calling.add(test);
      const loader = reaching.find(({ file }) => file === chosen[0]);
      if (loader) loaders.add(loader);
    }
    const tests = [...calling];
    const search = new WitnessSearch(this.replay, this.budget, {
      targets,
      files,
      changed,
      tests,
      loaders: [...loaders],
      mostRounds,
      startUp: () => this.startUp,
    });
    const searches = await search.run();
    const chosen: TargetSearch[] = [];
    for (const each of searches.filter(({ witness }) => witness))
      if (
        chosen.length < MOST_FINDINGS &&
        !each.target.hunks.every((hunk) => chosen.some(({ target }) => target.hunks.includes(hunk)))
      )
        chosen.push(each);
    const witnesses = chosen.flatMap(({ witness }) => witness ?? []);
    const offers = await offerTests(this.replay, this.budget, witnesses, { files, tests });
    if (witnesses.some((each) => !offers.has(each) && !each.isRepeated)) await search.repeat();
    const confirmed = witnesses.flatMap((witness, at) => {
      const test = offers.get(witness);
      return test || chosen[at]?.witness?.isRepeated ? { witness, test } : [];
    });
    return [searches, confirmed];
  }
}
