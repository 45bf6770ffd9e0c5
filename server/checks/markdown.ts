import { plainLine, plainText } from '../platform/text';
import {
  CHANGE_LABELS,
  isNotable,
  isUntouchedGuard,
  type Account,
  type AccountTest,
  type Assessment,
} from '../protocol/account';
import { offeredCode, type Finding } from '../protocol/findings';
import type { ReplayReport } from '../protocol/replay';
import { VERDICT_LABELS } from '../protocol/verdicts';
import { counted } from '../protocol/wording';
import { conclusionOf, OUTCOME_LABELS } from './sentences';

// With these limits a report fits in a pull request's comment, which GitHub caps at 65,536 characters.
const MOST_ROWS = 25;
const MOST_OFFERS = 3;
const LONGEST_CELL = 320;
const LONGEST_SUMMARY = 2000;

const oneLine = (text: string, longest = LONGEST_CELL): string => plainLine(text, longest);

/** Text that stays text: no markup or link, and no mention of a person or an issue. */
function prose(text: string, longest?: number): string {
  return oneLine(text, longest)
    .replace(/[\\`*_[\]<>|~&$]/g, '\\$&')
    .replace(/[@#](?=\w)|:(?=\/\/)|www(?=\.)/g, '$&&#8203;');
}

function code(text: string): string {
  const line = oneLine(text);
  const fence = '`'.repeat(1 + Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)));
  return line && (fence.length > 1 ? `${fence} ${line} ${fence}` : `\`${line}\``);
}

const codeCell = (text: string): string => code(text).replaceAll('|', '\\|');

const placeOf = ({ file, line }: { file?: string; line?: number }): string =>
  codeCell(file && line ? `${file}:${line}` : (file ?? ''));

function table(header: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  const lines = [header, header.map(() => '---'), ...rows.slice(0, MOST_ROWS)].map(
    (cells) => `| ${cells.join(' | ')} |`,
  );
  return [lines.join('\n'), ...(rows.length > MOST_ROWS ? [`And ${rows.length - MOST_ROWS} more.`] : [])];
}

/** The account puts the tests that the change adds or edits first. */
function testBlocks(tests: AccountTest[]): string[] {
  const rows = tests
    .filter((test) => isNotable(test) && test.checkId)
    .map((test) => [
      test.verdict ? VERDICT_LABELS[test.verdict] : 'Skipped',
      `${codeCell(test.name)}${test.change ? ` (${CHANGE_LABELS[test.change]})` : ''}`,
      placeOf(test),
      prose(test.backsNothingBecause ? `Backs nothing. ${test.backsNothingBecause}` : test.reason),
    ]);
  const guards = tests.filter(isUntouchedGuard).length;
  return [
    ...table(['Verdict', 'Test', 'Where', 'Why'], rows),
    ...(guards > 0
      ? [`${counted(guards, 'untouched regression guard')}, passing with and without the change.`]
      : []),
  ];
}

/** Indented code needs no fence that the project's text could close. */
function offerBlocks(findings: Finding[]): string[] {
  return findings
    .flatMap(({ test }) => test ?? [])
    .slice(0, MOST_OFFERS)
    .flatMap((test) => [
      `An offered test for ${code(test.file)}:`,
      plainText(offeredCode(test)).slice(0, LONGEST_SUMMARY).replace(/^/gm, '    '),
    ]);
}

function waiverBlocks({ waived }: Account): string[] {
  const rows = waived.map((each) => [
    code(each.kind),
    placeOf(each),
    prose(each.waiver.reason),
    prose(each.waiver.source),
  ]);
  return table(['Waived', 'Where', 'Reason', 'By'], rows);
}

function findingBlocks(findings: Finding[]): string[] {
  const rows = (['error', 'warning', 'information', 'hint'] as const).flatMap((severity) =>
    findings
      .filter((finding) => finding.severity === severity)
      .map((finding) => [severity, placeOf(finding), prose(finding.message), code(finding.kind)]),
  );
  return table(['Severity', 'Where', 'Finding', 'Kind'], rows);
}

/** A summary for a pull request. `replay` is the check that it names, and `guessedFrom` is where the gate found its command. */
export function assessmentMarkdown(
  shown: Assessment & { replay?: ReplayReport; guessedFrom?: string; summary?: string },
): string {
  const { outcome, account, replay, guessedFrom, summary = conclusionOf(shown) } = shown;
  const { base, refactor, refused } = account;
  const facts = [
    `- Base: ${code(base.label)}. ${prose(base.why)}`,
    ...(replay
      ? [
          `- Check: ${code(replay.replayed)}${guessedFrom ? `, from ${prose(guessedFrom)}` : ''}`,
          ...(replay.refused ?? []).slice(0, MOST_ROWS).map((address) => `- No access to: ${code(address)}`),
          ...replay.notes.map((note) => `- Note: ${prose(note)}`),
        ]
      : []),
    ...(refactor ? [`- Declared a refactor by ${prose(refactor.source)}: ${prose(refactor.reason)}`] : []),
    ...refused.slice(0, MOST_ROWS).map((each) => `- Refused: ${prose(each)}`),
  ];
  const blocks = [
    `### Probative: ${OUTCOME_LABELS[outcome].toLowerCase()}`,
    prose(summary, LONGEST_SUMMARY),
    facts.join('\n'),
    ...testBlocks(account.tests),
    ...findingBlocks(account.findings),
    ...offerBlocks(account.findings),
    ...waiverBlocks(account),
  ];
  return `${blocks.join('\n\n')}\n`;
}
