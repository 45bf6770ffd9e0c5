import { randomUUID } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import type { GateReport } from '../checks/gate';
import { assessmentMarkdown } from '../checks/markdown';
import { plainText } from '../platform/text';
import type { Finding } from '../protocol/findings';

type AnnotationLevel = 'error' | 'warning' | 'notice';

const escaped = (text: string, special: RegExp): string =>
  plainText(text).replace(special, encodeURIComponent);

function annotation(
  level: AnnotationLevel,
  message: string,
  properties: Record<string, string | number>,
): string {
  const pairs = Object.entries(properties).map(
    ([name, value]) => `${name}=${escaped(String(value), /[%\n:,]/g)}`,
  );
  return `::${level} ${pairs.join(',')}::${escaped(message, /[%\n]/g)}\n`;
}

const placeOf = ({ file, line, endLine, kind }: Finding): Record<string, string | number> => ({
  file,
  line,
  endLine,
  title: `Probative: ${kind}`,
});

/** Prints the report, annotates its findings, and adds it to the job's summary. */
export function printForGitHub(report: GateReport, text: string, env = process.env): void {
  // The job must not obey a line of the project's own text, such as a test's name.
  const token = randomUUID();
  process.stdout.write(`::stop-commands::${token}\n${text}::${token}::\n`);
  const { account, outcome, summary, isAdvice } = report;
  const worst = isAdvice ? 'warning' : 'error';
  const levels = { error: worst, warning: 'warning', information: 'notice', hint: undefined } as const;
  const lines = [
    ...(outcome === 'passed' ? [] : [annotation(worst, summary, { title: `Probative: ${outcome}` })]),
    ...account.findings.flatMap((finding) => {
      const level = levels[finding.severity];
      return level ? annotation(level, finding.message, placeOf(finding)) : [];
    }),
    ...account.waived.map((finding) =>
      annotation('notice', `Waived by ${finding.waiver.source}: ${finding.waiver.reason}`, placeOf(finding)),
    ),
  ];
  process.stdout.write(lines.join(''));
  if (env.GITHUB_STEP_SUMMARY) appendFileSync(env.GITHUB_STEP_SUMMARY, assessmentMarkdown(report));
}
