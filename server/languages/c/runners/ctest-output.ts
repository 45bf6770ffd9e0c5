import type { ReportedTest } from '../../../lab/runners/runner';

export type Result = Pick<ReportedTest, 'outcome' | 'message'> & { name: string };

function outcomeOf(status: string): Result['outcome'] {
  if (status.startsWith('Passed')) return 'passed';
  return /Skipped|Disabled/.test(status) ? 'skipped' : 'failed';
}

/** The tests that CTest's own output names, in the order they started. */
export function ctestResults(output: string): Result[] {
  const results = new Map<string, Result>();
  for (const line of output.split(/\r?\n/)) {
    const started = /^\s+Start +\d+: (.+)$/.exec(line)?.[1];
    const [, name, status = ''] =
      /^[\s\d/]*Test +#\d+: (.+?) \.{2,}\s*(?:\*{3})?(.*?)\s+[\d.]+ sec$/.exec(line) ?? [];
    if (started && !results.has(started)) results.set(started, { name: started, outcome: 'unfinished' });
    if (name) results.set(name, { name, outcome: outcomeOf(status), message: status });
  }
  return [...results.values()];
}

/** What each test printed, from Testing/Temporary/LastTest.log. */
export function ctestOutputs(log: string): Map<string, string> {
  const entries = log
    .replaceAll('\r\n', '\n')
    .matchAll(/^\d+\/\d+ Test: (.+)\n[^]*?^Output:\n-+\n([^]*?)<end of output>/gm);
  return new Map([...entries].map(([, name = '', printed = '']) => [name, printed]));
}

/** The cases that a GoogleTest executable reported. */
export function googleTestResults(printed: string): Result[] {
  return printed
    .split(/\[ RUN {6}\] /)
    .slice(1)
    .map((section) => {
      const name = /^\S*/.exec(section)?.[0] ?? '';
      const end = /\[ +(OK|FAILED|SKIPPED) +\] /.exec(section);
      const outcome = end?.[1] === 'OK' ? 'passed' : end?.[1] === 'SKIPPED' ? 'skipped' : 'failed';
      const said = section.slice(name.length, end?.index).trim();
      const message = end ? said : `The process died during this test.\n${said}`;
      return { name, outcome, message: outcome === 'failed' ? message : undefined };
    });
}
