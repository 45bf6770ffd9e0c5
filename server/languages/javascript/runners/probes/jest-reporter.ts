import { channel } from 'diagnostics_channel';
import { describeError, exitSoonAfterFailures, openLog } from './shared/events';
import { JEST_RESULTS, type JestResults, type JestRun } from './shared/jest';

interface FileResult {
  testFilePath: string;
  failureMessage?: string | null;
  testExecError?: unknown;
  testResults: {
    ancestorTitles: string[];
    title: string;
    status: string;
    failureMessages: string[];
    location?: { line: number } | null;
  }[];
}

class JestReporter {
  private readonly log = openLog(process.env.PROBATIVE_EVENTS ?? '');

  constructor(private readonly config: { globalSetup?: string }) {}

  onRunComplete(_contexts: unknown, results: JestResults): void {
    const run: JestRun = { results, hasGlobalSetup: Boolean(this.config.globalSetup) };
    channel(JEST_RESULTS).publish(run);
    if (results.numFailedTests > 0) exitSoonAfterFailures();
  }

  onTestResult(
    _test: unknown,
    { testFilePath: file, testResults, testExecError, failureMessage }: FileResult,
  ): void {
    if (testExecError && testResults.length === 0) {
      this.log.write({
        type: 'load-error',
        file,
        message:
          failureMessage?.replace(/^.*Test suite failed to run.*\n+/, '') ?? describeError(testExecError),
      });
    }
    for (const { ancestorTitles, title, status, failureMessages, location } of testResults) {
      const outcome = status === 'passed' || status === 'failed' ? status : 'skipped';
      this.log.write({
        type: 'test',
        file,
        titles: [...ancestorTitles, title],
        outcome,
        message: failureMessages.join('\n') || undefined,
        line: location?.line,
      });
    }
  }
}

module.exports = JestReporter;
