import { styleText } from 'node:util';
import type { ReplayReport, TestVerdict } from '../protocol/replay';
import { backsChange, isHollow, VERDICT_LABELS, VERDICTS, type Verdict } from '../protocol/verdicts';
import { counted } from '../protocol/wording';
import { EXIT } from './command';

type Style = Parameters<typeof styleText>[0];

const LOOKS: Record<Verdict, [mark: string, style: Style]> = {
  evidence: ['◆', 'green'],
  'new-api': ['◇', 'cyan'],
  guard: ['○', 'blue'],
  failing: ['✗', 'red'],
  flaky: ['~', 'yellow'],
  inconclusive: ['?', 'yellow'],
  misleading: ['△', 'yellow'],
  'candidate-specific': ['◈', 'yellow'],
  'no-tests': ['-', 'dim'],
};
const TESTS_SHOWN = { guard: 5, other: 20 };

function paint(style: Style, text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(style, text) : text;
}

const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, ' ');

function formatGroup(verdict: Verdict, tests: TestVerdict[]): string[] {
  const [mark, style] = LOOKS[verdict];
  const shown = tests.slice(0, verdict === 'guard' ? TESTS_SHOWN.guard : TESTS_SHOWN.other);
  const lines = shown.flatMap(({ name, file, line, reason }, at) => [
    `  ${paint(style, mark)} ${oneLine(name)}${file ? paint('dim', `  ${file}${line ? `:${line}` : ''}`) : ''}`,
    ...(verdict === 'guard' || reason === shown[at + 1]?.reason ? [] : [paint('dim', `    ${reason}`)]),
  ]);
  const more =
    tests.length > shown.length ? [paint('dim', `  … and ${tests.length - shown.length} more`)] : [];
  return [paint(style, `${VERDICT_LABELS[verdict]} (${tests.length})`), ...lines, ...more, ''];
}

function formatSplit({ split }: ReplayReport): string[] {
  const row = (label: string, sides: string[]): string[] => {
    const files = split.filter(({ side }) => sides.includes(side)).map(({ path }) => path);
    const more = files.length > 4 ? `, and ${files.length - 4} more` : '';
    return files.length === 0 ? [] : [`${label.padEnd(12)}${files.slice(0, 4).join(', ')}${more}`];
  };
  return [...row('Production', ['production', 'both']), ...row('Test side', ['test', 'both'])];
}

export function formatReplay(report: ReplayReport): string {
  const { verdict, base, gold, tests } = report;
  const skipped = tests.filter((test) => !test.verdict).length;
  const groups = VERDICTS.map(
    (each) => [each, tests.filter((test) => test.verdict === each)] as const,
  ).filter(([, own]) => own.length > 0);
  const title = `${VERDICT_LABELS[verdict]}${isHollow(verdict) ? ' (a hollow check)' : ''}`;
  return [
    `${'Check'.padEnd(12)}${oneLine(report.replayed)}`,
    `${'Base'.padEnd(12)}${base.label}  ${paint('dim', base.why)}`,
    ...(gold ? [`${'Known fix'.padEnd(12)}${gold.label}`] : []),
    ...formatSplit(report),
    ...report.notes.map((note) => `${'Note'.padEnd(12)}${note}`),
    '',
    ...groups.flatMap(([each, own]) => formatGroup(each, own)),
    ...(skipped > 0 ? [paint('dim', `${counted(skipped, 'test')} skipped`), ''] : []),
    `${paint('bold', paint(LOOKS[verdict][1], title))}: ${report.reason}`,
    '',
  ].join('\n');
}

/** The fields of `--json`. Scripts depend on these, so they are picked one by one. */
export function replayJson(report: ReplayReport): object {
  const { verdict, reason, base, gold, command, replayed, notes, findings } = report;
  return {
    verdict,
    reason,
    base: base.commit,
    baseReason: base.why,
    gold: gold?.commit,
    command,
    replayed,
    split: report.split.map(({ path, side }) => ({ file: path, side })),
    tests: report.tests.map((test) => ({
      name: test.name,
      file: test.file,
      line: test.line,
      verdict: test.verdict,
      reason: test.reason,
      base: test.base,
      candidate: test.candidate,
      gold: test.gold,
    })),
    notes,
    findings,
  };
}

export function exitStatusOf(verdict: Verdict): number {
  if (backsChange(verdict)) return EXIT.ok;
  return verdict === 'flaky' || verdict === 'inconclusive' ? EXIT.undecided : EXIT.refused;
}
