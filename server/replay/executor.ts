import { UserError } from '../platform/errors';
import { log } from '../platform/log';
import { relativeInside } from '../platform/paths';
import { runShell, type ShellResult, type ShellRun } from '../platform/process';
import type { FileSet } from '../project/store';
import { renderScript } from '../shell/render';
import { redactLine } from '../shell/secrets';
import { quote } from '../shell/words';
import { collectReports, resultsOf, setupFor } from './collect';
import { sandboxEnvironment } from './environment';
import type { Replay } from './prepare';
import { summaryOf, type Instrument, type RunResult, type TestRun } from './results';
import { relocatorFor, runnableState, type BuildStep } from './runnable';
import type { RunSetup } from './runners/runner';
import { watchReads } from './sandbox/read-watch';
import type { Sandbox } from './sandbox/sandbox';
import { toolchainOf, type Toolchain } from './toolchain';

const LONGEST_BUILD = 30 * 60_000;

export interface RunOptions {
  /** Milliseconds. */
  deadline: number;
  only?: TestRun[];
  /** More files of the sandbox whose reading is to be reported. */
  watched?: string[];
  instrument?: Instrument;
  /** Denies the network and writes outside the sandbox, where the machine allows. */
  isolated?: boolean;
}

/** How ignored build output is kept from bringing the fix to the base. */
export interface OutputPolicy {
  /** Not copied into the sandbox. */
  withheld: ReadonlySet<string>;
  builds: BuildStep[];
}

/** Runs one check in one sandbox, on whatever state of the project it is given. */
export class Executor {
  policy: OutputPolicy;
  /** Milliseconds spent in the check's own processes. */
  timeInTests = 0;
  private toolchain: Toolchain;
  private readonly testFiles = new Set<string>();
  private lastFiles?: FileSet;

  constructor(
    private readonly replay: Replay,
    readonly sandbox: Sandbox,
  ) {
    const { build } = replay.config;
    this.policy = { withheld: new Set(), builds: build ? [{ directory: '', line: build }] : [] };
    this.toolchain = toolchainOf(replay);
  }

  /** One that goes on in the same way with another split of the same change. */
  withSplit(replay: Replay): Executor {
    const { policy, timeInTests, toolchain, testFiles } = this;
    return Object.assign(new Executor(replay, this.sandbox), { policy, timeInTests, toolchain, testFiles });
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

  /** Tells the executor of test files that a remembered run found. */
  noteTests(tests: Iterable<TestRun>): void {
    for (const { file } of tests) if (file) this.testFiles.add(file);
  }

  async run(files: FileSet, options: RunOptions): Promise<RunResult> {
    const { signal } = this.replay.request;
    const runnable = await runnableState(files, this.replay, this.sandbox.relocation, this.policy.builds);
    // Output copied from the project is newer than the source that we wrote earlier, unless that is written again.
    const isRenewed = files !== this.lastFiles || this.replay.borrowed.outputs.size > 0;
    await this.sandbox.checkOut(
      runnable,
      this.policy.withheld,
      new Set(isRenewed ? this.replay.change.production : []),
    );
    this.lastFiles = files;

    log('replay', () => this.describe(files, options));

    const startedAt = Date.now();
    const running = this.execute(runnable, options, startedAt);
    const [result, wasStale] = await Promise.all([
      running,
      this.sandbox.findStaleDependencies(startedAt),
    ]).finally(() => running.catch(() => undefined));
    signal?.throwIfAborted();
    if (!this.sandbox.isIntact)
      throw new UserError('The sandbox was removed from the cache folder during the replay. Replay again.');
    if (wasStale) log('replay', 'An installed package differed from its copy, so the run is repeated.');
    return wasStale ? this.run(files, options) : result;
  }

  private async setUp(
    files: FileSet,
    { only, instrument, isolated }: RunOptions,
    startedAt: number,
  ): Promise<RunSetup> {
    const { root, relocation, protection } = this.sandbox;
    const scratch = this.sandbox.freshScratch();
    const selection = only?.every(({ runner }) => runner) ? only : undefined;
    const selectedFiles = new Set(selection?.map(({ file }) => file));
    const setup: RunSetup = {
      root,
      projectRoot: relocation.from,
      projectView: protection.projectView,
      confinement: await protection.confinement(
        scratch,
        isolated === true || this.replay.request.isolated === true,
      ),
      scratch,
      env: sandboxEnvironment(this.replay.env, relocation),
      invocations: this.replay.plan.invocations.map((call) => ({
        ...call,
        argv: call.argv.map(relocation.text),
        directory: relocation.text(call.directory),
      })),
      files,
      check: { line: this.replay.shownCheck, script: this.replay.scriptFile },
      only: selection,
      stage: this.replay.stage,
      otherFiles: selection && [...this.testFiles].filter((file) => !selectedFiles.has(file)),
      startedAt,
      signal: this.replay.request.signal,
    };
    for (const language of this.toolchain.languages) await language.runtime?.prepare?.(setup);
    for (const runner of this.toolchain.runners) await runner.prepare?.(setupFor(runner, setup));
    await instrument?.prepare(setup);
    return setup;
  }

  private scriptFor(setup: RunSetup): string {
    return renderScript(this.replay.plan, {
      relocate: relocatorFor(this.replay, this.sandbox.relocation, setup.scratch),
      argvOf: ({ runner: known, argv }) => {
        const runner = this.toolchain.runners.find((each) => each === known);
        return runner?.arguments?.(argv, setupFor(runner, setup)) ?? argv;
      },
    });
  }

  private async execute(files: FileSet, options: RunOptions, startedAt: number): Promise<RunResult> {
    const { borrowed, dataFiles } = this.replay;
    const { root, relocation } = this.sandbox;
    const { deadline, watched = [] } = options;
    const setup = await this.setUp(files, options, startedAt);
    const finishWatching = watchReads(
      root,
      [...borrowed.outputs.keys(), ...dataFiles.keys(), ...watched],
      setup.scratch,
    );
    const shell =
      (await this.failedBuild(setup)) ??
      (await this.runLogged(this.replay.shownCheck, {
        script: this.scriptFor(setup),
        cwd: root,
        env: setup.env,
        confinement: setup.confinement,
        deadline,
        isWarmingUp: (output) => this.toolchain.runners.some((runner) => runner.isCompiling?.(output, setup)),
      }));
    const use = finishWatching();

    const reports = await collectReports(this.toolchain.runners, setup, shell);
    const results = resultsOf(reports, shell, this.replay, this.sandbox);
    const leaks = this.toolchain.languages.flatMap((language) => language.runtime?.leaks?.(setup) ?? []);
    log('replay', () => summaryOf(results));
    this.noteTests(results.tests.values());
    await options.instrument?.collect(setup, [...results.tests.values()]);
    return {
      ...shell,
      ...use,
      ...results,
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

  private describe(files: FileSet, { only, isolated }: RunOptions): string {
    const { candidate, change } = this.replay;
    const state =
      files === candidate ? 'the candidate' : files === change.base.files ? 'the base' : 'another state';
    return `Running ${only?.length ?? 'all'} of the tests on ${state}${isolated ? ', isolated' : ''}`;
  }

  private async runLogged(shown: string, run: ShellRun): Promise<ShellResult> {
    const { lowPriority, signal } = this.replay.request;
    const result = await runShell({ ...run, lowPriority, signal });
    this.timeInTests += result.duration;
    const end = result.timedOut ? 'ended at the deadline' : `exit status ${result.exitCode ?? 'none'}`;
    log('replay', `${shown}: ${end} after ${Math.round(result.duration)} ms`);
    return result;
  }

  /** Runs the build steps, and gives the first that fails. One that we chose is denied the network and outside writes. */
  private async failedBuild(setup: RunSetup): Promise<ShellResult | undefined> {
    const { root, relocation, protection } = this.sandbox;
    for (const { directory, line, isFound } of this.policy.builds) {
      const result = await this.runLogged(redactLine(line), {
        script: `cd ./${quote(directory)} || exit\n${relocation.text(line)}`,
        cwd: root,
        env: setup.env,
        confinement: isFound ? await protection.confinement(setup.scratch, true) : setup.confinement,
        deadline: LONGEST_BUILD,
      });
      if (result.exitCode !== 0) return result;
    }
    return undefined;
  }
}
