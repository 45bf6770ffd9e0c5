import { withTexts, type FileSet } from '../../project/store';
import type { TestOutcome } from '../../protocol/replay';
import { byFile } from '../observe';
import { lastLines, type RunResult, type TestRun } from '../results';
import type { LoadError } from '../runners/runner';
import type { SettleContext } from './context';
import { isParentOf, observationsIn, type Observation, type Observations } from './observations';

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
function observationAlone(run: RunResult): Observation {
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
  readonly seen: Observations = new Map();
  /** The state, less any test code that had to be taken out. */
  files: FileSet;
  private searchTime = 0;

  constructor(
    private readonly context: SettleContext,
    private readonly tests: TestRun[],
  ) {
    this.files = context.change.base.files;
  }

  async from(first: RunResult): Promise<this> {
    this.note(first, this.tests);
    await this.unblock(first);
    await this.search(this.having('missing'), first);
    return this;
  }

  private having(outcome: TestOutcome, tests = this.tests): TestRun[] {
    return tests.filter(({ key }) => this.seen.get(key)?.outcome === outcome);
  }

  private note(run: RunResult, tests: TestRun[]): void {
    for (const [key, observation] of observationsIn(run, tests, this.context))
      this.seen.set(key, observation);
  }

  private async run(tests: TestRun[]): Promise<RunResult> {
    const run = await this.context.run(this.files, tests);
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
    // A test that was taken out, or is still blocked, keeps the error that the untouched test code gave.
    for (const { key } of [...this.having('missing', blocked), ...this.having('unloaded', blocked)]) {
      const observation = untouched.get(key);
      if (observation) this.seen.set(key, observation);
    }
  }

  private async takeOutCauses(errors: LoadError[]): Promise<boolean> {
    const before = this.files;
    for (const error of errors) {
      for (const { failures } of this.context.supports) {
        const edits = await failures?.unblock?.(error, this.context.treeOf(this.files));
        if (edits?.size) this.files = withTexts(this.files, edits);
      }
    }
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
      else for (const { key } of group) this.seen.set(key, observationAlone(run));
    }
  }
}
