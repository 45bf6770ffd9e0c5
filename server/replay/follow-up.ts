// All that `review` may use of replay.
import { languageOf, LANGUAGES } from '../languages/replay-list';
import { globMatcher, type Config } from '../project/config';
import type { FileSet } from '../project/store';
import type { ReplayReport } from '../protocol/replay';
import { causeOf } from './causes';
import { Definitions } from './definitions';
import type { Change, Failure, TestDefinition, Tree } from './language';
import { planIn, type Replay } from './prepare';
import type { RunResult } from './results';
import { Session, type RunOptions } from './session';
import { testFolderOf } from './sides';
import { splitChange } from './split';
import type { Trial } from './trial';

export type { Definitions } from './definitions';
export type { Change, TestDefinition, Tree } from './language';
export { hasFailed, observe } from './observe';
export { COMMAND_KEY, headline, nameOf, type RunResult, type TestRun } from './results';
export type { RunSetup, TestIdentity } from './runners/runner';
export type { Instrument, RunOptions } from './session';
export { isProse } from './sides';
export { changesProduction, splitChange, treeOf } from './split';

/** Runs a check in the sandbox on any state of the project. */
export type RunCheck = (files: FileSet, options: RunOptions) => Promise<RunResult>;

/** A replay that has its verdict and still holds its sandbox. */
export interface FinishedReplay extends Pick<
  Replay,
  'store' | 'config' | 'env' | 'base' | 'snapshot' | 'split' | 'change' | 'redact'
> {
  /** The run on the candidate. */
  control: RunResult | undefined;
  /** Whether `control` ran with the request's instrument. */
  isControlInstrumented: boolean;
  /** Milliseconds after which a run counts as hung. */
  deadline: number;
  timeInTests(): number;
  onProgress?: (text: string) => void;
  run: RunCheck;
  /** Runs these test files, which the sandbox must hold now, in place of the check. */
  checkOfFiles(files: string[]): Promise<RunCheck | undefined>;
  /** The candidate with the base's test side. */
  withOldTests(): Promise<FileSet>;
  /** Whether a failure comes from what the code does, and not from a missing name or the machine. */
  isBehaviour(failure: Failure, change: Change): Promise<boolean>;
  definitionsIn(tree: Tree): Definitions;
  testsIn(file: string, text: string): Promise<TestDefinition[]>;
}

/** Goes on from a verdict while the sandbox is still held, and gives the report to keep. */
export type FollowUp = (report: ReplayReport, replay: FinishedReplay) => Promise<ReplayReport>;

async function withOldTests({ store, snapshot, base, rules, split, candidate }: Replay): Promise<FileSet> {
  const sides = split.flatMap(({ path, side }) =>
    side === 'test' || side === 'production' ? [[path, side] as const] : [],
  );
  const overrides = Object.fromEntries(sides.filter(([path]) => !languageOf(path)?.mayHoldBothSides?.(path)));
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
  const { replay, session, control, isControlInstrumented, deadline } = trial;
  const { root } = replay.change;
  return {
    ...replay,
    control,
    isControlInstrumented,
    deadline,
    timeInTests: () => session.timeInTests,
    onProgress: replay.request.onProgress,
    run: (files, options) => session.run(files, options),
    async checkOfFiles(files) {
      const language = languageOf(files[0] ?? '');
      const own = files.filter((file) => languageOf(file) === language);
      const command = await language?.commandFor?.(session.sandbox.root, own);
      const plan = command === undefined ? undefined : (await planIn(root, command, root, replay.env)).plan;
      if (!plan) return undefined;
      const apart = new Session({ ...replay, plan }, session.sandbox);
      apart.policy = session.policy;
      return (state, options) => apart.run(state, options);
    },
    withOldTests: () => withOldTests(replay),
    isBehaviour: async (failure, change) => (await causeOf(failure, change)).kind === 'behaviour',
    definitionsIn: (tree) => new Definitions(tree),
    testsIn: async (file, text) => (await languageOf(file)?.findTests?.(file, text)) ?? [],
  };
}

/** Whether a file, changed or not, is on the test side by its name and place. */
export async function isTestFile(file: string, tree: Tree, config: Config): Promise<boolean> {
  if (globMatcher(config.production)(file)) return false;
  if (globMatcher(config.test)(file)) return true;
  for (const language of LANGUAGES) {
    const reason = await language.testSideReason?.(file, tree, false, tree);
    if (reason !== undefined) return reason !== false;
  }
  return testFolderOf(file) !== undefined;
}
