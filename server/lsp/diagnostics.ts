import { DiagnosticSeverity, Range, type Connection, type Diagnostic } from 'vscode-languageserver/node';
import type { Finding, Severity, Span } from '../protocol/findings';
import { DIAGNOSTIC_SOURCE } from '../protocol/messages';

/** These report at different times. An editor takes one list for a file, so their findings are merged. */
type Finder = 'configuration' | 'dependencies' | 'syntax' | 'execution';

const SEVERITIES: Record<Severity, DiagnosticSeverity> = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  information: DiagnosticSeverity.Information,
  hint: DiagnosticSeverity.Hint,
};

export class Diagnostics {
  private readonly found: Record<Finder, Map<string, Finding[]>> = {
    configuration: new Map(),
    dependencies: new Map(),
    syntax: new Map(),
    execution: new Map(),
  };

  constructor(private readonly connection: Connection) {}

  /** With `always`, the list is sent even if it has not changed. */
  set(finder: Finder, uri: string, findings: Finding[], { always = false } = {}): void {
    if (!always && JSON.stringify(findings) === JSON.stringify(this.findingsOf(finder, uri))) return;
    if (findings.length > 0) this.found[finder].set(uri, findings);
    else this.found[finder].delete(uri);
    // The assessment of the saved code repeats what the live checks have found in the same text.
    const all = Object.values(this.found).flatMap((byUri) => byUri.get(uri) ?? []);
    const diagnostics = [
      ...new Map(all.map((one) => [[one.kind, one.line, one.column, one.name].join(), one])).values(),
    ].map(diagnosticOf);
    this.connection.sendDiagnostics({ uri, diagnostics }).catch(() => undefined);
  }

  findingsOf(finder: Finder, uri: string): Finding[] {
    return this.found[finder].get(uri) ?? [];
  }

  urisOf(finder: Finder): string[] {
    return [...this.found[finder].keys()];
  }
}

export function rangeOf({ line, column, endLine, endColumn }: Span): Range {
  return Range.create(line - 1, column - 1, endLine - 1, endColumn - 1);
}

export function diagnosticOf(finding: Finding): Diagnostic {
  const { severity, kind, message } = finding;
  return {
    range: rangeOf(finding),
    severity: SEVERITIES[severity],
    code: kind,
    source: DIAGNOSTIC_SOURCE,
    message,
  };
}
