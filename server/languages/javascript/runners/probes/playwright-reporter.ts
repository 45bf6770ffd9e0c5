import childProcess from 'child_process';
import { describeError, openLog } from './shared/events';

interface PlaywrightError {
  message?: string;
  stack?: string;
  value?: string;
  location?: { file: string };
}

interface PlaywrightCase {
  id: string;
  expectedStatus: string;
  location: { file: string; line: number };
  parent: PlaywrightSuite;
  /** The root, the project, the file, then suites and the test. */
  titlePath(): string[];
}

interface PlaywrightSuite {
  location?: { file: string };
  parent?: PlaywrightSuite;
}

const messageOf = (error: PlaywrightError): string =>
  error.stack ?? error.message ?? describeError(error.value);

/** A helper may declare the test, so the file is the outermost suite's. */
const fileOf = (suite: PlaywrightSuite | undefined): string | undefined =>
  suite && (fileOf(suite.parent) ?? suite.location?.file);

class PlaywrightReporter {
  private readonly log = openLog(process.env.PROBATIVE_EVENTS ?? '');
  private hasStartedServer = false;
  private hasSeveralProjects = false;
  private hasBegun = false;

  constructor() {
    // A `webServer` is the only thing that Playwright starts through a shell.
    childProcess.spawn = new Proxy(childProcess.spawn, {
      apply: (spawn, self, args: { shell?: boolean }[]) => {
        this.hasStartedServer ||= args.some((arg) => Boolean(arg?.shell));
        return Reflect.apply(spawn, self, args) as unknown;
      },
    });
  }

  printsToStdio(): boolean {
    return false;
  }

  onBegin({ projects, webServer }: { projects: { use: { baseURL?: string } }[]; webServer: unknown }): void {
    this.hasSeveralProjects = projects.length > 1;
    if (!this.hasStartedServer && (webServer || projects.some(({ use }) => use.baseURL))) {
      const message =
        'its pages came from a server that was running already, and so has the fix. Stop that server, let "webServer" start it, and replay.';
      this.log.write({ type: 'doubt', message });
    }
  }

  onError(error: PlaywrightError): void {
    if (this.hasBegun || /No tests found/.test(error.message ?? '')) return;
    // One file that does not load stops them all.
    this.log.write({ type: 'load-error', file: '', message: messageOf(error) });
  }

  onTestBegin(test: PlaywrightCase): void {
    this.hasBegun = true;
    this.report(test, 'unfinished');
  }

  /** A retry replaces the try before it. */
  onTestEnd(test: PlaywrightCase, { status, errors }: { status: string; errors: PlaywrightError[] }): void {
    if (status === 'interrupted') return;
    const isVoid = status === 'skipped' || (status === test.expectedStatus && status !== 'passed');
    const outcome = isVoid ? 'skipped' : status === test.expectedStatus ? 'passed' : 'failed';
    this.report(test, outcome, outcome === 'failed' ? errors.map(messageOf).join('\n') : undefined);
  }

  private report(
    test: PlaywrightCase,
    outcome: 'passed' | 'failed' | 'skipped' | 'unfinished',
    message?: string,
  ): void {
    const [, project, , ...titles] = test.titlePath();
    const file = fileOf(test.parent) ?? test.location.file;
    this.log.write({
      type: 'test',
      serial: test.id,
      file,
      titles,
      name: this.hasSeveralProjects ? `${titles.join(' > ')} [${project}]` : undefined,
      line: file === test.location.file ? test.location.line : undefined,
      outcome,
      message,
    });
  }
}

module.exports = PlaywrightReporter;
