import type { Finding, ReviewKind, Severity } from '../protocol/findings';
import type { LineRange } from '../protocol/review';
import type { TextEdit } from '../change/edits';
import type { Node } from '../change/source/tree';

/** A finding of syntax. A test that fails once `probe` is applied to its file depends on the code that it is about. */
export type Suspicion = Finding & { probe?: TextEdit };

const SEVERITIES: Record<ReviewKind, Severity> = {
  'unreached-change': 'warning',
  'unproven-change': 'warning',
  'weakened-test': 'error',
  // It becomes an error once a run has proved it.
  'special-case': 'warning',
  placeholder: 'warning',
  'swallowed-error': 'warning',
  'loosened-check': 'warning',
  'rewritten-expectation': 'warning',
  'unused-code': 'warning',
  'test-not-run': 'warning',
  'untested-behaviour': 'warning',
  'surviving-mutant': 'warning',
};

/** A finding on the first line of this node. */
export function findingAt(kind: ReviewKind, node: Node, name: string, message: string): Finding {
  const { source, start, text } = node;
  const span = source.spanOf(start, start + text.search(/\s*(\n|$)/));
  return { kind, severity: SEVERITIES[kind], name, file: source.file, ...span, message };
}

/** A finding on whole lines of `text`, less their indentation. */
export function findingOnLines(
  kind: ReviewKind,
  about: Pick<Finding, 'file' | 'name' | 'message' | 'isMinor'>,
  { line, endLine }: LineRange,
  text: string,
): Finding {
  const lines = text.split(/\r?\n/);
  const column = Math.max(0, lines[line - 1]?.search(/\S/) ?? 0) + 1;
  const endColumn = (lines[endLine - 1]?.length ?? 0) + 1;
  return { kind, severity: SEVERITIES[kind], ...about, line, column, endLine, endColumn };
}
