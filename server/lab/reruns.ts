// Which runs a warm runner may make, and which of its answers count.
import { isProse } from '../change/sides';
import { differingPaths, type FileSet } from '../project/store';
import type { CheckPlan } from '../shell/plan';
import { onlyStartsRunners } from '../shell/classify';
import { observe } from './observe';
import type { Instrument, RunResult, TestRun } from './results';
import type { Reloading, Runner } from './runners/runner';

/** Milliseconds of tests beside which the start of a process is not worth a run that may not count. */
const LONGEST_RERUN = 10_000;

/** How the check's runner sees edits while it stays warm. Undefined if the check does more than start it. */
export function reloadingOf({ steps, invocations }: CheckPlan, runners: Runner[]): Reloading | undefined {
  return invocations.length === 1 && runners.length === 1 && onlyStartsRunners(steps)
    ? runners[0]?.reloads
    : undefined;
}

export interface FirstRun {
  files: FileSet;
  /** Whether it left out some of the check's tests. */
  isPartial: boolean;
  result: RunResult;
}

export interface WantedRun {
  files: FileSet;
  only?: TestRun[];
  /** A state on which the tests are known, or meant, to pass. */
  control: FileSet;
  instrument?: Instrument;
}

/** Makes a run in the warm process, and reports which of the `watched` files it read. Undefined once that is gone. */
type Rerun = (
  files: FileSet,
  only: TestRun[] | undefined,
  watched: string[],
) => Promise<RunResult | undefined>;

const filesOf = (tests: Iterable<TestRun>): Set<string> => new Set([...tests].map(({ file }) => file));

function having(outcome: string, tests: TestRun[], run: RunResult): TestRun[] {
  const seen = observe(tests, run);
  return tests.filter(({ key }) => seen.get(key)?.outcome === outcome);
}

/**
 * A process that has run before may hold stale code, or state that a failure left. So a failure counts only if the same
 * tests then pass there on the control, and a pass only if the run read the files in which it differs from the control.
 */
export class Reruns {
  /** The last run, if it showed that these tests pass on a control. */
  private lastControl?: { files: FileSet; tests: TestRun[]; result: RunResult };
  /** The keys of the tests that have passed in a rerun. */
  private readonly passed = new Set<string>();

  constructor(
    private readonly first: FirstRun,
    private readonly reloading: Reloading,
  ) {}

  private canRun({ files, only, control }: WantedRun): boolean {
    const { first, reloading } = this;
    const edited = [files, control]
      .flatMap((state) => differingPaths(first.files, state))
      .filter((file) => !isProse(file));
    if (!edited.every((file) => reloading.files.test(file))) return false;
    if (reloading.startsAfresh) return true;
    const seen = filesOf(first.result.tests.values());
    const wanted = only ? filesOf(only) : seen;
    return (
      (only !== undefined || !first.isPartial) &&
      first.result.loadErrors.length === 0 &&
      [...wanted].every((file) => seen.has(file)) &&
      (first.result.duration * wanted.size) / seen.size <= LONGEST_RERUN &&
      edited.every((file) => [first.files, files, control].every((state) => state.has(file)))
    );
  }

  /** Returns undefined if it takes a new process to tell. */
  async answer(wanted: WantedRun, rerun: Rerun): Promise<RunResult | undefined> {
    const { files, only, control, instrument } = wanted;
    const { lastControl, first } = this;
    const { startsAfresh } = this.reloading;
    this.lastControl = undefined;
    const keysOf = (tests: TestRun[] = []): string => tests.map(({ key }) => key).join('\n');
    if (files === lastControl?.files && keysOf(lastControl.tests) === keysOf(only)) return lastControl.result;
    const edited = startsAfresh || files === first.files ? [] : differingPaths(files, control);
    const run = this.canRun(wanted) ? await rerun(files, only, edited) : undefined;
    if (!run || run.loadErrors.length > 0 || run.runners.length === 0) return undefined;
    if (instrument) return instrument.sawOwnCode?.() ? run : undefined;

    const tests = only ?? [...run.tests.values()].filter(({ outcome }) => outcome !== 'skipped');
    const [passed, failed] = [having('passed', tests, run), having('failed', tests, run)];
    if (tests.length === 0 || passed.length + failed.length < tests.length) return undefined;
    for (const { key } of passed) this.passed.add(key);
    if (failed.length === 0)
      return run.exitCode === 0 && edited.every((file) => run.read.includes(file)) ? run : undefined;
    // Where no run inherits anything from the last, one pass shows that the process suits a test.
    if (startsAfresh && files !== control && failed.every(({ key }) => this.passed.has(key))) return run;
    const result = files === control ? undefined : await rerun(control, failed, []);
    if (!result || having('passed', failed, result).length < failed.length) return undefined;
    for (const { key } of failed) this.passed.add(key);
    this.lastControl = { files: control, tests: failed, result };
    return run;
  }
}
