import { Definitions } from '../../change/definitions';
import { languageOf, supportFor, type TestDefinition } from '../../change/language';
import { splitChange } from '../../change/split';
import type { Change, Tree } from '../../change/tree';
import { causeOf } from '../../lab/causes';
import { Executor, type RunOptions } from '../../lab/executor';
import type { Failure } from '../../lab/language';
import { selectsFiles, SLOW_RUN } from '../../lab/order';
import { planIn, type Replay } from '../../lab/prepare';
import type { RunResult } from '../../lab/results';
import type { Stage } from '../../lab/runners/runner';
import type { FileSet } from '../../project/store';
import type { ReplayReport } from '../../protocol/replay';
import type { Trial } from './trial';

/** Runs a check in the sandbox on any state of the project. */
export type RunCheck = (files: FileSet, options: RunOptions) => Promise<RunResult>;

/** A replay that has its verdict and still holds its sandbox. */
export interface FinishedReplay extends Pick<
  Replay,
  'store' | 'config' | 'env' | 'base' | 'snapshot' | 'split' | 'rules' | 'change' | 'redact' | 'barrier'
> {
  /** The run on the candidate. */
  control: RunResult | undefined;
  /** Whether `control` ran with the request's instrument. */
  isControlInstrumented: boolean;
  /** Milliseconds after which a run counts as hung. */
  deadline: number;
  timeInTests(): number;
  /** Milliseconds of the shortest run of tests in a new process so far. */
  quickestRun(): number;
  /** Whether code that nobody wrote may run: behind a barrier, on request, or in CI. */
  mayAlterCode: boolean;
  /** Whether one process can make several runs. */
  mayStayWarm: boolean;
  onProgress?: (text: string) => void;
  run: RunCheck;
  /** The part of the check that is these test files. Nothing where that would save little, or the runner can't keep to it. */
  stageOf(files: string[]): Stage | undefined;
  /** Runs these test files, which the sandbox must hold now, in place of the check. */
  checkOfFiles(files: string[]): Promise<RunCheck | undefined>;
  /** Runs another line, from the root, in place of the check. */
  checkOfLine(line: string): Promise<RunCheck | undefined>;
  /** The candidate with the base's test side. */
  withOldTests(): Promise<FileSet>;
  /** Whether a failure comes from what the code does, and not from a missing name or the machine. */
  isBehaviour(failure: Failure, change: Change): Promise<boolean>;
  definitionsIn(tree: Tree): Definitions;
  testsIn(file: string, text: string): Promise<TestDefinition[]>;
}

/** Goes on from a verdict while the sandbox is still held, and gives the report to keep. `publish` takes an earlier one. */
export type FollowUp = (
  report: ReplayReport,
  replay: FinishedReplay,
  publish?: (report: ReplayReport) => void,
) => Promise<ReplayReport>;

async function withOldTests({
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

export function finishedReplay(trial: Trial): FinishedReplay {
  const { replay, executor, control, isControlInstrumented, deadline } = trial;
  const { root } = replay.change;
  const { languages } = replay.request;
  const checkOfLine = async (line: string): Promise<RunCheck | undefined> => {
    const { plan } = await planIn(languages, root, line, root, replay.env);
    if (!plan) return undefined;
    // The user's command left these tests out, perhaps because of what they do to a service.
    const apart = new Executor({ ...replay, stage: undefined, plan, grants: undefined }, executor.sandbox);
    apart.policy = executor.policy;
    return (state, options) => apart.run(state, options);
  };
  return {
    ...replay,
    control,
    isControlInstrumented,
    deadline,
    timeInTests: () => executor.timeInTests,
    quickestRun: () => executor.quickestRun,
    mayAlterCode: replay.barrier !== undefined || !replay.request.isUnasked,
    mayStayWarm: executor.reloads !== undefined,
    onProgress: replay.request.onProgress,
    run: (files, options) => executor.run(files, options),
    stageOf(files) {
      const seen = new Set([...(control?.tests.values() ?? [])].map(({ file }) => file));
      const others = [...seen].filter((file) => !files.includes(file));
      const saves = !replay.stage && others.length > 0 && (control?.duration ?? 0) >= SLOW_RUN;
      return saves && selectsFiles(replay) ? { files, others } : undefined;
    },
    async checkOfFiles(files) {
      const language = languageOf(languages, files[0] ?? '');
      const own = files.filter((file) => languageOf(languages, file) === language);
      const command = await (await language?.replay())?.tests?.commandFor?.(executor.sandbox.root, own);
      return command === undefined ? undefined : checkOfLine(command);
    },
    checkOfLine,
    withOldTests: () => withOldTests(replay),
    isBehaviour: async (failure, change) => (await causeOf(failure, change, languages)).kind === 'behaviour',
    definitionsIn: (tree) => new Definitions(tree, languages),
    testsIn: async (file, text) =>
      (await (await supportFor(languages, file))?.tests?.findTests?.(file, text)) ?? [],
  };
}
