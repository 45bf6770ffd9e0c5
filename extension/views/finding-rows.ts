import path from 'node:path';
import * as vscode from 'vscode';
import { LOOKS } from '../../media/looks';
import { DIAGNOSTIC_SOURCE } from '../../server/protocol/messages';
import { counted } from '../../server/protocol/wording';
import {
  actionRow,
  Collapsed,
  commandOf,
  Expanded,
  groupRows,
  iconOf,
  joined,
  openCommand,
  type Row,
} from './row';
import { oneLine, prose } from './text';

/** The Problems view lists the rest. */
const LISTED_FINDINGS = 50;

export interface Located {
  uri: vscode.Uri;
  /** `data` is the wrong name, in a finding about a dependency. */
  diagnostic: vscode.Diagnostic & { data?: string };
}

const { Error: ERROR, Warning: WARNING } = vscode.DiagnosticSeverity;
const SEVERITY_LOOKS = [LOOKS.failing, LOOKS.misleading];

/** Our errors and warnings, gravest first, and then what could not be verified. */
export function currentFindings(): Located[] {
  return vscode.languages
    .getDiagnostics()
    .flatMap(([uri, diagnostics]) => diagnostics.filter(isListed).map((diagnostic) => ({ uri, diagnostic })))
    .sort((a, b) => a.diagnostic.severity - b.diagnostic.severity);
}

function isListed({ source, severity, code }: vscode.Diagnostic): boolean {
  return source === DIAGNOSTIC_SOURCE && (severity <= WARNING || code === 'unverified');
}

export function findingRows(findings: Located[]): Row[] {
  const count = (severity: vscode.DiagnosticSeverity): number =>
    findings.filter(({ diagnostic }) => diagnostic.severity === severity).length;
  const [errors, warnings] = [count(ERROR), count(WARNING)];
  const unverified = findings.length - errors - warnings;
  const rest = findings.length - LISTED_FINDINGS;
  const showProblems = { command: 'workbench.actions.view.problems', title: 'Show Problems' };
  const rows = [
    ...findings.slice(0, LISTED_FINDINGS).map(findingRow),
    ...(unverified > 0 ? [actionRow('Ask the Registries Again', commandOf('checkWorkspace'))] : []),
    ...(rest > 0 ? [{ label: `${rest} more…`, command: showProblems }] : []),
  ];
  return groupRows('findings', 'Findings', 'search', rows, {
    description: joined(
      errors > 0 && counted(errors, 'error'),
      warnings > 0 && counted(warnings, 'warning'),
      unverified > 0 && `${unverified} unverified`,
    ),
    collapsibleState: errors + warnings > 0 ? Expanded : Collapsed,
  });
}

function findingRow({ uri, diagnostic: { message, range, severity, data: name } }: Located): Row {
  const line = range.start.line + 1;
  return {
    // A narrow sidebar cuts the row short, and the wrong name must stay in sight.
    label: oneLine(name ?? message),
    description: joined(`${path.posix.basename(uri.path)}:${line}`, name && oneLine(message)),
    iconPath: iconOf(SEVERITY_LOOKS[severity] ?? LOOKS.inconclusive),
    tooltip: prose(message, `${vscode.workspace.asRelativePath(uri)}:${line}`),
    command: openCommand(uri, range),
  };
}
