import { styleText } from 'node:util';
import { offerLines } from '../checks/sentences';
import { plainText } from '../platform/text';
import type { Finding, Severity } from '../protocol/findings';
import { counted } from '../protocol/wording';

const LOOKS = {
  error: { label: 'error', colour: 'red' },
  warning: { label: 'warning', colour: 'yellow' },
  information: { label: 'note', colour: 'cyan' },
  hint: { label: 'hint', colour: 'gray' },
} as const satisfies Record<Severity, object>;

/** An outage touches every name, and listing them all would bury the rest. */
const MOST_UNVERIFIED = 5;

export function paint(colour: Parameters<typeof styleText>[0], text: string): string {
  return process.stdout.isTTY && process.stdout.hasColors() ? styleText(colour, text) : text;
}

function lineOf({ file, line, column, severity, message, kind }: Finding): string {
  const { label, colour } = LOOKS[severity];
  const place = plainText(`${file === '-' ? '<stdin>' : file}:${line}:${column}`);
  return `${paint('bold', place)}: ${paint(colour, label)}: ${plainText(message)} ${paint('gray', `[${kind}]`)}`;
}

/** One line a finding, in the form that terminals and editors turn into links. */
export function formatFindings(findings: Finding[]): string[] {
  const leftOut = new Set(findings.filter(({ kind }) => kind === 'unverified').slice(MOST_UNVERIFIED));
  const lines = findings
    .filter((finding) => !leftOut.has(finding))
    .flatMap((each) => [lineOf(each), ...offerLines(each.test)]);
  return leftOut.size > 0
    ? [...lines, `${leftOut.size} more could not be verified; --json lists them.`]
    : lines;
}

/** Such as "2 errors, 1 warning"; empty without findings. */
export function countFindings(findings: Finding[]): string {
  return Object.entries(LOOKS)
    .flatMap(([severity, { label }]) => {
      const { length } = findings.filter((one) => one.severity === severity);
      return length > 0 ? counted(length, label) : [];
    })
    .join(', ');
}
