import { plainText } from '../../platform/text';
import type { Finding } from '../../protocol/findings';
import type { ReplayReport, TestVerdict } from '../../protocol/replay';
import { VERDICT_LABELS, VERDICTS } from '../../protocol/verdicts';
import { counted } from '../../protocol/wording';
import { changesProduction } from '../../replay/split';
import { decide, OUTCOME_LABELS, type GateReport } from './decision';

// With these limits a report fits in a pull request's comment, which GitHub caps at 65,536 characters.
const MOST_ROWS = 30;
const LONGEST_CELL = 240;

function oneLine(text: string): string {
  const line = plainText(text).replace(/\s+/g, ' ').trim();
  return line.length > LONGEST_CELL ? `${line.slice(0, LONGEST_CELL)}…` : line;
}

/** Text that stays text: no markup or link, and no mention of a person or an issue. */
function prose(text: string): string {
  return oneLine(text)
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

function testBlocks(tests: TestVerdict[]): string[] {
  const rows = VERDICTS.filter((verdict) => verdict !== 'guard').flatMap((verdict) =>
    tests
      .filter((test) => test.verdict === verdict)
      .map((test) => [VERDICT_LABELS[verdict], codeCell(test.name), placeOf(test), prose(test.reason)]),
  );
  const guards = tests.filter(({ verdict }) => verdict === 'guard');
  const guardBlocks = [
    `<details><summary>${counted(guards.length, 'regression guard')}, passing with and without the change</summary>`,
    ...table(
      ['Test', 'Where'],
      guards.map((test) => [codeCell(test.name), placeOf(test)]),
    ),
    '</details>',
  ];
  return [...table(['Verdict', 'Test', 'Where', 'Why'], rows), ...(guards.length > 0 ? guardBlocks : [])];
}

function findingBlocks(findings: Finding[]): string[] {
  const rows = (['error', 'warning', 'information', 'hint'] as const).flatMap((severity) =>
    findings
      .filter((finding) => finding.severity === severity)
      .map((finding) => [severity, placeOf(finding), prose(finding.message), code(finding.kind)]),
  );
  return table(['Severity', 'Where', 'Finding', 'Kind'], rows);
}

/** A summary for a pull request. */
export function gateMarkdown({ outcome, summary, base, replay, findings }: GateReport): string {
  const facts = [
    `- Base: ${code(base.label)}. ${prose(base.why)}`,
    ...(replay
      ? [
          `- Check: ${code(replay.replayed)}`,
          `- Verdict: **${VERDICT_LABELS[replay.verdict]}**. ${prose(replay.reason)}`,
          ...replay.notes.map((note) => `- Note: ${prose(note)}`),
        ]
      : []),
  ];
  const blocks = [
    `### Probative: ${OUTCOME_LABELS[outcome].toLowerCase()}`,
    prose(summary),
    facts.join('\n'),
    ...testBlocks(replay?.tests ?? []),
    ...findingBlocks(findings),
  ];
  return `${blocks.join('\n\n')}\n`;
}

/** The same summary for a replay that has been made already. `findings` are added to its own. */
export function replayMarkdown(replay: ReplayReport, findings: Finding[] = []): string {
  return gateMarkdown(
    decide({
      base: replay.base,
      changesProduction: replay.split.some(changesProduction),
      isRefactor: false,
      replay,
      findings: [...findings, ...replay.findings],
    }),
  );
}
