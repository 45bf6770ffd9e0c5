import {
  DiagnosticSeverity,
  Range,
  type Connection,
  type Diagnostic,
  type TextDocuments,
} from 'vscode-languageserver/node';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Finding, Severity, Span } from '../protocol/findings';
import { DIAGNOSTIC_SOURCE } from '../protocol/messages';
import { lineMapper } from './lines';

/** The quick check of a finished text, the same check while the user types, and the slow check of an open document. */
export const DEPENDENCY_FINDERS = ['dependencies', 'typing', 'deep'] as const;
export const REVIEW_FINDERS = ['syntax', 'execution'] as const;
const FINDERS = ['configuration', ...DEPENDENCY_FINDERS, ...REVIEW_FINDERS] as const;

/** These report at different times. An editor takes one list for a file, so their findings are merged. */
type Finder = (typeof FINDERS)[number];

const SEVERITIES: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};
const NOTHING_SENT = JSON.stringify([undefined, []]);

/** The findings of every file. In an open document they follow their lines through edits, so that none flickers. */
export class Diagnostics {
  private readonly found = new Map(
    FINDERS.map((finder) => [finder, new Map<string, { findings: Finding[]; text?: string }>()]),
  );
  private readonly sent = new Map<string, string>();

  constructor(
    private readonly connection: Connection,
    private readonly documents: TextDocuments<TextDocument>,
  ) {}

  /** `text` is the version of the document in which they were found. */
  set(finder: Finder, uri: string, findings: Finding[], text?: string): void {
    if (findings.length > 0) this.found.get(finder)?.set(uri, { findings, text });
    else this.found.get(finder)?.delete(uri);
    const diagnostics = this.findingsOf(FINDERS, uri).map(diagnosticOf);
    // The editor moves underlines during an edit, so the same list is sent again after one.
    const state = JSON.stringify([this.documents.get(uri)?.version, diagnostics]);
    if (state === (this.sent.get(uri) ?? NOTHING_SENT)) return;
    this.sent.set(uri, state);
    this.connection.sendDiagnostics({ uri, diagnostics }).catch(() => undefined);
  }

  /** In the order of their lines, and each once. A finding whose line has been edited is left out. */
  findingsOf(finders: readonly Finder[], uri: string): Finding[] {
    const now = this.documents.get(uri)?.getText();
    const all = finders.flatMap((finder) => {
      const { findings = [], text } = this.found.get(finder)?.get(uri) ?? {};
      const lineNow = lineMapper(text ?? '', text && now !== undefined ? now : (text ?? ''));
      return findings.flatMap((finding) => {
        const line = lineNow(finding.line);
        return line ? { ...finding, line, endLine: finding.endLine + line - finding.line } : [];
      });
    });
    const distinct = new Map(all.map((one) => [[one.kind, one.line, one.column, one.name].join(), one]));
    return [...distinct.values()].sort((a, b) => a.line - b.line);
  }

  urisOf(finders: readonly Finder[]): string[] {
    return [...new Set(finders.flatMap((finder) => [...(this.found.get(finder)?.keys() ?? [])]))];
  }
}

export function rangeOf({ line, column, endLine, endColumn }: Span): Range {
  return Range.create(line - 1, column - 1, endLine - 1, endColumn - 1);
}

/** The `data` of a dependency finding is the wrong name. */
export function diagnosticOf(finding: Finding): Diagnostic {
  const { severity, kind: code, message, ecosystem, name } = finding;
  const [range, data] = [rangeOf(finding), ecosystem && name];
  return { range, severity: SEVERITIES[severity], code, source: DIAGNOSTIC_SOURCE, message, data };
}
