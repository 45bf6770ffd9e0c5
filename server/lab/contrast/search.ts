import { differingPaths, type FileSet } from '../../project/store';
import type { TestOutcome } from '../../protocol/replay';
import { byFile } from '../observe';
import { lastLines, type RunResult, type TestRun } from '../results';
import type { LoadError } from '../runners/runner';
import type { ContrastContext } from './comparison';
import { isParentOf, sightingsIn, type Sighting, type Sightings } from './sightings';

/** Compilers reveal their errors a few at a time. */
const UNBLOCK_ROUNDS = 16;
/** Time for finding the tests that a hang or a crash kept from running. */
const SEARCH_TIME = 10 * 60_000;

function halves(tests: TestRun[]): TestRun[][] {
  const files = [...byFile(tests).values()];
  const parts = files.length > 1 ? files : tests.map((test) => [test]);
  const middle = Math.ceil(parts.length / 2);
  return [parts.slice(0, middle).flat(), parts.slice(middle).flat()];
}

const isTrouble = ({ outcome }: TestRun): boolean => outcome === 'failed' || outcome === 'unfinished';

/** Trouble came from a test that was not asked for, so asking for fewer won't help. */
function ignoresSelection(run: RunResult, group: TestRun[]): boolean {
  const keys = new Set(group.map(({ key }) => key));
  return [...run.tests.values()].some(
    (test) => isTrouble(test) && !keys.has(test.key) && !group.some((each) => isParentOf(test, each)),
  );
}

/** A test that was run alone and never reported is to blame for however that run ended. */
function sightingAlone(run: RunResult): Sighting {
  if (run.timedOut)
    return {
      outcome: 'hung',
      afterFailure: false,
      message: `Run alone, it had not ended after ${Math.round(run.deadline / 1000)} s.`,
    };
  if (run.exitCode === 0) return { outcome: 'missing', afterFailure: false };
  return { outcome: 'unloaded', afterFailure: false, message: lastLines(run.output, 40) };
}

/** Where a build failed before any runner started, its output is the load error. */
function blockersOf({ runners, loadErrors, output }: RunResult): LoadError[] {
  return runners.length === 0 ? [{ scope: '', message: output }] : loadErrors;
}

/** Gets to each test that a load error, a hang or a crash kept the first run from. */
export class TestSearch {
  readonly seen: Sightings = new Map();
  /** The state, less any test code that had to be taken out. */
  files: FileSet;
  private searchTime = 0;

  constructor(
    private readonly context: ContrastContext,
    private readonly tests: TestRun[],
    private readonly first: RunResult,
  ) {
    this.files = context.there;
    this.note(first, tests);
  }

  async reachAll(): Promise<void> {
    await this.unblock(this.first);
    await this.search(this.having('missing'), this.first);
  }

  /** A runner that reports a file at its end says nothing of the test that hangs, so any of that file's may be the one. */
  blameUnreportedForHang(): void {
    for (const { key } of this.first.timedOut ? this.having('missing') : [])
      this.seen.set(key, { outcome: 'hung', afterFailure: false });
  }

  private having(outcome: TestOutcome, tests = this.tests): TestRun[] {
    return tests.filter(({ key }) => this.seen.get(key)?.outcome === outcome);
  }

  private note(run: RunResult, tests: TestRun[]): void {
    for (const [key, sighting] of sightingsIn(run, tests, this.context)) this.seen.set(key, sighting);
  }

  private async run(tests: TestRun[]): Promise<RunResult> {
    const run = await this.context.rerun(this.files, tests);
    this.note(run, tests);
    return run;
  }

  /** Takes out the test code that needs something new, so that the tests beside it get their own verdicts. */
  private async unblock(first: RunResult): Promise<void> {
    const blocked = this.having('unloaded');
    const untouched = new Map(this.seen);
    let run = first;
    for (let round = 0; round < UNBLOCK_ROUNDS && this.having('unloaded').length > 0; round += 1) {
      if (!(await this.takeOutCauses(blockersOf(run)))) break;
      run = await this.run(this.having('unloaded'));
    }
    if (run === first) return;
    await this.search(this.having('missing', blocked), run);
    // Nothing was taken out of these tests' files, so their results may only have been lost.
    const edited = differingPaths(this.context.there, this.files);
    const lost = this.having('missing', blocked).filter(({ file }) => !edited.includes(file));
    if (lost.length > 0) await this.run(lost);
    // A test that was taken out, or is still blocked, keeps the error that the untouched test code gave.
    for (const { key } of [...this.having('missing', blocked), ...this.having('unloaded', blocked)]) {
      const sighting = untouched.get(key);
      if (sighting) this.seen.set(key, sighting);
    }
  }

  private async takeOutCauses(errors: LoadError[]): Promise<boolean> {
    const before = this.files;
    this.files = (await this.context.unblock?.(errors, before)) ?? before;
    return this.files !== before;
  }

  /** Runs apart the tests that `last` never got to, halving the group while a hang or a crash hides which is to blame. */
  private async search(
    tests: TestRun[],
    last: RunResult,
    isCulpritKnown = [...last.tests.values()].some(isTrouble),
  ): Promise<void> {
    const endedWell = last.exitCode === 0 && !last.timedOut;
    if (tests.length === 0 || endedWell || this.searchTime > SEARCH_TIME) return;
    for (const group of isCulpritKnown || tests.length === 1 ? [tests] : halves(tests)) {
      const run = await this.run(group);
      this.searchTime += run.duration;
      const unreported = this.having('missing', group);
      if (unreported.length < group.length) await this.search(unreported, run);
      else if (ignoresSelection(run, group)) continue;
      else if (group.length > 1) await this.search(group, run, false);
      else for (const { key } of group) this.seen.set(key, sightingAlone(run));
    }
  }
}
