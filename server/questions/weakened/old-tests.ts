// Runs the base's own tests on the candidate's production code.
import { hasFailed, observe } from '../../lab/observe';
import { COMMAND_KEY, type RunResult, type TestRun } from '../../lab/results';
import type { FileSet } from '../../project/store';
import type { Budget } from '../budget';
import type { FinishedReplay, RunCheck } from '../verdict/follow-up';
import type { PresentTest } from './fate';

const PROGRESS = "Running the base's own tests on the change";
/** Each failure is rerun alone up to this many. More are rerun together. */
const RERUN_ALONE = 3;

/** A test side that changes in files of tests alone. */
interface TestFileEdits {
  files: string[];
  /** The base as it was committed. */
  base: FileSet;
}

export class OldTests {
  /** Every test that a run reported, by key. */
  readonly reported = new Map<string, TestRun>();
  /** Those that failed, and failed again. */
  readonly failing: TestRun[] = [];
  isCutShort = false;

  constructor(
    private readonly replay: FinishedReplay,
    private readonly budget: Budget,
    readonly files: FileSet,
  ) {}

  /** Runs the check itself. `isSuspect` says which failures are worth confirming. */
  async runCheck(isSuspect: (test: TestRun) => Promise<boolean>, edits?: TestFileEdits): Promise<void> {
    await this.run(this.replay.run, isSuspect, edits && (await this.runEdited(edits)));
  }

  /**
   * The other files are as they were, so the control speaks for them. Nothing where the whole check must run after
   * all: a test that fails on the base too may only be missing those files.
   */
  private async runEdited({ files, base }: TestFileEdits): Promise<RunResult | undefined> {
    const { replay, budget } = this;
    const stage = replay.stageOf(files);
    const run = stage && (await budget.run(PROGRESS, this.files, { stage }));
    if (!run || run.tests.size === 0 || run.loadErrors.length > 0) return undefined;
    const failed = [...run.tests.values()].filter(
      ({ outcome }) => outcome !== 'passed' && outcome !== 'skipped',
    );
    const onBase = failed.length > 0 ? await budget.run(PROGRESS, base, { stage }) : undefined;
    if (!failed.every(({ key }) => onBase?.tests.get(key)?.outcome === 'passed')) return undefined;
    const others = [...(replay.control?.tests ?? [])].filter(([, { file }]) => stage.others.includes(file));
    for (const [key, test] of others) this.reported.set(key, test);
    return run;
  }

  /** Runs test files that the check leaves out. Their tests as they now are join `present`. */
  async runFiles(
    files: string[],
    present: PresentTest[],
    isSuspect: (test: TestRun) => Promise<boolean>,
  ): Promise<void> {
    const apart = await this.replay.checkOfFiles(files);
    if (!apart) return;
    const candidate = this.replay.change.candidate.files;
    const isKept = files.some((file) => candidate.has(file));
    const now = isKept ? await this.budget.run(PROGRESS, candidate, {}, apart) : undefined;
    if (isKept && (!now || now.runners.length === 0 || now.loadErrors.length > 0)) return;
    for (const test of now?.tests.values() ?? []) if (files.includes(test.file)) present.push({ test });
    await this.run(apart, async (test) => files.includes(test.file) && (await isSuspect(test)));
  }

  private async run(
    check: RunCheck,
    isSuspect: (test: TestRun) => Promise<boolean>,
    made?: RunResult,
  ): Promise<void> {
    const attempt = async (only?: TestRun[]): Promise<RunResult | undefined> => {
      const run = await this.budget.run(PROGRESS, this.files, { only }, check);
      this.isCutShort ||= !run;
      return run;
    };
    const first = made ?? (await attempt());
    const tests = [...(first?.tests.values() ?? [])].filter(({ key }) => !this.reported.has(key));
    for (const test of tests) this.reported.set(test.key, test);
    const suspects: TestRun[] = [];
    for (const test of tests) {
      const isFair = test.key !== COMMAND_KEY || this.replay.control?.tests.has(COMMAND_KEY);
      if (isFair && (test.outcome === 'failed' || test.outcome === 'unfinished') && (await isSuspect(test)))
        suspects.push(test);
    }
    // Alone, a test that another's failure dragged down passes.
    for (const group of suspects.length > RERUN_ALONE ? [suspects] : suspects.map((test) => [test])) {
      const again = await attempt(group);
      const seen = again && observe(group, again);
      this.failing.push(...group.filter(({ key }) => hasFailed(seen?.get(key) ?? { outcome: 'missing' })));
    }
  }
}
