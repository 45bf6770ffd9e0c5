import { fileURLToPath } from 'node:url';
import { joinReports } from '../../../lab/runners/relay';
import type { LoadError, ReportedTest, Runner, RunnerReport } from '../../../lab/runners/runner';
import { withoutFlags } from '../../../shell/flags';
import { quote } from '../../../shell/words';
import { programName } from '../../../shell/wrappers';
import { shimmed, shimmedCalls, titlePattern, type ShimmedCall } from './shimmed';

const TYPE_ERROR = /^(?:error: )?(TS\d+) \[ERROR\]: (.*)[^]*?^ +at (file:\S+):(\d+):(\d+)$/gm;
const UNCAUGHT = /^(\S+) \(uncaught error\)\nerror: ([^]*?)\nThis error was not caught/gm;
const UNRESOLVED = /^error: (.*)\n(?: +(?:hint|info): .*\n)* +at (file:\S+):\d+:\d+$/gm;

function loadErrorsOf({ cases, output, fromRoot }: ShimmedCall): LoadError[] {
  const uncaught = [...output.matchAll(UNCAUGHT)].map(([, file = '', message = '']) => ({
    scope: fromRoot(file),
    message,
  }));
  if (cases.length > 0 || uncaught.length > 0) return uncaught;
  // One error stops every file. Type errors are put in the compiler's usual form.
  const typeErrors = [...output.matchAll(TYPE_ERROR)].map(
    ([, code, text, url = '', line, column]) =>
      `${fromRoot(fileURLToPath(url))}:${line}:${column} - error ${code}: ${text}`,
  );
  if (typeErrors.length > 0) return [{ scope: '', message: typeErrors.join('\n') }];
  const unresolved = [...output.matchAll(UNRESOLVED)].map(([message, , url = '']) => ({
    scope: fromRoot(fileURLToPath(url)),
    message,
  }));
  const other = /^error: (?!Test failed|No test modules)[^]*/m.exec(output)?.[0];
  return unresolved.length > 0 || other === undefined ? unresolved : [{ scope: '', message: other }];
}

function reportOf(call: ShimmedCall): RunnerReport {
  const tests = call.cases.map(({ suites, className, name, outcome, message, line }): ReportedTest => {
    // A test that a helper declares, as `it` does, has the helper's file as its class.
    const file = call.fromRoot(suites[0] ?? className);
    // A parent is judged by its own assertions; its steps are listed by themselves.
    const isByStep = /^\d+ test steps? failed/.test(message ?? '');
    return {
      file,
      titles: name.split(' > '),
      outcome: isByStep ? 'passed' : outcome,
      message: isByStep ? undefined : message?.replace(/^Uncaught .*\n|\n +at .*\(ext:.*/g, ''),
      line: call.fromRoot(className) === file ? line : undefined,
    };
  });
  return { tests, loadErrors: loadErrorsOf(call) };
}

export const deno: Runner = {
  name: 'Deno',
  matches: ([program, verb, ...args]) =>
    programName(program) === 'deno' &&
    verb === 'test' &&
    !args.some((arg) => /^(--help|-h|--no-run)$/.test(arg)),
  watches: (argv) => argv.includes('--watch'),
  repeatable: (argv) => withoutFlags(argv, /^(-u|--update|--watch|--fail-fast)$/, /^--junit-path$/),
  ...shimmed('deno', ({ only, invocations }) => {
    // A second filter is an error, and a task may hold one.
    const mayFilter =
      invocations.length > 0 && !invocations.some(({ argv }) => argv.join(' ').includes('--filter'));
    const selection = only?.length && mayFilter ? ` --filter ${quote(`/^${titlePattern(only, 0)}/`)}` : '';
    return `--junit-path="$report"${selection}`;
  }),
  collect: (run) => joinReports(shimmedCalls(run, 'deno').map(reportOf)),
};
