import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { UserError } from '../platform/errors';
import { statsOf } from '../platform/files';
import { log } from '../platform/log';
import { relativeInside } from '../platform/paths';
import { runShell, type ShellResult, type ShellRun } from '../platform/process';
import { differingPaths, type FileSet } from '../project/store';
import type { CheckPlan } from '../shell/plan';
import { buildState, type OutputPolicy } from './builds';
import { collectReports, resultsOf } from './collect';
import { uncertainFiles } from './derived';
import { stampOfSurroundings } from './inputs';
import type { Bench } from './lab';
import type { Replay } from './prepare';
import { reloadingOf, Reruns } from './reruns';
import { summaryOf, type Instrument, type RunResult, type TestRun } from './results';
import { runnableState } from './runnable';
import type { Reloading, RunSetup, Stage } from './runners/runner';
import { watchReads } from './sandbox/read-watch';
import type { Sandbox } from './sandbox/sandbox';
import { WarmRunner } from './sandbox/warm-runner';
import { scriptFor, setUpRun } from './set-up';
import { toolchainOf, type Toolchain } from './toolchain';

export interface RunOptions extends Pick<ShellRun, 'latestEnd'> {
  /** Milliseconds. */
  deadline: number;
  only?: TestRun[];
  /** In place of the replay's own. */
  stage?: Stage;
  /** More files of the sandbox whose reading is to be reported. */
  watched?: string[];
  instrument?: Instrument;
  /** Files outside the project (absolute) that the run is not to find. It sees nothing that earlier runs left, either. */
  withoutFiles?: string[];
  /** The runner of an earlier run may make this one, where it has stayed warm. */
  mayBeWarm?: boolean;
  /** A runner that forks may make any run without this. Forks share what their parent drew by chance, such as a hash seed. */
  needsNewSeed?: boolean;
  /** This is the first run on the base. If no test fails in a process that has run before, a new one repeats it. */
  decidesVerdict?: boolean;
  /** The state on which the tests that fail in a warm runner must then pass. By default the candidate. */
  control?: FileSet;
}

/** The run in which a runner stayed warm, and the state that it has seen last. */
interface WarmStart {
  runner: WarmRunner;
  reruns: Reruns;
  policy: OutputPolicy;
  /** Whether it was started with the probe of an instrument that a warm runner may carry. */
  isInstrumented: boolean;
  read: string[];
  files: FileSet;
}

interface Executed {
  shell: ShellResult;
  /** Watched files that count as read, since the run builds on one that did. */
  read?: string[];
}

/** Runs one check in one sandbox, on whatever state of the project it is given. */
export class Executor implements Bench {
  policy: OutputPolicy;
  /** Milliseconds spent in the check's own processes. */
  timeInTests = 0;
  /** Milliseconds of the shortest run of tests in a new process. */
  quickestRun = Infinity;
  /** The addresses that any run so far was refused. */
  readonly refused = new Set<string>();
  private toolchain: Toolchain;
  private readonly testFiles = new Set<string>();
  private lastFiles?: FileSet;
  private warm?: WarmStart;

  constructor(
    private readonly replay: Replay,
    readonly sandbox: Sandbox,
  ) {
    const { build } = replay.config;
    this.policy = { withheld: new Set(), builds: build ? [{ directory: '', line: build }] : [] };
    this.toolchain = toolchainOf(replay);
  }

  /** Returns an executor with the same settings, for another split of the same change. */
  withSplit(replay: Replay): Executor {
    if (replay === this.replay) return this;
    const { policy, timeInTests, toolchain, testFiles, refused } = this;
    return Object.assign(new Executor(replay, this.sandbox), {
      policy,
      timeInTests,
      toolchain,
      testFiles,
      refused,
    });
  }

  /** Returns an executor that runs the same check in another sandbox. */
  inSandbox(sandbox: Sandbox): Executor {
    const { policy, toolchain, testFiles } = this;
    return Object.assign(new Executor(this.replay, sandbox), { policy, toolchain, testFiles });
  }

  /** Returns an executor for another check. The user's command left its tests out, so it gets no granted service. */
  withPlan(plan: CheckPlan): Executor {
    const replay = { ...this.replay, stage: undefined, plan, grants: undefined };
    return Object.assign(new Executor(replay, this.sandbox), { policy: this.policy });
  }

  get key(): string {
    const { plan, borrowed, barrier } = this.replay;
    const { withheld, builds } = this.policy;
    // Ignored output that nothing rebuilds is the same for every state, but not for every replay.
    const outputs = [...(builds.length > 0 ? [] : borrowed.outputs.keys())].map(
      (file) => withheld.has(file) || borrowed.loose.get(file)?.mtimeMs,
    );
    const how = [plan.source, builds, [...withheld], this.toolchain.runners.length, barrier?.name];
    return JSON.stringify([how, outputs, stampOfSurroundings(this.replay)]);
  }

  get stage(): Stage | undefined {
    return this.replay.stage;
  }

  get acceptsGrants(): boolean {
    return this.replay.grants !== undefined;
  }

  sharesProcess(runner: string | undefined): boolean {
    return this.toolchain.runners.some(({ name, sharesProcess }) => sharesProcess && name === runner);
  }

  now(): number {
    return performance.now();
  }

  /** From now on the check runs as the user ran it, and only its exit status is known. Gives a way back. */
  stopProbing(): () => void {
    const { toolchain } = this;
    this.toolchain = {
      runners: [],
      languages: toolchain.languages.filter(({ runtime }) => runtime?.isProtective),
    };
    return () => void (this.toolchain = toolchain);
  }

  async run(files: FileSet, options: RunOptions): Promise<RunResult> {
    const { warm } = this;
    const { instrument, control = this.replay.candidate } = options;
    const mayFork = !options.withoutFiles && !options.needsNewSeed;
    const mayBeWarm = this.reloads?.startsAfresh ? mayFork : options.mayBeWarm;
    const isFit =
      mayBeWarm &&
      warm &&
      isDeepStrictEqual(warm.policy, this.policy) &&
      (!instrument || warm.isInstrumented);
    const answer =
      isFit &&
      (await warm.reruns.answer({ ...options, files, control }, (state, only, watched) =>
        this.runWarm(warm, state, { ...options, only, watched: [...(options.watched ?? []), ...watched] }),
      ));
    return answer || this.runFresh(files, options);
  }

  private async checkOut(files: FileSet): Promise<FileSet> {
    const runnable = await runnableState(files, this.replay, this.sandbox.relocation, this.policy.builds);
    // Output copied from the project is newer than the source that we wrote earlier, unless that is written again.
    const isRenewed = files !== this.lastFiles || this.replay.borrowed.outputs.size > 0;
    // Writing a file again drops its bytecode, so that a run which uses the file has to read it.
    const renewed = new Set(
      isRenewed ? [...this.replay.change.production, ...uncertainFiles(this.replay)] : [],
    );
    await this.sandbox.checkOut(runnable, this.policy.withheld, renewed);
    this.lastFiles = files;
    return runnable;
  }

  private async runWarm(
    warm: WarmStart,
    files: FileSet,
    options: RunOptions,
  ): Promise<RunResult | undefined> {
    if (!warm.runner.isAlive) return undefined;
    const runnable = await this.checkOut(files);
    const changed = differingPaths(warm.files, files).map((file) => path.join(this.sandbox.root, file));
    warm.files = files;
    // A runner knows an edit by the file's time, which some file systems keep in whole seconds.
    const times = changed.flatMap((file) => statsOf(file)?.mtimeMs ?? []);
    if (times.some((time) => time % 1000 === 0)) return undefined;
    log('replay', () => `${this.describe(files, options)}, in the same process`);
    const setup = await this.setUp(runnable, options, warm.runner.scratch);
    const result = await this.execute(setup, options, async () => ({
      shell: await this.logged(this.replay.shownCheck, warm.runner.rerun(changed, options.deadline)),
      // The runner does not read again what it has, unless that has changed.
      read: warm.read.filter((file) => !this.replay.change.production.includes(file)),
    }));
    this.replay.request.signal?.throwIfAborted();
    return warm.runner.isAlive ? result : undefined;
  }

  private async runFresh(files: FileSet, options: RunOptions): Promise<RunResult> {
    const { signal } = this.replay.request;
    this.warm = undefined;
    await this.sandbox.endWarmRunner();
    const scratch = this.sandbox.freshScratch();
    const altered = options.instrument?.alter?.(files, scratch) ?? files;
    const runnable = await this.checkOut(altered);
    log('replay', () => this.describe(files, options));

    const startedAt = Date.now();
    const running = this.setUp(runnable, options, scratch).then((setup) =>
      this.execute(setup, options, (read) => this.buildAndRun(setup, options, read)),
    );
    const [result, wasStale] = await Promise.all([
      running,
      this.sandbox.findStaleDependencies(startedAt),
    ]).finally(() => running.catch(() => undefined));
    signal?.throwIfAborted();
    if (!this.sandbox.isIntact)
      throw new UserError('The sandbox was removed from the cache folder during the replay. Replay again.');
    if (wasStale) {
      log('replay', 'An installed package differed from its copy, so the run is repeated.');
      return this.runFresh(files, options);
    }
    if (result.loadErrors.length === 0) this.quickestRun = Math.min(this.quickestRun, result.duration);
    const { policy, reloads, sandbox } = this;
    const { only, stage, instrument } = options;
    if (sandbox.warm && reloads) {
      const isCandidate = files === this.replay.candidate;
      const reruns = new Reruns({ files, isCandidate, isPartial: Boolean(only ?? stage), result }, reloads);
      this.warm = {
        runner: sandbox.warm,
        reruns,
        policy,
        isInstrumented: instrument?.sawOwnCode !== undefined,
        read: result.read,
        files: altered,
      };
    }
    return result;
  }

  private setUp(files: FileSet, options: RunOptions, scratch: string): Promise<RunSetup> {
    const { replay, sandbox, toolchain, testFiles } = this;
    return setUpRun({ replay, sandbox, toolchain }, { ...options, files, scratch, testFiles });
  }

  /** How the runner would see edits if it stayed warm. */
  get reloads(): Reloading | undefined {
    return this.policy.builds.length === 0
      ? reloadingOf(this.replay.plan, this.toolchain.runners)
      : undefined;
  }

  private async buildAndRun(
    setup: RunSetup,
    options: RunOptions,
    readSoFar: () => string[],
  ): Promise<Executed> {
    const { replay, sandbox, policy } = this;
    const { lowPriority, signal } = replay.request;
    const limits = { lowPriority, signal, latestEnd: options.latestEnd };
    const { failure, read } = await buildState({
      ...{ replay, sandbox, policy, setup },
      run: (shown, run) => this.logged(shown, runShell({ ...run, ...limits })),
      read: readSoFar,
    });
    if (failure) return { shell: failure };
    const run: ShellRun = {
      script: scriptFor({ replay, sandbox, toolchain: this.toolchain }, setup),
      cwd: sandbox.root,
      env: setup.env,
      confinement: setup.confinement,
      deadline: options.deadline,
      isWarmingUp: (output) => this.toolchain.runners.some((runner) => runner.isCompiling?.(output, setup)),
      ...limits,
    };
    if (this.reloads) sandbox.warm = new WarmRunner(run, setup.scratch);
    return { shell: await this.logged(replay.shownCheck, sandbox.warm?.result() ?? runShell(run)), read };
  }

  private async execute(
    setup: RunSetup,
    options: RunOptions,
    start: (readSoFar: () => string[]) => Promise<Executed>,
  ): Promise<RunResult> {
    const { borrowed, dataFiles } = this.replay;
    const { root, relocation } = this.sandbox;
    const { deadline, watched = [] } = options;
    const useSoFar = watchReads(
      root,
      [...borrowed.outputs.keys(), ...dataFiles.keys(), ...watched],
      setup.scratch,
    );
    const { shell, read = [] } = await start(() => useSoFar().read);
    const use = useSoFar();

    const reports = await collectReports(this.toolchain.runners, setup, shell);
    const results = resultsOf(reports, shell, this.replay, this.sandbox);
    const leaks = this.toolchain.languages.flatMap((language) => language.runtime?.leaks?.(setup) ?? []);
    const refused = setup.confinement?.takeRefusals(shell.output) ?? [];
    for (const address of refused) this.refused.add(address);
    log('replay', () => summaryOf({ ...results, refused }));
    for (const { file } of results.tests.values()) if (file) this.testFiles.add(file);
    const installations = this.toolchain.languages.map(({ runtime }) => runtime?.installations?.(setup));
    await options.instrument?.collect(setup, [...results.tests.values()]);
    return {
      ...shell,
      read: [...new Set([...use.read, ...read])],
      rewritten: use.rewritten,
      ...results,
      refused,
      writtenOutside: setup.confinement?.filesWrittenSince(this.replay.times.base) ?? [],
      installations:
        results.runners.length > 0 && installations.every((each) => each !== undefined)
          ? installations.flat()
          : undefined,
      deadline,
      leaks: [
        ...new Set(
          leaks.flatMap(
            (file) => relativeInside(setup.projectView, file) ?? relativeInside(relocation.from, file) ?? [],
          ),
        ),
      ],
    };
  }

  private describe(files: FileSet, { only, stage = this.stage }: RunOptions): string {
    const { candidate, change } = this.replay;
    const state =
      files === candidate ? 'the candidate' : files === change.base.files ? 'the base' : 'another state';
    return `Running ${only?.length ?? (stage ? 'some' : 'all')} of the tests on ${state}`;
  }

  private async logged(shown: string, running: Promise<ShellResult>): Promise<ShellResult> {
    const result = await running;
    this.timeInTests += result.duration;
    const end = result.timedOut ? 'ended at the deadline' : `exit status ${result.exitCode ?? 'none'}`;
    log('replay', `${shown}: ${end} after ${Math.round(result.duration)} ms`);
    return result;
  }
}
