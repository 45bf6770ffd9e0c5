import { joinReports } from '../../../lab/runners/relay';
import type { Runner, RunnerReport } from '../../../lab/runners/runner';
import { withoutFlags } from '../../../shell/flags';
import { quote } from '../../../shell/words';
import { programName } from '../../../shell/wrappers';
import { shimmed, shimmedCalls, titlePattern, type ShimmedCall } from './shimmed';

const FILE_HEADING = /^(?:::group::)?(\S.*\.[cm]?[jt]sx?):$/m;
const RESULT = /^\((pass|fail|skip|todo)\) (.*?)(?: \[[\d.]+m?s\])?$/m;
const UNHANDLED = /^# Unhandled error between tests\n-+\n([^]*?)\n-{20,}$/m;

/** Bun quotes the source before the error. */
const withoutSource = (text: string): string => text.replace(/^ *(\d+ \|.*|\^)\n/gm, '').trim();

/** Its JUnit report has no messages, and no word of a file that did not load. Its output has both. */
function reportOf({ cases, output, fromRoot }: ShimmedCall): RunnerReport {
  const messages = new Map<string, string[]>();
  const loadErrors: RunnerReport['loadErrors'] = [];
  const sections = output.split(FILE_HEADING).slice(1);
  for (let at = 0; at < sections.length; at += 2) {
    const [file, section = ''] = [fromRoot(sections[at] ?? ''), sections[at + 1]];
    const unhandled = UNHANDLED.exec(section)?.[1];
    if (unhandled && !cases.some((each) => fromRoot(each.file ?? '') === file))
      loadErrors.push({ scope: file, message: withoutSource(unhandled) });
    const parts = section.split(RESULT);
    for (let part = 0; part + 2 < parts.length; part += 3) {
      const key = `${file} ${parts[part + 2]}`;
      if (parts[part + 1] === 'fail')
        messages.set(key, [...(messages.get(key) ?? []), withoutSource(parts[part] ?? '')]);
    }
  }
  const tests = cases.map(({ suites, name, file: named = '', outcome, line, message }) => {
    const [file, titles] = [fromRoot(named), [...suites.slice(1), name]];
    const printed = outcome === 'failed' ? messages.get(`${file} ${titles.join(' > ')}`)?.shift() : undefined;
    return { file, titles, outcome, line, message: printed || message };
  });
  return { tests, loadErrors };
}

export const bun: Runner = {
  name: 'Bun',
  matches: ([program, verb, ...args]) =>
    programName(program) === 'bun' && verb === 'test' && !args.includes('--help'),
  watches: (argv) => argv.includes('--watch'),
  repeatable: (argv) =>
    withoutFlags(argv, /^(-u|--update-snapshots|--watch|--hot|--bail)$/, /^--reporter(-outfile)?$/),
  ...shimmed('bun', ({ only }) => {
    const selection = only?.length ? ` --test-name-pattern=${quote(titlePattern(only, -1))}` : '';
    return `--reporter=junit --reporter-outfile="$report"${selection}`;
  }),
  collect: (run) => joinReports(shimmedCalls(run, 'bun').map(reportOf)),
  sharesProcess: true,
};
