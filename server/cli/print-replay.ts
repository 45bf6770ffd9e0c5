import type { styleText } from 'node:util';
import { differenceLines, offerLines } from '../checks/sentences';
import { plainLine } from '../platform/text';
import { CHANGE_LABELS, isUntouchedGuard, type AccountTest, type ShownReport } from '../protocol/account';
import { offeredCode } from '../protocol/findings';
import type { Protection } from '../protocol/replay';
import { isHollow, tellsApart, VERDICT_LABELS, VERDICTS, type Verdict } from '../protocol/verdicts';
import { counted } from '../protocol/wording';
import { EXIT } from './command';
import { paint } from './print-findings';

type Style = Parameters<typeof styleText>[0];

const LOOKS: Record<Verdict, [mark: string, style: Style]> = {
  evidence: ['◆', 'green'],
  'new-api': ['◇', 'cyan'],
  differs: ['≠', 'cyan'],
  guard: ['○', 'blue'],
  failing: ['✗', 'red'],
  flaky: ['~', 'yellow'],
  inconclusive: ['?', 'yellow'],
  misleading: ['△', 'yellow'],
  'candidate-specific': ['◈', 'yellow'],
  'no-tests': ['-', 'dim'],
};
const TESTS_SHOWN = 20;
const DIFFERING_LINES_SHOWN = 20;
const PROTECTIONS: Record<Protection, string> = {
  mounted: "the sandbox stood at the project's path",
  'read-only': 'the project was read-only',
  rewritten: 'no isolation; paths that name the project were rewritten',
};

const oneLine = (text: string): string => text.replace(/\s*\n\s*/g, ' ');

function formatGroup(title: string, tests: AccountTest[]): string[] {
  const shown = tests.slice(0, TESTS_SHOWN);
  const lines = shown.flatMap(
    ({ name, file, line, reason, verdict = 'no-tests', change, difference }, at) => {
      const [mark, style] = LOOKS[verdict];
      const place = file ? paint('dim', `  ${file}${line ? `:${line}` : ''}`) : '';
      const label = [VERDICT_LABELS[verdict], change && CHANGE_LABELS[change]].filter(Boolean).join(', ');
      return [
        `  ${paint(style, `${mark} ${label}:`)} ${oneLine(name)}${place}`,
        ...(reason === shown[at + 1]?.reason ? [] : [paint('dim', `    ${reason}`)]),
        ...differenceLines(difference, DIFFERING_LINES_SHOWN).map((text) => `    ${text}`),
      ];
    },
  );
  const more =
    tests.length > shown.length ? [paint('dim', `  … and ${tests.length - shown.length} more`)] : [];
  return tests.length > 0 ? [`${title} (${tests.length})`, ...lines, ...more, ''] : [];
}

/** The change's own tests, then others that are more than guards, then a count of the rest. */
function formatTests(tests: AccountTest[]): string[] {
  const rank = ({ verdict = 'no-tests' }: AccountTest): number => VERDICTS.indexOf(verdict);
  const judged = tests.filter(({ verdict }) => verdict).sort((a, b) => rank(a) - rank(b));
  const own = judged.filter(({ change }) => change);
  const [guards, skipped] = [judged.filter(isUntouchedGuard).length, tests.length - judged.length];
  const rest = [
    guards > 0 && `${LOOKS.guard[0]} ${counted(guards, 'untouched regression guard')}`,
    skipped > 0 && `${counted(skipped, 'test')} skipped`,
  ].filter(Boolean);
  return [
    ...formatGroup('Tests that the change adds or edits', own),
    ...formatGroup(
      own.length > 0 ? 'Other tests' : 'Tests',
      judged.filter((test) => !test.change && !isUntouchedGuard(test)),
    ),
    ...(rest.length > 0 ? [paint('dim', rest.join(' · ')), ''] : []),
  ];
}

function formatSplit({ split }: ShownReport): string[] {
  const row = (label: string, sides: string[]): string[] => {
    const files = split.filter(({ side }) => sides.includes(side)).map(({ path }) => path);
    const more = files.length > 4 ? `, and ${files.length - 4} more` : '';
    return files.length === 0 ? [] : [`${label.padEnd(12)}${files.slice(0, 4).join(', ')}${more}`];
  };
  return [...row('Production', ['production', 'both']), ...row('Tests', ['test', 'both'])];
}

export function formatReplay(report: ShownReport): string {
  const { verdict, base, gold, tests } = report;
  const title = `${VERDICT_LABELS[verdict]}${isHollow(verdict) ? ' (no proof of a fix)' : ''}`;
  return [
    `${'Check'.padEnd(12)}${oneLine(report.replayed)}`,
    `${'Before'.padEnd(12)}${base.label}  ${paint('dim', base.why)}`,
    ...(gold ? [`${'Known fix'.padEnd(12)}${gold.label}`] : []),
    ...formatSplit(report),
    ...(report.protection ? [`${'Protection'.padEnd(12)}${PROTECTIONS[report.protection]}`] : []),
    ...(report.refused ?? []).map((address) => `${'No access'.padEnd(12)}${plainLine(address)}`),
    ...report.notes.map((note) => `${'Note'.padEnd(12)}${note}`),
    '',
    ...formatTests(tests),
    `${paint('bold', paint(LOOKS[verdict][1], title))}: ${report.reason}`,
    ...offerLines(tests[0]?.offer),
    '',
  ].join('\n');
}

/** The fields of `--json`. Scripts depend on these, so they are picked one by one. */
export function replayJson(report: ShownReport): object {
  const { verdict, reason, base, gold, command, replayed, notes, findings } = report;
  const offer = report.tests[0]?.offer;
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
      change: test.change,
      backs: test.backs,
      backsNothingBecause: test.backsNothingBecause,
      difference: test.difference,
      base: test.base,
      candidate: test.candidate,
      gold: test.gold,
    })),
    offeredTest: offer && { file: offer.file, code: `${offeredCode(offer)}\n` },
    protection: report.protection,
    refusedAddresses: report.refused ?? [],
    notes,
    findings,
  };
}

export function exitStatusOf(verdict: Verdict): number {
  if (tellsApart(verdict)) return EXIT.ok;
  return verdict === 'flaky' || verdict === 'inconclusive' ? EXIT.undecided : EXIT.refused;
}
