// Runs the base's own tests on the candidate's production code.
import { splitChange } from '../../change/split';
import type { Budget } from '../../lab/budget';
import { Lab } from '../../lab/lab';
import { stageOf } from '../../lab/order';
import type { Replay } from '../../lab/prepare';
import { COMMAND_KEY, type RunResult, type TestRun } from '../../lab/results';
import type { FileSet } from '../../project/store';
import type { ReviewContext } from '../context';
import type { PresentTest } from './fate';

const PROGRESS = "Running the base's own tests on the change";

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
    private readonly replay: ReviewContext,
    private readonly budget: Budget,
    readonly files: FileSet,
  ) {}

  /** Runs the check itself. `isSuspect` says which failures are worth confirming. */
  async runCheck(isSuspect: (test: TestRun) => Promise<boolean>, edits?: TestFileEdits): Promise<void> {
    await this.run(this.replay.lab, isSuspect, edits && (await this.runEdited(edits)));
  }

  /**
   * The other files are as they were, so the control speaks for them. Nothing where the whole check must run after
   * all: a test that fails on the base too may only be missing those files.
   */
  private async runEdited({ files, base }: TestFileEdits): Promise<RunResult | undefined> {
    const { replay, budget } = this;
    const stage = stageOf(replay, replay.control, files);
    const run = stage && (await budget.run(PROGRESS, this.files, { stage }));
    if (!run || run.tests.size === 0 || run.loadErrors.length > 0) return undefined;
    const failed = [...run.tests.values()].filter(
      ({ outcome }) => outcome !== 'passed' && outcome !== 'skipped',
    );
    const onBase = failed.length > 0 ? await budget.run(PROGRESS, base, { stage }) : undefined;
    if (!failed.every(({ key }) => onBase?.tests.get(key)?.outcome === 'passed')) return undefined;
    const others = [...replay.control.tests].filter(([, { file }]) => stage.others.includes(file));
    for (const [key, test] of others) this.reported.set(key, test);
    return run;
  }

  /** Runs test files that the check leaves out. Their tests as they now are join `present`. */
  async runFiles(
    files: string[],
    present: PresentTest[],
    isSuspect: (test: TestRun) => Promise<boolean>,
  ): Promise<void> {
    const apart = await this.replay.labForFiles(files);
    if (!apart) return;
    const candidate = this.replay.change.candidate.files;
    const isKept = files.some((file) => candidate.has(file));
    const now = isKept ? await this.budget.run(PROGRESS, candidate, {}, apart) : undefined;
    if (isKept && (!now || now.runners.length === 0 || now.loadErrors.length > 0)) return;
    for (const test of now?.tests.values() ?? []) if (files.includes(test.file)) present.push({ test });
    await this.run(apart, async (test) => files.includes(test.file) && (await isSuspect(test)));
  }

  private async run(
    lab: Lab,
    isSuspect: (test: TestRun) => Promise<boolean>,
    made?: RunResult,
  ): Promise<void> {
    const first = made ?? (await this.budget.run(PROGRESS, this.files, {}, lab));
    const tests = [...(first?.tests.values() ?? [])].filter(({ key }) => !this.reported.has(key));
    for (const test of tests) this.reported.set(test.key, test);
    const suspects: TestRun[] = [];
    for (const test of tests) {
      const isFair = test.key !== COMMAND_KEY || this.replay.control.tests.has(COMMAND_KEY);
      if (isFair && (test.outcome === 'failed' || test.outcome === 'unfinished') && (await isSuspect(test)))
        suspects.push(test);
    }
    const results =
      first && (await this.budget.contrast(PROGRESS, { tests: suspects, there: this.files, first }, lab));
    this.isCutShort ||= !results;
    this.failing.push(...suspects.filter(({ key }) => results?.get(key)?.kind === 'fails'));
  }
}

/** The candidate with the base's test side. */
export async function withOldTests({
  store,
  snapshot,
  base,
  rules,
  split,
  candidate,
  supports,
}: Replay): Promise<FileSet> {
  const sides = split.flatMap(({ path, side }) =>
    side === 'test' || side === 'production' ? [[path, side] as const] : [],
  );
  const overrides = Object.fromEntries(
    sides.filter(([path]) => !supports.some((each) => each.sides?.mayHoldBothSides?.(path))),
  );
  const files = new Map(
    (await splitChange(store, snapshot.commit, base.commit, { ...rules, overrides })).files,
  );
  // New files that the command names stay, since it would not start without them.
  for (const { path, status } of split) {
    const entry = status === 'added' && rules.commandFiles?.has(path) && candidate.get(path);
    if (entry) files.set(path, entry);
  }
  return files;
}
