import { plainText } from '../../platform/text';
import { VERDICT_LABELS } from '../../protocol/verdicts';
import type { FixRecord, StudyRecord } from '../records';
import { MEASURE_NAMES, type Group, type Summary } from '../summary';
import {
  caveats,
  fixesSentence,
  groupLabel,
  JUDGED_BY,
  listed,
  MEASURE_LABELS,
  OUTCOME_LABELS,
  testsSentence,
  UNDECIDED,
} from './wording';

const RETRY = 'Results are kept. To try one again, delete its files from "records" beside the report.';

const isUnsettled = (record: StudyRecord): boolean =>
  record.kind === 'fix' ? UNDECIDED.includes(record.verdict) : record.cause === 'set-up';

function groupLines(group: Group): string[] {
  const { rates, hollow } = group;
  const runs = rates
    ? MEASURE_NAMES.map(
        (name) => `${MEASURE_LABELS[name].toLowerCase()} ${rates[name].count}/${rates[name].total}`,
      )
    : ['none'];
  return [
    groupLabel(group),
    `  Passing checks: ${listed(group.roles, VERDICT_LABELS)}`,
    `  Runs: ${runs.join(', ')}`,
    ...JUDGED_BY.flatMap(([way, label]) => {
      const { checks, runs } = hollow?.[way] ?? {};
      return checks && runs
        ? `  Hollow ${label}: ${checks.count}/${checks.total} checks, ${runs.count}/${runs.total} runs' ends`
        : [];
    }),
    `  Outcomes: ${listed(group.outcomes, OUTCOME_LABELS)}`,
  ];
}

function fixLines({ bug, verdict, title, reason }: FixRecord): string[] {
  const line = `${VERDICT_LABELS[verdict].padEnd(20)}${bug}  ${title}`.trimEnd();
  return UNDECIDED.includes(verdict) ? [line, `  ${reason.replace(/\s+/g, ' ').slice(0, 300)}`] : [line];
}

/** For a terminal. A study without agents lists its fixes one by one. */
export function summaryText(summary: Summary, records: StudyRecord[]): string {
  const fixes = summary.groups.length > 0 ? [] : records.filter((record) => record.kind === 'fix');
  const paragraphs = [
    fixes.flatMap(fixLines),
    ...summary.sets.map((set) => [
      `${set.set}: ${fixesSentence(set)}`,
      `  Verdicts: ${listed(set.verdicts, VERDICT_LABELS)}`,
      `  ${testsSentence(set)}`,
    ]),
    ...summary.groups.map(groupLines),
    [...caveats(summary), ...(records.some(isUnsettled) ? [RETRY] : [])],
  ];
  return plainText(paragraphs.flatMap((lines) => lines.join('\n') || []).join('\n\n'));
}
