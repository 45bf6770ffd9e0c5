import type { FileSet } from '../project/store';
import type { LoadError, ReportedTest, RunSetup } from './runners/runner';

export interface TestRun extends ReportedTest {
  /** File, name and occurrence. */
  key: string;
  occurrence: number;
  /** The name of the runner that reported it. A command judged by its exit status has none. */
  runner?: string;
}

/** What one run in the sandbox came to. Paths in its texts start at the project's root, and secrets are taken out. */
export interface RunResult {
  /** By key, in the order they ran. */
  tests: Map<string, TestRun>;
  loadErrors: LoadError[];
  /** The runners that reported. None means that only the exit status is known. */
  runners: string[];
  exitCode?: number;
  timedOut: boolean;
  deadline: number;
  duration: number;
  /** The start and the end of the output. */
  output: string;
  /** Files that the run loaded from the user's tree instead of the sandbox. */
  leaks: string[];
  /** The addresses of services that the run tried to reach, and was refused. */
  refused: string[];
  /** The existing files outside the project (absolute) that the run wrote to, and that are newer than the base. */
  writtenOutside: string[];
  /** The folders outside the project (absolute) from which the run could load code. Absent where that is not known. */
  installations?: string[];
  /** It was made by an earlier replay. */
  isRecalled?: boolean;
  /** A runner's reason why the code under test may not have been the sandbox's. */
  doubt?: string;
  /** Of the ignored output and other watched files, those it read and those it wrote or removed. */
  read: string[];
  rewritten: string[];
}

/** Instruments a run further, after the runners have. */
export interface Instrument {
  /** Returns the files to run in place of these. `scratch` is the run's folder for reports. */
  alter?(files: FileSet, scratch: string): FileSet;
  /** Whether what it has collected came from the state that was to run. With this, a warm runner may carry it. */
  sawOwnCode?(): boolean;
  prepare(run: RunSetup): void | Promise<void>;
  /** Called while `run.scratch` and the sandbox are still as the run left them. */
  collect(run: RunSetup, tests: TestRun[]): void | Promise<void>;
}

export const nameOf = ({ name, titles }: Pick<ReportedTest, 'name' | 'titles'>): string =>
  name ?? titles.join(' > ');

export const keyOf = (test: Pick<ReportedTest, 'file' | 'name' | 'titles'>, occurrence = 0): string =>
  `${test.file}::${nameOf(test)}::${occurrence}`;

export function keyTests(reported: (ReportedTest & { runner?: string })[]): Map<string, TestRun> {
  const tests = new Map<string, TestRun>();
  const seen = new Map<string, number>();
  for (const test of reported) {
    const name = keyOf(test);
    let occurrence = test.occurrence ?? seen.get(name) ?? 0;
    while (tests.has(keyOf(test, occurrence))) occurrence += 1;
    seen.set(name, occurrence + 1);
    const key = test.key ?? keyOf(test, occurrence);
    tests.set(key, { ...test, occurrence, key });
  }
  return tests;
}

/** The key of the one test that stands for a command with no runner. */
export const COMMAND_KEY = '::command';

export function commandAsTest(
  title: string,
  file: string,
  run: Pick<RunResult, 'exitCode' | 'timedOut' | 'output'>,
): TestRun {
  const outcome = run.timedOut ? 'unfinished' : run.exitCode === 0 ? 'passed' : 'failed';
  const message =
    outcome === 'failed'
      ? `${lastLines(run.output, 40)}\n(exit status ${run.exitCode ?? 'none'})`.trim()
      : undefined;
  return {
    key: COMMAND_KEY,
    file,
    titles: [title],
    occurrence: 0,
    outcome,
    message,
    line: file ? 1 : undefined,
  };
}

export function loadErrorFor(
  test: Pick<TestRun, 'file'>,
  run: Pick<RunResult, 'loadErrors'>,
): LoadError | undefined {
  const holds = ({ scope, files }: LoadError): boolean =>
    files?.includes(test.file) ?? (scope === '' || test.file === scope || test.file.startsWith(`${scope}/`));
  return run.loadErrors.filter(holds).sort((a, b) => b.scope.length - a.scope.length)[0];
}

/** For the log. It names no test, since a name may hold a secret. */
export function summaryOf({
  tests,
  runners,
  loadErrors,
  refused,
}: Pick<RunResult, 'tests' | 'runners' | 'loadErrors' | 'refused'>): string {
  const counts = new Map<string, number>();
  for (const { outcome } of tests.values()) counts.set(outcome, (counts.get(outcome) ?? 0) + 1);
  const parts = [...counts].map(([outcome, count]) => `${count} ${outcome}`);
  const unloaded = loadErrors.map(({ scope, message }) => `${scope} did not load (${headline(message)})`);
  return `${runners.join(', ') || 'The exit status'}: ${[...parts, ...unloaded, ...refused.map((address) => `${address} was refused`)].join(', ') || 'no tests'}`;
}

export function lastLines(text: string, count: number): string {
  return text.trimEnd().split('\n').slice(-count).join('\n');
}

/** `text` within about `limit` characters, keeping both ends. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit / 2)}\n[… ${text.length - limit} characters left out …]\n${text.slice(-limit / 2)}`;
}

/** The line of a failure that says most, for a one-line reason. */
export function headline(message: string | undefined = ''): string {
  const lines = message
    .split('\n')
    .map((line) => line.trim())
    .filter((line) => line !== '' && !/^(npm warn|> )/.test(line));
  const line =
    lines.find((each) =>
      /^(E +)?[\w.$]*(Error|Exception)\b|\berror(\[\w+\]| TS\d+)?:|: (command )?not found$/.test(each),
    ) ??
    lines.find((each) => /\bFAIL(ED)?:|\bAssertion .* failed|^\(Exception: /.test(each)) ??
    lines[0] ??
    '';
  return line.length > 200 ? `${line.slice(0, 199)}…` : line;
}
