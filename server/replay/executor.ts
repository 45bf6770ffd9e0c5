import path from 'node:path';
import { UserError } from '../platform/errors';
import { relativeInside, toPosix } from '../platform/paths';
import { runShell } from '../platform/process';
import type { FileSet } from '../project/store';
import { renderScript } from '../shell/render';
import { quote } from '../shell/words';
import { collectReports, resultsOf, setupFor } from './collect';
import { sandboxEnvironment } from './environment';
import type { Replay } from './prepare';
import type { Instrument, RunResult, TestRun } from './results';
import { relocatorFor, runnableState } from './runnable';
import type { RunSetup } from './runners/runner';
import { watchReads } from './sandbox/read-watch';
import type { Sandbox } from './sandbox/sandbox';
import { toolchainOf, type Toolchain } from './toolchain';

const CHECK_STARTS = 'probative-check-starts';
const withoutMark = (output: string): string => output.replace(`${CHECK_STARTS}\n`, '');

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
  /** Run before the check. Folders start at the root. */
  builds: { directory: string; line: string }[];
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
    const runnable = await runnableState(files, this.replay, this.sandbox.relocation);
    // Output copied from the project is newer than the source that we wrote earlier, unless that is written again.
    const isRenewed = files !== this.lastFiles || this.replay.borrowed.outputs.size > 0;
    await this.sandbox.checkOut(
      runnable,
      this.policy.withheld,
      new Set(isRenewed ? this.replay.change.production : []),
    );
    this.lastFiles = files;

    const startedAt = Date.now();
    const running = this.execute(runnable, options, startedAt);
    const [result, wasStale] = await Promise.all([
      running,
      this.sandbox.findStaleDependencies(startedAt),
    ]).finally(() => running.catch(() => undefined));
    signal?.throwIfAborted();
    if (!this.sandbox.isIntact)
      throw new UserError('The sandbox was removed from the cache folder during the replay. Replay again.');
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
    const check = renderScript(this.replay.plan, {
      relocate: relocatorFor(this.replay, this.sandbox.relocation, setup.scratch),
      argvOf: ({ runner: known, argv }) => {
        const runner = this.toolchain.runners.find((each) => each === known);
        return runner?.arguments?.(argv, setupFor(runner, setup)) ?? argv;
      },
    });
    return [...this.policy.builds.map((build) => this.buildLine(build)), `echo ${CHECK_STARTS}`, check].join(
      '\n',
    );
  }

  private async execute(files: FileSet, options: RunOptions, startedAt: number): Promise<RunResult> {
    const { request, borrowed } = this.replay;
    const { root, relocation } = this.sandbox;
    const { deadline, watched = [] } = options;
    const setup = await this.setUp(files, options, startedAt);
    const finishWatching = watchReads(root, [...borrowed.outputs.keys(), ...watched], setup.scratch);
    const ran = await runShell({
      script: this.scriptFor(setup),
      cwd: root,
      env: setup.env,
      confinement: setup.confinement,
      deadline,
      isWarmingUp: this.warmUpTest(setup),
      lowPriority: request.lowPriority,
      signal: request.signal,
    });
    this.timeInTests += ran.duration;
    const use = finishWatching();

    const shell = { ...ran, output: withoutMark(ran.output) };
    const reports = await collectReports(this.toolchain.runners, setup, shell);
    const results = resultsOf(reports, shell, this.replay, this.sandbox);
    const leaks = this.toolchain.languages.flatMap((language) => language.runtime?.leaks?.(setup) ?? []);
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

  private buildLine({ directory, line }: OutputPolicy['builds'][number]): string {
    const folder = quote(toPosix(path.join(this.sandbox.root, directory)));
    return `( cd ${folder} && eval ${quote(this.sandbox.relocation.text(line))} ) || exit`;
  }

  /** Our own build step, and a runner's compiling, do not count towards the deadline. */
  private warmUpTest(setup: RunSetup): (output: string) => boolean {
    let hasStarted = this.policy.builds.length === 0;
    return (output) => {
      // The mark scrolls out of the tail that we are shown only when the check has printed much.
      hasStarted ||= output.includes(CHECK_STARTS) || output.length > 200_000;
      return (
        !hasStarted ||
        this.toolchain.runners.some((runner) => runner.isCompiling?.(withoutMark(output), setup))
      );
    };
  }
}
