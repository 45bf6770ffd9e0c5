import { plainLine, plainText } from '../platform/text';
import type { Account, Assessment, TaskSummary } from '../protocol/account';
import { offeredCode, type Finding } from '../protocol/findings';
import type { ReplayReport } from '../protocol/replay';
import { digestOf, namesOfRow } from './digest';
import { conclusionOf, OUTCOME_LABELS } from './sentences';

// With these limits a report fits in a pull request's comment, which GitHub caps at 65,536 characters.
const MOST_ROWS = 25;
const MOST_OFFERS = 3;
const LONGEST_CELL = 320;
const LONGEST_FINDING = 700;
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

function findingItems(findings: Finding[]): string {
  return findings
    .map(
      (each) =>
        `- **${each.severity}** ${code(`${each.file}:${each.line}`)}: ${prose(each.message, LONGEST_FINDING)} ${code(each.kind)}`,
    )
    .join('\n');
}

/** It starts with an empty line, so that it can follow a report. */
export function taskMarkdown({ prompt, lines }: TaskSummary): string {
  const items = lines.map((line) => `- ${prose(line, LONGEST_FINDING)}\n`);
  return `\n#### Task: ${prose(prompt)}\n\n${items.join('')}`;
}

/** A summary for a pull request. `replay` is the check that it names, and `guessedFrom` is where the gate found its command. */
export function assessmentMarkdown(
  shown: Assessment & { replay?: ReplayReport; guessedFrom?: string; summary?: string },
): string {
  const { outcome, account, replay, guessedFrom, summary = conclusionOf(shown) } = shown;
  const { base, refactor, untested, refused } = account;
  const facts = [
    `- Compared with: ${code(base.label)}. ${prose(base.why)}`,
    ...(replay
      ? [
          `- Check: ${code(replay.replayed)}${guessedFrom ? `, from ${prose(guessedFrom)}` : ''}`,
          ...(replay.refused ?? []).slice(0, MOST_ROWS).map((address) => `- No access to: ${code(address)}`),
          ...replay.notes.map((note) => `- Note: ${prose(note)}`),
        ]
      : []),
    ...(refactor ? [`- Declared a refactor by ${prose(refactor.source)}: ${prose(refactor.reason)}`] : []),
    ...(untested ? [`- Declared untested by ${prose(untested.source)}: ${prose(untested.reason)}`] : []),
    ...refused.slice(0, MOST_ROWS).map((each) => `- Refused: ${prose(each)}`),
  ];
  const digest = digestOf(shown);
  const tests = digest.tests.map((row) => [
    row.label,
    namesOfRow(row.tests, codeCell),
    placeOf(row.tests[0]),
    prose(row.why),
  ]);
  const blocks = [
    `### Probative: ${OUTCOME_LABELS[outcome].toLowerCase()}`,
    prose([digest.claim, summary].filter(Boolean).join(' '), LONGEST_SUMMARY),
    findingItems(digest.findings),
    digest.omission,
    ...offerBlocks(digest.findings),
    ...table(['Verdict', 'Test', 'Where', 'Why'], tests),
    digest.otherTests,
    ...waiverBlocks(account),
    facts.join('\n'),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}
