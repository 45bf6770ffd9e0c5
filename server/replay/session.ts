import path from 'node:path';
import { UserError } from '../platform/errors';
import { relativeInside, toPosix } from '../platform/paths';
import { runShell } from '../platform/process';
import { plainText } from '../platform/text';
import type { FileSet } from '../project/store';
import { renderScript } from '../shell/render';
import { quote } from '../shell/words';
import { sandboxEnvironment } from './environment';
import { LANGUAGES, RUNNERS } from './languages';
import type { Language } from './languages/language';
import type { Replay } from './prepare';
import { clip, commandAsTest, keyTests, type RunResult, type TestRun } from './results';
import { FORMAT_READERS } from './runners/report-files';
import type { Runner, RunnerReport, RunSetup } from './runners/runner';
import { watchReads } from './sandbox/read-watch';
import type { Sandbox } from './sandbox/sandbox';

const LONGEST_MESSAGE = 16_000;
const LONGEST_OUTPUT = 64_000;

export interface RunOptions {
  /** Milliseconds. */
  deadline: number;
  only?: TestRun[];
  /** More files of the sandbox whose reading is to be reported. */
  watched?: string[];
  /** Instruments the run further, after the runners have. */
  instrument?: {
    prepare(run: RunSetup): void | Promise<void>;
    /** A runner's command, after the runner's own changes. */
    arguments?(argv: string[], run: RunSetup): string[];
    /** Called while `run.scratch` and the sandbox are still as the run left them. */
    collect(run: RunSetup): void | Promise<void>;
  };
}

/** How ignored build output is kept from bringing the fix to the base. */
export interface OutputPolicy {
  /** Not copied into the sandbox. */
  withheld: ReadonlySet<string>;
  /** Run before the check. Folders start at the root. */
  builds: { directory: string; line: string }[];
}

/** Runs one check in one sandbox, on whatever state of the project it is given. */
export class Session {
  policy: OutputPolicy;
  /** Milliseconds spent in the check's own processes. */
  timeInTests = 0;
  private runners: Runner[];
  private languages: Language[];
  private readonly testFiles = new Set<string>();
  private lastFiles?: FileSet;

  constructor(
    private readonly replay: Replay,
    readonly sandbox: Sandbox,
  ) {
    const { plan, candidate, config } = replay;
    this.policy = {
      withheld: new Set(),
      builds: config.build ? [{ directory: '', line: config.build }] : [],
    };
    const isHidden = plan.kind === 'tests' && plan.opaque && !plan.invocations.some(({ runner }) => runner);
    const paths = plan.opaque ? [...candidate.keys()] : [];
    this.languages = LANGUAGES.filter(
      (language) =>
        plan.invocations.some(
          (call) => language.runners.some(({ name }) => name === call.runner) || language.runs?.(call),
        ) ||
        ((isHidden ||
          !plan.invocations.some((call) => call.runner || LANGUAGES.some((each) => each.runs?.(call)))) &&
          paths.some((file) => language.owns(file))),
    );
    this.runners = plan.opaque
      ? this.languages.flatMap((language) => language.runners)
      : RUNNERS.filter(({ name }) => plan.invocations.some((call) => call.runner === name));
  }

  /** From now on the check runs as the user ran it, and only its exit status is known. Gives a way back. */
  stopProbing(): () => void {
    const { runners, languages } = this;
    Object.assign(this, { runners: [], languages: [] });
    return () => void Object.assign(this, { runners, languages });
  }

  /** Tells the session of test files that a remembered run found. */
  noteTests(tests: Iterable<TestRun>): void {
    for (const { file } of tests) if (file) this.testFiles.add(file);
  }

  async run(files: FileSet, options: RunOptions): Promise<RunResult> {
    const { signal } = this.replay.request;
    const runnable = await this.replay.withScriptEdits(files);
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

  private async execute(files: FileSet, options: RunOptions, startedAt: number): Promise<RunResult> {
    const { request, plan, borrowed } = this.replay;
    const { root, relocation } = this.sandbox;
    const selectedFiles = new Set(options.only?.map(({ file }) => file));
    const isSelective = options.only?.every(({ runner }) => runner !== undefined);
    const setup: RunSetup = {
      root,
      projectRoot: relocation.from,
      scratch: this.sandbox.freshScratch(),
      env: sandboxEnvironment(this.replay.env, relocation),
      invocations: plan.invocations.map((call) => ({
        ...call,
        argv: call.argv.map(relocation.text),
        directory: relocation.text(call.directory),
      })),
      files,
      only: isSelective ? options.only : undefined,
      otherFiles: isSelective ? [...this.testFiles].filter((file) => !selectedFiles.has(file)) : undefined,
      startedAt,
      signal: request.signal,
    };
    const setupFor = ({ name }: Pick<Runner, 'name'>): RunSetup => ({
      ...setup,
      invocations: setup.invocations.filter(({ runner }) => runner === name),
      only: isSelective ? options.only?.filter(({ runner }) => runner === name) : undefined,
    });
    for (const language of this.languages) await language.prepare?.(setup);
    for (const runner of this.runners) await runner.prepare?.(setupFor(runner));
    await options.instrument?.prepare(setup);

    const check = renderScript(plan, {
      relocate: relocation.text,
      argvOf: ({ runner: known, argv }) => {
        const runner = this.runners.find((each) => each === known);
        const own = runner?.arguments?.(argv, setupFor(runner)) ?? argv;
        return options.instrument?.arguments?.(own, setup) ?? own;
      },
    });
    const finishWatching = watchReads(
      root,
      [...borrowed.outputs.keys(), ...(options.watched ?? [])],
      setup.scratch,
    );
    const shell = await runShell({
      script: [
        ...this.policy.builds.map((build) => this.buildLine(build)),
        `echo ${CHECK_STARTS}`,
        check,
      ].join('\n'),
      cwd: root,
      env: setup.env,
      deadline: options.deadline,
      isWarmingUp: this.warmUpTest(setup),
      lowPriority: request.lowPriority,
      signal: request.signal,
    });
    this.timeInTests += shell.duration;
    const use = finishWatching();
    await options.instrument?.collect(setup);

    const rawOutput = shell.output.replace(`${CHECK_STARTS}\n`, '');
    const reports = await this.collect(setupFor, rawOutput);
    const leaks = this.languages.flatMap((language) => language.leaks?.(setup) ?? []);
    const run = { ...shell, output: this.present(rawOutput, LONGEST_OUTPUT) };
    const result: RunResult = {
      ...run,
      ...use,
      deadline: options.deadline,
      runners: [...reports.keys()],
      tests: this.testsOf(reports, run),
      loadErrors: [...reports.values()].flatMap(({ loadErrors }) =>
        loadErrors.map((error) => ({ ...error, message: this.present(error.message, LONGEST_OUTPUT) })),
      ),
      leaks: [...new Set(leaks.flatMap((file) => relativeInside(relocation.from, file) ?? []))],
    };
    this.noteTests(result.tests.values());
    return result;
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
        this.runners.some((runner) => runner.isCompiling?.(output.replace(`${CHECK_STARTS}\n`, ''), setup))
      );
    };
  }

  private async collect(
    setupFor: (runner: Pick<Runner, 'name'>) => RunSetup,
    output: string,
  ): Promise<Map<string, RunnerReport>> {
    const reports = new Map<string, RunnerReport>();
    for (const runner of this.runners) {
      const report = await runner.collect(setupFor(runner), output);
      if (report) reports.set(runner.name, report);
    }
    for (const reader of FORMAT_READERS) {
      const report = reports.size === 0 ? await reader.collect(setupFor(reader), output) : undefined;
      if (report) reports.set(reader.name, report);
    }
    return reports;
  }

  private testsOf(
    reports: Map<string, RunnerReport>,
    run: Pick<RunResult, 'exitCode' | 'timedOut' | 'output'>,
  ): Map<string, TestRun> {
    if (reports.size === 0) {
      const test = commandAsTest(this.replay.shownCheck, this.replay.scriptFile, run);
      return new Map([[test.key, test]]);
    }
    const reported = [...reports].flatMap(([runner, { tests }]) =>
      tests.map((test) => ({
        ...test,
        runner,
        message: test.message === undefined ? undefined : this.present(test.message, LONGEST_MESSAGE),
      })),
    );
    return keyTests(reported);
  }

  private present(text: string, limit: number): string {
    // Clipped twice, so that a secret is whole when it is looked for and huge output is not searched at all.
    return clip(this.replay.redact(this.sandbox.relocation.shorten(plainText(clip(text, 4 * limit)))), limit);
  }
}

const CHECK_STARTS = 'probative-check-starts';
