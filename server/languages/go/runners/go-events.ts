import { goEvent, type GoEvent } from './probes/shared/go-tool';
import type { ReportedTest } from '../../../lab/runners/runner';

/** Starts the failure of a test from which a part that needs new code was taken out. */
export const PART_TAKEN_OUT = 'part of this test does not compile without the change';

export type GoTest = Omit<ReportedTest, 'file'> & { id: string };

interface Started {
  name: string;
  parent?: Started;
  children: Started[];
  output: string;
  outcome?: 'passed' | 'failed' | 'skipped';
  isPaused?: boolean;
}

const OUTCOMES: Record<string, Started['outcome']> = { pass: 'passed', fail: 'failed', skip: 'skipped' };
const FRAMING = /^\s*(=== [A-Z]+ |--- (PASS|FAIL|SKIP):|(PASS|FAIL|exit status \d+)\s*$|(FAIL|ok\s*)\t)/;
const CRASH = /^(panic|fatal error): /m;

const titlesOf = ({ name, parent }: Started): string[] =>
  parent ? [...titlesOf(parent), name.slice(parent.name.length + 1)] : [name];

/** testify starts with where an assertion stands, and says what it found some lines down. */
function withAssertionFirst(message: string): string {
  const found = /^\s*Error Trace:[^]*?^\s*Error: +\t(.*(?:\n\s*\t +\t\S.*)*)/m.exec(message)?.[1];
  return found === undefined ? message : `Error: ${found.replace(/\s+/g, ' ').trim()}\n${message}`;
}

/** What `go test -json` said of one package. */
export class PackageRun {
  /** What it printed outside any test. */
  output = '';
  hasFailed = false;
  hasFailedToBuild = false;
  /** The package, this one or one that it imports, which did not build. */
  failedBuild?: string;
  private readonly started = new Map<string, Started>();
  private readonly ended = new Set<Started>();

  add({ Action, Test, Output = '', FailedBuild }: GoEvent): void {
    const printed = FRAMING.test(Output) ? '' : Output;
    if (Test === undefined) {
      this.output += printed;
      this.hasFailed ||= Action === 'fail';
      this.failedBuild ??= FailedBuild;
      return;
    }
    if (Action === 'run') this.start(Test);
    const test = this.started.get(Test);
    if (!test) return;
    test.output += printed;
    if (Action === 'pause' || Action === 'cont') test.isPaused = Action === 'pause';
    const outcome = OUTCOMES[Action];
    // With -count a test runs several times, and one failure is a failure.
    if (outcome && test.outcome !== 'failed') test.outcome = outcome;
    if (outcome) this.ended.add(test);
  }

  private start(name: string): void {
    const again = this.started.get(name);
    if (again && again.outcome !== 'failed') again.outcome = undefined;
    if (again || name.startsWith('Benchmark')) return;
    // A subtest's own name may hold slashes.
    let parent: Started | undefined;
    for (let end = name.lastIndexOf('/'); end > 0 && !parent; end = name.lastIndexOf('/', end - 1)) {
      const candidate = this.started.get(name.slice(0, end));
      if (!candidate?.outcome) parent = candidate;
    }
    const test = { name, parent, children: [], output: '' };
    parent?.children.push(test);
    this.started.set(name, test);
  }

  get hasStartedTests(): boolean {
    return this.started.size > 0;
  }

  /** The one test that can be blamed for the end of the process. With several under way, a rerun must tell. */
  private get culprit(): Started | undefined {
    const open = [...this.started.values()].filter(
      ({ outcome, isPaused, children }) => !outcome && !isPaused && children.every((child) => child.outcome),
    );
    const isExplained = [...this.ended].some(
      ({ outcome, output }) => outcome === 'failed' && CRASH.test(output),
    );
    return open.length === 1 && !isExplained ? open[0] : undefined;
  }

  private messageOf(test: Started): string {
    const failed = test.children.filter(({ outcome }) => outcome === 'failed');
    const own = test.output.replace(/^ {4}/gm, '');
    if (failed[0] && !CRASH.test(own))
      return `${own}${failed
        .map((child) => this.messageOf(child))
        .slice(0, 3)
        .join('')}`;
    if (failed[0] || own.trim()) return own;
    // The panic of a subtest is printed after its parents have failed too.
    let crashed = test.parent;
    while (crashed && !CRASH.test(crashed.output)) crashed = crashed.parent;
    return crashed?.output.slice(crashed.output.search(CRASH)) ?? '';
  }

  /** In the order they ended, so a subtest stands before the parents that it made fail. */
  tests(): GoTest[] {
    const report = (test: Started, outcome: GoTest['outcome'], message?: string): GoTest => ({
      id: test.name,
      name: test.name,
      titles: titlesOf(test),
      outcome,
      message: withAssertionFirst(message?.trim() ?? '') || undefined,
    });
    const tests = [...this.ended].flatMap((test) =>
      test.outcome
        ? report(test, test.outcome, test.outcome === 'failed' ? this.messageOf(test) : undefined)
        : [],
    );
    const { culprit } = this;
    if (!culprit) return tests;
    const lastWords = this.hasFailed ? culprit.output + this.output : undefined;
    tests.push(report(culprit, 'unfinished', lastWords));
    for (let { parent } = culprit; parent; parent = parent.parent)
      tests.push(report(parent, 'failed', `Its subtest ${culprit.name} did not end.\n${lastWords ?? ''}`));
    return tests;
  }

  /** The failure of the test that would have started this subtest, and stopped before it did. */
  failureBefore(name: string): string | undefined {
    if (this.started.has(name)) return undefined;
    const parent = [...this.started.values()].findLast((test) => name.startsWith(`${test.name}/`));
    const hasOwnFailure =
      parent?.outcome === 'failed' && parent.children.every(({ outcome }) => outcome !== 'failed');
    return hasOwnFailure ? this.messageOf(parent).trim() : undefined;
  }
}

export interface GoRun {
  packages: Map<string, PackageRun>;
  /** The compiler's words, by the package that they are about. */
  builds: Map<string, string>;
  /** What the go command printed as plain text. */
  text: string;
}

/** Before Go 1.24, build errors are plain text under a `# package` line, and so is the package's failure. */
export function readGoRun(lines: string[]): GoRun {
  const run: GoRun = { packages: new Map(), builds: new Map(), text: '' };
  const packageNamed = (name: string): PackageRun => {
    const found = run.packages.get(name) ?? new PackageRun();
    run.packages.set(name, found);
    return found;
  };
  for (const line of lines) {
    const event = goEvent(line);
    if (event?.Package !== undefined) packageNamed(event.Package).add(event);
    else if (event?.ImportPath !== undefined)
      run.builds.set(event.ImportPath, (run.builds.get(event.ImportPath) ?? '') + (event.Output ?? ''));
    else if (!FRAMING.test(line)) run.text += `${line}\n`;
    const unbuilt = /^FAIL\t(\S+) \[(?:build|setup) failed\]/.exec(event?.Output ?? line)?.[1];
    if (unbuilt && !event?.Test) packageNamed(unbuilt).hasFailedToBuild = true;
  }
  return run;
}
