import { cargoMessage, type CargoMessage } from './probes/shared/cargo-tool';
import type { ReportedTest } from '../../../lab/runners/runner';

export type HarnessTest = Pick<ReportedTest, 'outcome' | 'message'> & { name: string };

const STARTS_TARGET = /^ +(?:Running (?:unittests )?.*\((.*)\)|Doc-tests (\S+))$/;
const TEST_LINE = /^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. ?(.*)$/;
/** Tests run side by side, so one may print without a line end just before the result of another. */
const RESULT_BEHIND_OUTPUT = /test (\S+)(?: - should panic)? \.\.\. (ok|FAILED|ignored)$/;
const OUTCOMES: [RegExp, HarnessTest['outcome']][] = [
  [/^ignored\b/, 'skipped'],
  [/FAILED$/, 'failed'],
  [/(^|\s)ok$|^bench:/, 'passed'],
];

/** A failure that starts with what its panic said, and leaves out the frames of the standard library. */
export function failureText(printed: string): string {
  const own = printed.replace(/^ +\d+: .*\n +at \/rustc\/.*\n/gm, '').trim();
  const panic = /^thread '.*panicked at (\S+):\n([^]*?)(?=\n(?:note: |stack backtrace:)|(?![^]))/m.exec(own);
  return panic ? `${panic[2]}\n  at ${panic[1]}\n${own.replace(panic[0], '').trim()}`.trim() : own;
}

/** What one test executable, or rustdoc for one crate, printed. */
export class TargetRun {
  readonly lines: string[] = [];

  constructor(
    readonly executable: string | undefined,
    readonly documentedCrate: string | undefined,
  ) {}

  get text(): string {
    return this.lines.join('\n');
  }

  /** With `harness = false` the executable is a program like any other. */
  get usesHarness(): boolean {
    return this.lines.some((line) => /^running \d+ tests?$/.test(line));
  }

  get hasFailed(): boolean {
    return this.lines.some((line) => /^error: (doc)?test failed, to rerun/.test(line));
  }

  /** Until it ends, a line that looks like Cargo's comes from a test that runs Cargo. */
  get isUnderWay(): boolean {
    return (
      this.usesHarness && !this.hasFailed && !this.lines.some((line) => line.startsWith('test result: '))
    );
  }

  /** What each failed test printed. The summary's list is the truth, since a test may print anything. */
  private failures(): Map<string, string> {
    const { text } = this;
    const lists = [...text.matchAll(/^failures:\n((?: {4}.+\n)+)\ntest result: FAILED/gm)];
    const failures = new Map(
      lists.flatMap(([, list = '']) =>
        list
          .trimEnd()
          .split('\n')
          .map((name) => [name.trim(), '']),
      ),
    );
    for (const [, name = '', printed = ''] of text.matchAll(
      /^---- (.+) stdout ----\n([^]*?)(?=^---- .+ stdout ----$|^failures:$)/gm,
    ))
      if (failures.has(name)) failures.set(name, failureText(printed));
    return failures;
  }

  tests(): HarnessTest[] {
    const tests: HarnessTest[] = [];
    const failures = this.failures();
    let isListing = false;
    let unfinished: { test: HarnessTest; from: number } | undefined;
    this.lines.forEach((line, at) => {
      if (/^running \d+ tests?$/.test(line)) isListing = true;
      const endsList = /^(failures:$|test result: )/.test(line);
      const [, name, said = ''] =
        (isListing && (TEST_LINE.exec(line) ?? RESULT_BEHIND_OUTPUT.exec(line))) || [];
      if (name === undefined && !endsList) return;
      // Its result was torn from its line by what a child process printed.
      if (unfinished) unfinished.test.outcome = 'passed';
      unfinished = undefined;
      isListing = !endsList;
      if (name === undefined) return;
      const test: HarnessTest = {
        name,
        outcome: OUTCOMES.find(([word]) => word.test(said))?.[1] ?? 'unfinished',
      };
      tests.push(test);
      if (test.outcome === 'unfinished') unfinished = { test, from: at };
    });
    if (unfinished && this.hasFailed) unfinished.test.message = this.lines.slice(unfinished.from).join('\n');
    return tests.map((test) =>
      failures.has(test.name) ? { ...test, outcome: 'failed', message: failures.get(test.name) } : test,
    );
  }
}

export interface CargoRun {
  messages: CargoMessage[];
  targets: TargetRun[];
  /** What Cargo printed before any test ran. */
  preamble: string;
}

export function readCargoRun(lines: string[]): CargoRun {
  const run: CargoRun = { messages: [], targets: [], preamble: '' };
  for (const line of lines) {
    const current = run.targets.at(-1);
    const message = current ? undefined : cargoMessage(line);
    const start = STARTS_TARGET.exec(line);
    if (message) run.messages.push(message);
    else if (start && !current?.isUnderWay) run.targets.push(new TargetRun(start[1], start[2]));
    else if (current) current.lines.push(line);
    else if (!/^ +(Compiling|Blocking|Locking|Adding) /.test(line)) run.preamble += `${line}\n`;
  }
  return run;
}
