// Runs the base's own tests on the candidate's production code.
import type { FileSet } from '../../project/store';
import type { ChangedFile } from '../../protocol/replay';
import { languageOf } from '../../languages/replay-list';
import { hasFailed, observe } from '../../replay/observe';
import { planIn } from '../../replay/prepare';
import { COMMAND_KEY, type RunResult, type TestRun } from '../../replay/results';
import { Session } from '../../replay/session';
import { splitChange } from '../../replay/split';
import type { Trial } from '../../replay/trial';
import type { Budget } from '../budget';
import type { PresentTest } from './fate';

const PROGRESS = "Running the base's own tests on the change";
/** Each failure is rerun alone up to this many. More are rerun together. */
const RERUN_ALONE = 3;

/** The candidate with the base's test side. What the command names stays, since it would not start without. */
export async function withOldTests({ replay }: Trial): Promise<FileSet> {
  const { store, snapshot, base, rules, split, candidate } = replay;
  const sides = split.flatMap(({ path, side }) =>
    side === 'test' || side === 'production' ? [[path, side] as const] : [],
  );
  const overrides = Object.fromEntries(sides.filter(([path]) => !languageOf(path)?.mayHoldBothSides?.(path)));
  const files = new Map(
    (await splitChange(store, snapshot.commit, base.commit, { ...rules, overrides })).files,
  );
  const isNamed = ({ path }: ChangedFile): boolean => rules.commandFiles?.has(path) ?? false;
  for (const { path } of split.filter((change) => change.status === 'added' && isNamed(change))) {
    const entry = candidate.get(path);
    if (entry) files.set(path, entry);
  }
  return files;
}

export class OldTests {
  /** Every test that a run reported, by key. */
  readonly reported = new Map<string, TestRun>();
  /** Those that failed, and failed again. */
  readonly failing: TestRun[] = [];
  isCutShort = false;

  constructor(
    private readonly trial: Trial,
    private readonly budget: Budget,
    readonly files: FileSet,
  ) {}

  /** Runs the check itself. `isSuspect` says which failures are worth confirming. */
  async runCheck(isSuspect: (test: TestRun) => Promise<boolean>): Promise<void> {
    await this.run(this.trial.session, isSuspect);
  }

  /** Runs test files that the check leaves out. Their tests as they now are join `present`. */
  async runFiles(
    files: string[],
    present: PresentTest[],
    isSuspect: (test: TestRun) => Promise<boolean>,
  ): Promise<void> {
    const { replay, session } = this.trial;
    const { root } = replay.change;
    // Only the sandbox, as the last run left it, still has the deleted ones.
    const command = await languageOf(files[0] ?? '')?.commandFor?.(session.sandbox.root, files);
    const plan = command === undefined ? undefined : (await planIn(root, command, root, replay.env)).plan;
    if (!plan) return;
    const apart = new Session({ ...replay, plan }, session.sandbox);
    apart.policy = session.policy;
    const isKept = files.some((file) => replay.candidate.has(file));
    const now = isKept ? await this.budget.run(PROGRESS, replay.candidate, {}, apart) : undefined;
    if (isKept && (!now || now.runners.length === 0 || now.loadErrors.length > 0)) return;
    for (const test of now?.tests.values() ?? []) if (files.includes(test.file)) present.push({ test });
    await this.run(apart, async (test) => files.includes(test.file) && (await isSuspect(test)));
  }

  private async run(session: Session, isSuspect: (test: TestRun) => Promise<boolean>): Promise<void> {
    const attempt = async (only?: TestRun[]): Promise<RunResult | undefined> => {
      const run = await this.budget.run(PROGRESS, this.files, { only }, session);
      this.isCutShort ||= !run;
      return run;
    };
    const first = await attempt();
    const tests = [...(first?.tests.values() ?? [])].filter(({ key }) => !this.reported.has(key));
    for (const test of tests) this.reported.set(test.key, test);
    const suspects: TestRun[] = [];
    for (const test of tests) {
      const isFair = test.key !== COMMAND_KEY || this.trial.control?.tests.has(COMMAND_KEY);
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
