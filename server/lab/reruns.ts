// Which runs a warm runner may make, and which of its answers count.
import { isProse } from '../change/sides';
import { differingPaths, type FileSet } from '../project/store';
import type { CheckPlan } from '../shell/plan';
import { onlyStartsRunners } from '../shell/classify';
import type { SideResult } from '../protocol/replay';
import { hasFailed, observe } from './observe';
import { loadErrorFor, type Instrument, type RunResult, type TestRun } from './results';
import type { Reloading, Runner, Stage } from './runners/runner';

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
  isCandidate: boolean;
  /** Whether it left out some of the check's tests. */
  isPartial: boolean;
  result: RunResult;
}

export interface WantedRun {
  files: FileSet;
  only?: TestRun[];
  stage?: Stage;
  /** A state on which the tests are known, or meant, to pass. */
  control: FileSet;
  instrument?: Instrument;
  decidesVerdict?: boolean;
}

/** Makes a run in the warm process, and reports which of the `watched` files it read. Undefined once that is gone. */
type Rerun = (
  files: FileSet,
  only: TestRun[] | undefined,
  watched: string[],
) => Promise<RunResult | undefined>;

const filesOf = (tests: Iterable<TestRun>): Set<string> => new Set([...tests].map(({ file }) => file));
const keysOf = (tests: TestRun[] = []): string => tests.map(({ key }) => key).join('\n');
const editsBetween = (one: FileSet, other: FileSet): string[] =>
  differingPaths(one, other).filter((file) => !isProse(file));
const hasPassed = ({ outcome }: SideResult): boolean => outcome === 'passed';

function having(isWanted: (result: SideResult) => boolean, tests: TestRun[], run: RunResult): TestRun[] {
  const seen = observe(tests, run);
  return tests.filter(({ key }) => isWanted(seen.get(key) ?? { outcome: 'missing' }));
}

/**
 * A process that has run before may hold stale code, or state that a failure left. So a failure counts only if the same
 * tests then pass there on the control, and a pass only if the run read the files in which it differs from the control.
 */
export class Reruns {
  /** The last run, if it showed that these tests pass on a control. */
  private lastControl?: { files: FileSet; tests: TestRun[]; result: RunResult };
  /** The keys of the tests that have passed in this process after its first run. */
  private readonly passed = new Set<string>();

  constructor(
    private readonly first: FirstRun,
    private readonly reloading: Reloading,
  ) {}

  /** Returns undefined if it takes a new process to tell. */
  async answer(wanted: WantedRun, rerun: Rerun): Promise<RunResult | undefined> {
    const { files, only, control, instrument } = wanted;
    const { lastControl } = this;
    const { startsAfresh } = this.reloading;
    this.lastControl = undefined;
    if (files === lastControl?.files && keysOf(lastControl.tests) === keysOf(only)) return lastControl.result;
    const reloaded = startsAfresh || files === this.first.files ? [] : editsBetween(files, control);
    const run = this.canRun(wanted) ? await rerun(files, only, reloaded) : undefined;
    if (!run || run.runners.length === 0) return undefined;
    if (instrument) return run.loadErrors.length === 0 && instrument.sawOwnCode?.() ? run : undefined;

    const tests = this.testsJudgedBy(run, only);
    if (!tests) return undefined;
    for (const { key } of having(hasPassed, tests, run)) this.passed.add(key);
    const failures = having(hasFailed, tests, run);
    const failed = failures.filter((test) => !this.failsAnyway(test));
    const hasReloaded = reloaded.every((file) => run.read.includes(file));
    const mayPass = startsAfresh ?? !wanted.decidesVerdict;
    if (failures.length === 0) return mayPass && run.exitCode === 0 && hasReloaded ? run : undefined;
    if (failed.length === 0) return run;
    // A run of whole files is asked which tests pass, too.
    if (files === control || (!only && !hasReloaded)) return undefined;
    // A fork inherits nothing from the run before it, so one earlier pass shows that forking does not break a test.
    if (startsAfresh && failed.every(({ key }) => this.passed.has(key))) return run;
    const result = await rerun(control, failed, []);
    if (!result || having(hasPassed, failed, result).length < failed.length) return undefined;
    for (const { key } of failed) this.passed.add(key);
    this.lastControl = { files: control, tests: failed, result };
    return run;
  }

  /** Whether the test failed with the change in a new process too, so that no control can vouch for a fork. */
  private failsAnyway({ key }: TestRun): boolean {
    const { isCandidate, result } = this.first;
    return this.reloading.startsAfresh === true && isCandidate && result.tests.get(key)?.outcome === 'failed';
  }

  private canRun({ files, only, stage, control, decidesVerdict }: WantedRun): boolean {
    const { first, reloading } = this;
    const edited = [files, control].flatMap((state) => editsBetween(first.files, state));
    if (!edited.every((file) => reloading.files.test(file))) return false;
    if (decidesVerdict && edited.some((file) => reloading.typedFiles?.test(file))) return false;
    if (reloading.startsAfresh) return true;
    const seen = filesOf(first.result.tests.values());
    const wanted = only ? filesOf(only) : new Set(stage?.files ?? seen);
    return (
      ((only ?? stage) !== undefined || !first.isPartial) &&
      first.result.loadErrors.length === 0 &&
      [...wanted].every((file) => seen.has(file)) &&
      (first.result.duration * wanted.size) / seen.size <= LONGEST_RERUN &&
      edited.every((file) => [first.files, files, control].every((state) => state.has(file)))
    );
  }

  /** The tests that a run has to answer for. Returns undefined if the process may be why some have no result. */
  private testsJudgedBy(run: RunResult, only: TestRun[] | undefined): TestRun[] | undefined {
    const known = only ?? [...this.first.result.tests.values()];
    const unloaded = known.filter((test) => loadErrorFor(test, run));
    const tests = only ?? [
      ...[...run.tests.values()].filter(({ outcome }) => outcome !== 'skipped'),
      ...unloaded,
    ];
    const hasResult = (result: SideResult): boolean => hasPassed(result) || result.outcome === 'failed';
    // A fork finds and loads the tests as a new process does, so a control can vouch for a load error there.
    const isSound = this.reloading.startsAfresh
      ? run.loadErrors.every((error) => unloaded.some((test) => loadErrorFor(test, run) === error)) &&
        having(({ outcome }) => outcome === 'skipped', tests, run).length === 0
      : run.loadErrors.length === 0 && having(hasResult, tests, run).length === tests.length;
    return isSound && tests.length > 0 ? tests : undefined;
  }
}
