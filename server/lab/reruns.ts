// Which runs a warm runner may make, and which of its answers count.
import { differingPaths, type FileSet } from '../project/store';
import { onlyStartsRunners } from '../shell/classify';
import type { CheckPlan } from '../shell/plan';
import { observe } from './observe';
import type { Instrument, RunResult, TestRun } from './results';
import type { Runner } from './runners/runner';
import { isProse } from '../change/sides';

/** Milliseconds of tests beside which the start of a process is not worth a run that may not count. */
const LONGEST_RERUN = 10_000;

/** The files whose edits the check's runner sees while it stays warm. Nothing where the check does more than start it. */
export function reloadedBy({ steps, invocations }: CheckPlan, runners: Runner[]): RegExp | undefined {
  return invocations.length === 1 && runners.length === 1 && onlyStartsRunners(steps)
    ? runners[0]?.reloads
    : undefined;
}

export interface FirstRun {
  files: FileSet;
  only?: TestRun[];
  result: RunResult;
}

export interface WantedRun {
  files: FileSet;
  only?: TestRun[];
  /** A state on which the tests are known, or meant, to pass. */
  control: FileSet;
  instrument?: Instrument;
}

const filesOf = (tests: Iterable<TestRun>): Set<string> => new Set([...tests].map(({ file }) => file));

/**
 * A process that has run before may hold stale code, or the wreckage of a failure. So a failure counts only if the same
 * tests then pass there on the control, and a run with no failure only on the control or on the process's first state.
 */
export class Reruns {
  /** The last run, if it showed that these tests pass on a control. */
  private lastControl?: { files: FileSet; tests: TestRun[]; result: RunResult };

  constructor(
    private readonly first: FirstRun,
    private readonly reloads: RegExp,
  ) {}

  private canRun({ files, only, control }: WantedRun): boolean {
    const { first } = this;
    const seen = filesOf(first.result.tests.values());
    const wanted = only ? filesOf(only) : seen;
    const isReloaded = (file: string): boolean =>
      isProse(file) ||
      (this.reloads.test(file) && [first.files, files, control].every((state) => state.has(file)));
    return (
      (only !== undefined || first.only === undefined) &&
      first.result.loadErrors.length === 0 &&
      [...wanted].every((file) => seen.has(file)) &&
      (first.result.duration * wanted.size) / seen.size <= LONGEST_RERUN &&
      [files, control].every((state) => differingPaths(first.files, state).every(isReloaded))
    );
  }

  /** Nothing when it takes a fresh process to tell. `rerun` gives nothing once the warm one is gone. */
  async answer(
    wanted: WantedRun,
    rerun: (files: FileSet, only?: TestRun[]) => Promise<RunResult | undefined>,
  ): Promise<RunResult | undefined> {
    const { files, only, control, instrument } = wanted;
    const { lastControl, first } = this;
    this.lastControl = undefined;
    const keysOf = (tests: TestRun[] = []): string => tests.map(({ key }) => key).join('\n');
    if (files === lastControl?.files && keysOf(lastControl.tests) === keysOf(only)) return lastControl.result;

    const run = this.canRun(wanted) ? await rerun(files, only) : undefined;
    if (!run || run.loadErrors.length > 0 || run.runners.length === 0) return undefined;
    if (instrument) return instrument.sawOwnCode?.() ? run : undefined;
    const tests = only ?? [...run.tests.values()].filter(({ outcome }) => outcome !== 'skipped');
    const having = (outcome: string, among: TestRun[], of: RunResult): TestRun[] => {
      const seen = observe(among, of);
      return among.filter(({ key }) => seen.get(key)?.outcome === outcome);
    };
    const [passed, failed] = [having('passed', tests, run), having('failed', tests, run)];
    if (tests.length === 0 || passed.length + failed.length < tests.length) return undefined;
    if (failed.length === 0)
      return run.exitCode === 0 && (files === control || files === first.files) ? run : undefined;

    const result = files === control ? undefined : await rerun(control, failed);
    if (!result || having('passed', failed, result).length < failed.length) return undefined;
    this.lastControl = { files: control, tests: failed, result };
    return run;
  }
}
