import { escapeRegExp, plainText } from '../platform/text';
import type { DependencyKind, EcosystemId, Finding, Severity, Span } from '../protocol/findings';
import type { Problem } from './reference';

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

export function findingOf(problem: Problem, file: string, span: Span, ecosystem?: EcosystemId): Finding {
  const { kind, name, message, suggestions, severity = SEVERITIES[kind] } = problem;
  const finding = { kind, severity, name, ecosystem, file, ...span, message: plainText(message) };
  return suggestions?.length ? { ...finding, suggestions } : finding;
}

/** In the order of files and lines, each finding once. */
export function inOrder(findings: Finding[]): Finding[] {
  const unique = new Map(
    findings.map((one) => [[one.file, one.line, one.column, one.kind, one.name].join('\0'), one]),
  );
  return [...unique.values()].sort(
    (a, b) => Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line || a.column - b.column,
  );
}

/** Matches the names of `allow`, where `*` stands for any text. A package covers its subpaths. */
export function nameMatcher(patterns: string[] = []): (name: string) => boolean {
  if (patterns.length === 0) return () => false;
  const choices = patterns.map((pattern) => pattern.split(/\*+/).map(escapeRegExp).join('.*'));
  const allowed = new RegExp(`^(?:${choices.join('|')})(?:/|$)`, 'i');
  return (name) => allowed.test(name);
}
