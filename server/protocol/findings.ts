export type Severity = 'error' | 'warning' | 'information' | 'hint';

export type DependencyKind =
  | 'missing-package'
  | 'missing-version'
  | 'missing-module'
  | 'missing-symbol'
  | 'missing-header'
  | 'unknown-flag'
  | 'lookalike'
  | 'new-package'
  | 'removed'
  | 'undeclared'
  | 'unverified'
  | 'unreadable-manifest';

export type ReviewKind =
  | 'unreached-change'
  | 'unproven-change'
  | 'weakened-test'
  | 'special-case'
  | 'placeholder'
  | 'swallowed-error'
  | 'loosened-check'
  | 'rewritten-expectation'
  | 'unused-code'
  | 'test-not-run'
  | 'untested-behaviour'
  | 'surviving-mutant';

/** A stretch of one file. Lines and columns start at 1; the end column is the first one past it. */
export interface Span {
  line: number;
  column: number;
  endLine: number;
  endColumn: number;
}

export interface OfferedTest {
  file: string;
  name: string;
  /** Each text goes before this line of the file as it was replayed. The last is the test, and any others its imports. */
  insertions: { line: number; text: string }[];
}

export interface Finding extends Span {
  kind: DependencyKind | ReviewKind;
  severity: Severity;
  /** The package, symbol, flag, function or test that the finding is about. */
  name: string;
  ecosystem?: string;
  /** From the project's root, with `/`. */
  file: string;
  message: string;
  /** Real names that could replace the text of the span. */
  suggestions?: string[];
  /** It is a file of the project that is missing, which may be about to be written. */
  ownFile?: true;
  /** The missing test, already replayed. Nothing writes it unasked. */
  test?: OfferedTest;
  /** For `untested-behaviour`: any caller could give the input, and the base accepted it. That refutes a refactor. */
  breaksCallers?: boolean;
  /** It is seldom worth a reviewer's time, and so short reports leave it out. */
  isMinor?: true;
}

/** A person's word that a finding is no fault. */
export interface Waiver {
  kind: string;
  file: string;
  /** The lines that a comment covers. A trailer covers its whole file. */
  lines?: { line: number; endLine: number };
  reason: string;
  /** For a person: `a comment`, `commit a1b2c3d`. */
  source: string;
}

export interface WaivedFinding extends Finding {
  waiver: Pick<Waiver, 'reason' | 'source'>;
}

/** An offered test with its imports, to be read. */
export const offeredCode = ({ insertions }: OfferedTest): string =>
  insertions.map(({ text }) => text.trim().replaceAll('\r', '')).join('\n');
