import type { Confinement } from '../../platform/barrier/confinement';
import type { FileSet } from '../../project/store';
import type { CheckInvocation, KnownRunner } from '../../shell/classify';

/** A test as its runner names it. */
export interface TestIdentity {
  /** From the project's root, with `/`. Empty when the runner can't say. */
  file: string;
  /** Suites from the outermost in, then the test's own title. */
  titles: string[];
  /** The runner's own way to name it in a selection, where file and titles are not enough. */
  id?: string;
  /** Counts tests of the same file and titles from 0. Left out, it is counted in the order reported. */
  occurrence?: number;
}

export interface ReportedTest extends TestIdentity {
  /** `unfinished`: it had started when the process died or was ended. */
  outcome: 'passed' | 'failed' | 'skipped' | 'unfinished';
  /** The failure with its stack or traceback. */
  message?: string;
  line?: number;
  /** In place of the key made of file, name and occurrence. */
  key?: string;
  /** The file itself is the test, so an error as it loads is this test's failure. */
  isWholeFile?: boolean;
  /** As the runner's users write it, where that is not the titles joined by ` > `. */
  name?: string;
}

/** Tests that could not run, because their code did not compile or load. */
export interface LoadError {
  /** The test file, or the folder of the package or module, whose tests it stops. Empty for all tests. */
  scope: string;
  /** The test files that it stops, where those are not all of `scope`: a Go package leaves out its subfolders. */
  files?: string[];
  message: string;
}

export interface RunnerReport {
  /** In the order they ran. */
  tests: ReportedTest[];
  loadErrors: LoadError[];
  /** Why the code under test may not have been the sandbox's, with the next step. */
  doubt?: string;
}

/** The part of a check that is replayed first. A runner that can't be so exact runs more, never fewer. */
export interface Stage {
  /** The test files to run, as far as the check itself would. */
  files: string[];
  /** The files named like tests that are left out. */
  others: string[];
}

/** One run in the sandbox, as a runner sees it. */
export interface RunSetup {
  /** The sandbox's counterpart of the project's root. Absolute. */
  root: string;
  /** The user's own root, from which no code may be loaded. Absolute. */
  projectRoot: string;
  /** Where the run's processes find those files. Not `projectRoot` when the sandbox is mounted there. */
  projectView: string;
  /** The barrier for whatever `prepare` runs in the sandbox. `prepare` may add to its rules. */
  confinement?: Confinement;
  /** An empty folder outside the sandbox, for reports. It lasts until the run has been collected. */
  scratch: string;
  /** The user's environment, led into the sandbox. Change it in `prepare`. */
  env: NodeJS.ProcessEnv;
  /** This runner's commands that the line shows, with folders in the sandbox. None when it may run inside make or the like. */
  invocations: CheckInvocation[];
  files: FileSet;
  /** The check as shown to a person, and the project's script that it runs, if it is just that. */
  check: { line: string; script: string };
  /** Run these tests and no others. A runner that can't be so exact runs more, never fewer. */
  only?: (TestIdentity & { runner?: string })[];
  /** With `only`: the test files, seen in earlier runs, that hold none of those tests. */
  otherFiles?: string[];
  /** Without `only`. */
  stage?: Stage;
  startedAt: number;
  /** The same for all runs of one replay, as a key for what is slow to find out. */
  replayKey: object;
  /** Aborts when the replay is cancelled or gives way. */
  signal?: AbortSignal;
}

export interface RunEnd {
  /** Absent when a signal ended the run. */
  exitCode?: number;
  timedOut: boolean;
}

/** How a runner that stays warm sees a new state of the project. */
export interface Reloading {
  /** The files whose edits it sees. */
  files: RegExp;
  /** The files whose edits may give the tests type errors, which it would not look for again. */
  typedFiles?: RegExp;
  /** Each run finds the tests and loads all of the project's code anew, and inherits nothing from the last. */
  startsAfresh?: boolean;
}

/** One test runner. It reports each test without a change to the user's configuration, and never stops at the first failure. */
export interface Runner extends KnownRunner {
  /** Sets variables and writes to `scratch`. This reaches the runner through any wrapper, so prefer it to `arguments`. */
  prepare?(run: RunSetup): void | Promise<void>;
  /** The command to run in place of `argv`, when the line itself starts the runner. */
  arguments?(argv: string[], run: RunSetup): string[];
  /** Nothing when there is no sign that this runner ran. */
  collect(
    run: RunSetup,
    output: string,
    end: RunEnd,
  ): RunnerReport | undefined | Promise<RunnerReport | undefined>;
  /** Given the end of the output so far. Compiling does not count towards the deadline for a hang. */
  isCompiling?(output: string, run: RunSetup): boolean;
  /** The files for which it may report the lines of transpiled code, so that the source is searched first. */
  roughLinesIn?: RegExp;
  /** Its probe can run tests again in the same process. See `sandbox/warm-runner.ts`. */
  reloads?: Reloading;
  /** It keeps to a `Stage`. */
  selectsFiles?: boolean;
  /** All test files share one process, so a failure in one can drag down tests in another. */
  sharesProcess?: boolean;
}
