import path from 'node:path';
import * as vscode from 'vscode';
import { DIAGNOSTIC_SOURCE } from '../../server/protocol/messages';
import { counted } from '../../server/protocol/wording';
import { Expanded, iconOf, joined, type Row } from './row';
import { escapeMarkdown, markdown, oneLine } from './text';

/** The Problems view lists the rest. */
const LISTED_FINDINGS = 50;

export interface Located {
  uri: vscode.Uri;
  diagnostic: vscode.Diagnostic;
}

const CHECK_AGAIN: Row = {
  label: 'Ask the Registries Again',
  iconPath: new vscode.ThemeIcon('arrow-right'),
  command: { command: 'probative.checkWorkspace', title: 'Check Workspace' },
};

const { Error: ERROR, Warning: WARNING } = vscode.DiagnosticSeverity;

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
  if (findings.length === 0) return [];
  const count = (severity: vscode.DiagnosticSeverity): number =>
    findings.filter(({ diagnostic }) => diagnostic.severity === severity).length;
  const [errors, warnings] = [count(ERROR), count(WARNING)];
  const unverified = findings.length - errors - warnings;
  const rest = findings.length - LISTED_FINDINGS;
  const showProblems = { command: 'workbench.actions.view.problems', title: 'Show Problems' };
  return [
    {
      id: 'findings',
      label: 'Findings',
      description: joined(
        errors > 0 && counted(errors, 'error'),
        warnings > 0 && counted(warnings, 'warning'),
        unverified > 0 && `${unverified} unverified`,
      ),
      iconPath: new vscode.ThemeIcon('search'),
      collapsibleState: errors + warnings > 0 ? Expanded : vscode.TreeItemCollapsibleState.Collapsed,
      children: () => [
        ...findings.slice(0, LISTED_FINDINGS).map(findingRow),
        ...(unverified > 0 ? [CHECK_AGAIN] : []),
        ...(rest > 0 ? [{ label: `${rest} more…`, command: showProblems }] : []),
      ],
    },
  ];
}

function findingRow({ uri, diagnostic: { message, range, severity } }: Located): Row {
  const look =
    severity === ERROR
      ? ({ codicon: 'error', hue: 'red' } as const)
      : severity === WARNING
        ? ({ codicon: 'warning', hue: 'yellow' } as const)
        : ({ codicon: 'question', hue: 'foreground' } as const);
  const place = `${path.posix.basename(uri.path)}:${range.start.line + 1}`;
  return {
    // The message starts with the wrong name, which must stay in sight in a narrow sidebar.
    label: oneLine(message),
    description: place,
    iconPath: iconOf(look),
    tooltip: markdown(
      escapeMarkdown(message),
      escapeMarkdown(`${vscode.workspace.asRelativePath(uri)}:${range.start.line + 1}`),
    ),
    command: { command: 'vscode.open', title: 'Open', arguments: [uri, { selection: range }] },
  };
}
