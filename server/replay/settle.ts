import { withTexts, type FileSet } from '../project/store';
import type { SideResult } from '../protocol/replay';
import { causeOf } from './causes';
import type { Definitions } from './definitions';
import { languageOf, LANGUAGES, RUNNERS } from './languages';
import type { Change, Tree } from './languages/language';
import { byFile, hasFailed, observe } from './observe';
import { headline, lastLines, type RunResult, type TestRun } from './results';
import type { Standing, Standings } from './standing';

const UNBLOCK_ROUNDS = 16;
/** After this many reruns, or this much time in them, tests that failed twice together are not taken apart further. */
const PEELING = { runs: 8, time: 45_000 };
/** Time for finding the tests that a hang or a crash kept from running. */
const SEARCH_TIME = 10 * 60_000;

/** What settling needs of the replay around it. */
export interface Bench {
  change: Change;
  definitions: Definitions;
  treeOf(files: FileSet): Tree;
  run(files: FileSet, only: TestRun[]): Promise<RunResult>;
  /** Whether the change left this test as it was. */
  isUntouched(test: TestRun): Promise<boolean>;
}

/** A first sight of a test on the other state, and whether an earlier failure of the same run could have caused it. */
interface Sighting extends SideResult {
  afterFailure: boolean;
}

const sharesProcess = (test: TestRun): boolean =>
  RUNNERS.some(({ name, sharesProcess }) => name === test.runner && sharesProcess);
const neighbourhood = (test: TestRun): string => (sharesProcess(test) ? '' : test.file);
const isParentOf = (parent: TestRun, child: TestRun): boolean =>
  parent.file === child.file &&
  parent.titles.length < child.titles.length &&
  parent.titles.every((title, at) => child.titles[at] === title);

function sightings(tests: TestRun[], run: RunResult): Map<string, Sighting> {
  const firstFailure = new Map<string, TestRun>();
  for (const test of run.tests.values()) {
    if (test.outcome === 'failed' && !firstFailure.has(neighbourhood(test)))
      firstFailure.set(neighbourhood(test), test);
  }
  const seen = observe(tests, run);
  return new Map(
    tests.map((test) => {
      const first = firstFailure.get(neighbourhood(test));
      const afterFailure =
        first !== undefined && first.key !== test.key && !isParentOf(first, test) && !isParentOf(test, first);
      return [test.key, { outcome: 'missing', ...seen.get(test.key), afterFailure }];
    }),
  );
}

/** What one sighting means, before any rerun. */
export async function firstStanding(
  test: TestRun,
  { outcome, message }: SideResult,
  bench: Pick<Bench, 'change' | 'definitions'>,
): Promise<Standing> {
  if (outcome === 'passed') return { kind: 'passes', outcome };
  if (outcome === 'hung') return { kind: 'fails', outcome, message };
  if (outcome === 'skipped')
    return { kind: 'unfair', outcome, why: 'it is skipped there. See what its skip condition depends on' };
  const home = outcome === 'missing' && (await languageOf(test.file)?.newHomeOf?.(test, bench.change));
  if (home) return { kind: 'new-api', outcome, missing: home };
  if (outcome === 'missing')
    return {
      kind: 'unfair',
      outcome,
      message,
      why: 'it was never reported there. If its name or its existence depends on the changed code, give it a fixed name',
    };
  const source = test.runner
    ? await bench.definitions.sourceOf(test)
    : test.file
      ? undefined
      : test.titles[0];
  const cause = await causeOf(
    { message: message ?? '', file: test.file, source, atLoad: outcome === 'unloaded' },
    bench.change,
  );
  if (cause.kind === 'behaviour') return { kind: 'fails', outcome, message };
  return cause.kind === 'new-api'
    ? { ...cause, outcome, message }
    : { kind: 'unfair', outcome, message, why: cause.why };
}

/** Turns one run on the base, or on a known fix, into a standing for each test that can be relied on. */
export class Settlement {
  private readonly seen = new Map<string, Sighting>();
  private readonly standings: Standings = new Map();
  private files: FileSet;
  private searchTime = 0;
  private readonly peeled = { runs: 0, time: 0 };

  constructor(
    private readonly bench: Bench,
    private readonly tests: TestRun[],
  ) {
    this.files = bench.change.base.files;
  }

  async settle(first: RunResult): Promise<Standings> {
    this.note(this.tests, first);
    const last = await this.unblock(first);
    await this.search(this.withOutcome('missing'), last);
    for (const test of this.tests) {
      this.standings.set(
        test.key,
        await firstStanding(test, this.seen.get(test.key) ?? { outcome: 'missing' }, this.bench),
      );
    }

    const failing = this.tests.filter(({ key }) => this.standings.get(key)?.kind === 'fails');
    const untouched = new Set<TestRun>();
    for (const test of failing.length > 1 ? failing : [])
      if (await this.bench.isUntouched(test)) untouched.add(test);
    await this.confirm(failing.filter((test) => !untouched.has(test)));
    await this.confirm([...untouched]);
    return this.standings;
  }

  /** Some test code was taken out, which a failing test may only be missing. */
  private get isUnblocked(): boolean {
    return this.files !== this.bench.change.base.files;
  }

  private withOutcome(outcome: SideResult['outcome'], tests = this.tests): TestRun[] {
    return tests.filter(({ key }) => this.seen.get(key)?.outcome === outcome);
  }

  private note(tests: TestRun[], run: RunResult): void {
    for (const [key, sighting] of sightings(tests, run)) this.seen.set(key, sighting);
  }

  /** Takes out the test code that needs something new, so that the tests beside it get their own verdicts. */
  private async unblock(first: RunResult): Promise<RunResult> {
    let run = first;
    const blocked = new Map(this.withOutcome('unloaded').map((test) => [test, this.seen.get(test.key)]));
    for (let round = 0; round < UNBLOCK_ROUNDS && this.withOutcome('unloaded').length > 0; round += 1) {
      const before = this.files;
      for (const error of run.loadErrors) {
        for (const language of LANGUAGES) {
          const edits = await language.unblock?.(error, this.bench.treeOf(this.files));
          if (edits?.size) this.files = withTexts(this.files, edits);
        }
      }
      if (this.files === before) break;
      const waiting = this.withOutcome('unloaded');
      run = await this.bench.run(this.files, waiting);
      this.note(waiting, run);
    }
    if (run === first) return first;
    await this.search(this.withOutcome('missing', [...blocked.keys()]), run);
    // A test that was taken out, or is still blocked, keeps the error that the untouched test code gave.
    for (const [test, sighting] of blocked) {
      if (sighting && ['missing', 'unloaded'].includes(this.seen.get(test.key)?.outcome ?? ''))
        this.seen.set(test.key, sighting);
    }
    return first;
  }

  /** Runs apart the tests that `last` never got to, halving the group while a hang or a crash hides which is to blame. */
  private async search(tests: TestRun[], last: RunResult): Promise<void> {
    if (tests.length === 0 || (last.exitCode === 0 && !last.timedOut) || this.searchTime > SEARCH_TIME)
      return;
    const wasNarrowed = [...last.tests.values()].some(
      ({ outcome }) => outcome !== 'skipped' && outcome !== 'passed',
    );
    const groups = wasNarrowed || tests.length === 1 ? [tests] : halves(tests);
    for (const group of groups) {
      const run = await this.bench.run(this.files, group);
      this.searchTime += run.duration;
      this.note(group, run);
      const unreported = this.withOutcome('missing', group);
      const keys = new Set(group.map(({ key }) => key));
      const ranOthers = [...run.tests.values()].some(
        (test) =>
          !keys.has(test.key) &&
          ['failed', 'unfinished'].includes(test.outcome) &&
          !group.some((each) => isParentOf(test, each)),
      );
      if (unreported.length < group.length) await this.search(unreported, run);
      else if (ranOthers) continue;
      else if (group.length > 1) await this.search(group, { ...run, tests: new Map() });
      else if (group[0]) this.blameAlone(group[0], run);
    }
  }

  private blameAlone(test: TestRun, run: RunResult): void {
    if (run.timedOut)
      this.seen.set(test.key, {
        outcome: 'hung',
        afterFailure: false,
        message: `Run alone, it had not ended after ${Math.round(run.deadline / 1000)} s.`,
      });
    else if (run.exitCode !== 0)
      this.seen.set(test.key, {
        outcome: 'unloaded',
        afterFailure: false,
        message: lastLines(run.output, 40),
      });
  }

  /**
   * Reruns failing tests. In each rerun the first failure of a file is confirmed, since nothing could have dragged it
   * down; the rest run again without it.
   */
  private async confirm(tests: TestRun[]): Promise<void> {
    const hung = this.withOutcome('hung', tests);
    for (const test of hung) await this.rerun([test], true);
    for (let open = tests.filter((test) => !hung.includes(test)); open.length > 0;) {
      open = await this.rerun(open, this.peeled.runs >= PEELING.runs || this.peeled.time >= PEELING.time);
    }
  }

  /** Gives the tests whose standing is still open. */
  private async rerun(tests: TestRun[], isLast: boolean): Promise<TestRun[]> {
    const run = await this.bench.run(this.files, tests);
    this.peeled.runs += 1;
    this.peeled.time += run.duration;
    const again = sightings(tests, run);
    const open: TestRun[] = [];
    const changed: TestRun[] = [];
    for (const test of tests) {
      const [before, now] = [this.seen.get(test.key), again.get(test.key)];
      if (!before || !now) continue;
      const failsAgain =
        hasFailed(now) ||
        (now.outcome === 'missing' &&
          tests.length === 1 &&
          (run.timedOut || before.outcome === 'unloaded') &&
          run.exitCode !== 0);
      if (now.outcome === 'passed') {
        const { outcome, message } = before;
        this.standings.set(
          test.key,
          before.afterFailure
            ? { kind: 'passes', outcome: 'passed', dragged: true }
            : { kind: 'flaky', outcome, message },
        );
      } else if (!failsAgain || (now.afterFailure && !isLast)) {
        open.push(test);
      } else if (
        now.outcome !== 'missing' &&
        (this.isUnblocked || gist(now.message) !== gist(before.message))
      ) {
        changed.push(test);
      }
    }
    await this.checkFairness(changed, tests, again);
    if (open.length < tests.length) return open;
    // Nothing moved: the runner ignores the selection, or did not get to these tests.
    for (const test of open) {
      const now = again.get(test.key);
      if (now && !hasFailed(now))
        this.standings.set(test.key, {
          ...now,
          kind: 'unfair',
          why: 'it failed there once, and could not be run again to confirm that',
        });
    }
    return [];
  }

  /** A test that fails in another way when run apart may only be missing the tests before it. The candidate shows that. */
  private async checkFairness(
    changed: TestRun[],
    group: TestRun[],
    again: Map<string, Sighting>,
  ): Promise<void> {
    const doubtful = changed.filter(({ key }) => this.isUnblocked || this.seen.get(key)?.afterFailure);
    if (doubtful.length === 0) return;
    const control = observe(doubtful, await this.bench.run(this.bench.change.candidate.files, group));
    for (const test of doubtful) {
      const now = again.get(test.key);
      if (!now) continue;
      const why =
        'it failed there after another test had, and it cannot run apart from the others to show whose fault that was';
      const isFair = control.get(test.key)?.outcome === 'passed';
      this.standings.set(
        test.key,
        isFair
          ? await firstStanding(test, now, this.bench)
          : { outcome: now.outcome, message: now.message, kind: 'unfair', why },
      );
    }
  }
}

/** A failure without the numbers that differ from run to run. */
function gist(message: string | undefined): string {
  return headline(message).replace(/0x[\da-f]+|\d+/gi, '0');
}

function halves(tests: TestRun[]): TestRun[][] {
  const files = [...byFile(tests).values()];
  const parts = files.length > 1 ? files : tests.map((test) => [test]);
  const middle = Math.ceil(parts.length / 2);
  return [parts.slice(0, middle).flat(), parts.slice(middle).flat()];
}
