import { hasFailed, observe } from '../observe';
import { headline, type RunResult, type TestRun } from '../results';
import type { ContrastContext, Contrasts } from './comparison';
import type { TestSearch } from './search';
import { sightingsIn, type Sighting } from './sightings';

/** After this many reruns, or this much time in them, tests that fail twice together are not taken further apart. */
const PEELING = { runs: 8, time: 45_000 };

const NOT_RERUN = 'it failed there once, and could not be run again to confirm that';
const NOT_SEPARABLE =
  'it failed there after another test had, and it cannot run apart from the others to show whose fault that was';

/** A failure without the numbers that differ from run to run. */
const gistOf = ({ message }: Sighting): string => headline(message).replace(/0x[\da-f]+|\d+/gi, '0');

/** A runner that reports nothing of a hung or unloadable test shows it only by how a run of that test alone ends. */
function failsAgain(before: Sighting, now: Sighting, run: RunResult, isAlone: boolean): boolean {
  return (
    hasFailed(now) ||
    (now.outcome === 'missing' &&
      isAlone &&
      (run.timedOut || (before.outcome === 'unloaded' && run.exitCode !== 0)))
  );
}

/** Reruns the tests that failed, and corrects the result of each whose failure does not hold. */
export class Confirmation {
  /** The keys of the tests that have passed here in a run of only some tests. */
  private readonly passApart = new Set<string>();
  private readonly spent = { runs: 0, time: 0 };

  constructor(
    private readonly context: ContrastContext,
    private readonly search: Pick<TestSearch, 'seen' | 'files'>,
    private readonly results: Contrasts,
  ) {}

  /**
   * In each rerun the first failure of a file is confirmed, since nothing could have dragged it down. The rest run
   * again without it.
   */
  async confirm(tests: TestRun[], areOld: boolean): Promise<void> {
    const hangs = ({ key }: TestRun): boolean => this.search.seen.get(key)?.outcome === 'hung';
    for (const test of tests.filter(hangs)) await this.rerun([test], areOld);
    // A test that had to be taken out for the others to load fails again only where it is left in.
    const files = this.context.there;
    const takenOut = tests.filter(
      ({ key }) => this.search.files !== files && this.search.seen.get(key)?.outcome === 'unloaded',
    );
    if (takenOut.length > 0) await this.rerun(takenOut, areOld, files);
    let open = tests.filter((test) => !hangs(test) && !takenOut.includes(test));
    while (open.length > 0) open = await this.rerun(open, areOld);
  }

  /** Returns the tests whose result is still open. */
  private async rerun(tests: TestRun[], areOld: boolean, files = this.search.files): Promise<TestRun[]> {
    const isLast = this.spent.runs >= PEELING.runs || this.spent.time >= PEELING.time;
    const run = await this.context.rerun(files, tests);
    this.spent.runs += 1;
    this.spent.time += run.duration;

    const again = sightingsIn(run, tests, this.context);
    const open = new Map<TestRun, Sighting>();
    const mayNeedOthers = new Map<TestRun, Sighting>();
    const isUnblocked = files !== this.context.there;
    for (const test of tests) {
      const [before, now] = [this.search.seen.get(test.key), again.get(test.key)];
      if (!before || !now) continue;
      if (now.outcome === 'passed') this.clear(test, before);
      else if (!failsAgain(before, now, run, tests.length === 1) || (now.afterFailure && !isLast))
        open.set(test, now);
      else if (
        hasFailed(now) &&
        ((isUnblocked && !this.passApart.has(test.key)) ||
          (before.afterFailure && (areOld || gistOf(now) !== gistOf(before))))
      )
        mayNeedOthers.set(test, now);
    }
    await this.checkFairness(mayNeedOthers, tests);
    if (open.size < tests.length) return [...open.keys()];

    // Nothing moved: the runner ignores the selection, or did not get to these tests.
    for (const [{ key }, now] of open)
      if (!hasFailed(now)) this.results.set(key, { outcome: now.outcome, kind: 'unfair', why: NOT_RERUN });
    return [];
  }

  private clear({ key }: TestRun, { outcome, message, afterFailure }: Sighting): void {
    this.results.set(
      key,
      afterFailure
        ? { kind: 'passes', outcome: 'passed', dragged: true }
        : { kind: 'flaky', outcome, message },
    );
  }

  /** A test that fails when run apart may only be missing the tests before it. The same run here tells. */
  private async checkFairness(doubtful: Map<TestRun, Sighting>, group: TestRun[]): Promise<void> {
    const { here } = this.context;
    if (doubtful.size === 0 || !here) return;
    const control = observe(group, await this.context.rerun(here, group));
    for (const [key, { outcome }] of control) if (outcome === 'passed') this.passApart.add(key);
    for (const [test, { outcome, message }] of doubtful) {
      const isFair = control.get(test.key)?.outcome === 'passed';
      this.results.set(
        test.key,
        isFair
          ? await this.context.interpret(test, { outcome, message })
          : { outcome, message, kind: 'unfair', why: NOT_SEPARABLE },
      );
    }
  }
}
