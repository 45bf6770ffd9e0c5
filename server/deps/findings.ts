import { plainText } from '../platform/text';
import type { DependencyKind, Finding, Severity, Span } from '../protocol/findings';
import { remember } from '../formats/maps';
import { problem, type Problem } from './reference';

const SEVERITIES: Record<DependencyKind, Severity> = {
  'missing-package': 'error',
  'missing-version': 'error',
  'missing-module': 'error',
  'missing-symbol': 'error',
  'missing-header': 'error',
  'unknown-flag': 'error',
  lookalike: 'warning',
  'new-package': 'warning',
  removed: 'warning',
  'unreadable-manifest': 'warning',
  undeclared: 'information',
  unverified: 'hint',
};

export const severityOf = ({ kind, severity }: Problem): Severity => severity ?? SEVERITIES[kind];

export function findingOf(problem: Problem, file: string, span: Span, ecosystem?: string): Finding {
  const { kind, name, message, suggestions, ownFile } = problem;
  const finding = {
    kind,
    severity: severityOf(problem),
    name,
    ecosystem,
    file,
    ...span,
    message: plainText(message),
  };
  return { ...finding, ...(suggestions?.length && { suggestions }), ...(ownFile && { ownFile }) };
}

/** A table and a compiler call the same missing name differently, but both end where it ends. */
function identityOf({ file, line, column, endLine, endColumn, kind, name }: Finding): string {
  const isMissingName = kind === 'missing-symbol' || kind === 'missing-module';
  return (isMissingName ? [file, endLine, endColumn] : [file, line, column, kind, name]).join('\0');
}

/** In the order of files and lines, each finding once. */
export function inOrder(findings: Finding[]): Finding[] {
  const unique = new Map<string, Finding>();
  for (const one of findings) remember(unique, identityOf(one), () => one);
  return [...unique.values()].sort(
    (a, b) => Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line || a.column - b.column,
  );
}

/** In bytes or characters. Anything larger is generated, and reading it would stall the editor. */
export const MAX_TEXT = 4 * 2 ** 20;

/** Says that a text was not checked, unless it is a plain text file, which at that size is data. */
export function tooLarge(file: string): Finding[] {
  if (/\.(txt|in)$/.test(file)) return [];
  const message = `This text is over ${MAX_TEXT / 2 ** 20} MB, so it was not checked.`;
  const span = { line: 1, column: 1, endLine: 1, endColumn: 1 };
  return [findingOf(problem({ start: 0, end: 0 }, 'unverified', file, message), file, span)];
}

/** Keeps the first of the notes that say the same of one package. The rest would call for the same one edit. */
export function oncePerName(findings: Finding[]): Finding[] {
  const said = new Set<string>();
  return findings.filter(
    ({ kind, message }) => kind !== 'undeclared' || (!said.has(message) && said.add(message)),
  );
}
