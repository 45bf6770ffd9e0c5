import * as vscode from 'vscode';
import { lookOfAccount } from '../../media/looks';
import type { ProjectState } from '../../server/protocol/messages';
import type { Server } from '../server';
import { accountRows } from './account-rows';
import { agentRows, taskRows } from './agent-rows';
import { checkRows } from './check-rows';
import { currentFindings, findingRows, type Located } from './finding-rows';
import { Expanded, type Row } from './row';
import { prose } from './text';

export function showSidebar(server: Server): vscode.Disposable {
  const changes = new vscode.EventEmitter<void>();
  let findings: Located[] = [];
  const view = vscode.window.createTreeView<Row>('probative.checks', {
    treeDataProvider: {
      onDidChangeTreeData: changes.event,
      getTreeItem: (row) => row,
      getChildren: (row) => (row ? row.children?.() : topRows(server, findings)),
    },
  });

  function update(): void {
    const errors = findings.filter(
      ({ diagnostic }) => diagnostic.severity === vscode.DiagnosticSeverity.Error,
    ).length;
    view.badge = errors > 0 ? { value: errors, tooltip: 'Errors that Probative found' } : undefined;
    view.message = messageOf(server, findings);
    changes.fire();
  }

  function updateFindings(): void {
    const key = (list: Located[]): string =>
      JSON.stringify(list.map(({ uri, diagnostic }) => [uri.path, diagnostic]));
    const before = key(findings);
    findings = currentFindings();
    if (key(findings) !== before) update();
  }

  return vscode.Disposable.from(
    view,
    server.onDidChange(update),
    vscode.languages.onDidChangeDiagnostics(updateFindings),
  );
}

/** A message hides the welcome text of package.json, which says more where it applies. */
function messageOf({ projects }: Server, findings: Located[]): string | undefined {
  const [first] = projects;
  if (!vscode.workspace.isTrusted) return findings.length > 0 ? first?.problem : undefined;
  if (projects.length === 1) return first?.problem ?? first?.fault;
  return projects.flatMap(({ name, fault }) => (fault ? `${name}: ${fault}` : [])).join(' ') || undefined;
}

function topRows(server: Server, findings: Located[]): Row[] {
  const projects = vscode.workspace.isTrusted ? server.projects : [];
  const [only] = projects;
  if (projects.length > 1)
    return [...findingRows(findings), ...projects.map((project) => projectRow(server, project))];
  if (!only) return findingRows(findings);
  if (only.checks.length === 0 && findings.length === 0) return taskRows(only);
  return only.problem ? findingRows(findings) : rowsOf(server, only, findings);
}

function rowsOf(server: Server, project: ProjectState, findings: Located[] = []): Row[] {
  const history = [...checkRows(server, project), ...taskRows(project), ...agentRows(project)];
  return [...accountRows(server, project), ...findingRows(findings), ...history];
}

function projectRow(server: Server, project: ProjectState): Row {
  const { root, name, problem, account } = project;
  return {
    id: root,
    label: name,
    description: account ? lookOfAccount(account).word : problem ? undefined : 'No checks yet',
    iconPath: new vscode.ThemeIcon(problem ? 'folder' : 'repo'),
    collapsibleState: Expanded,
    children: () =>
      problem
        ? [{ label: problem, tooltip: prose(problem), iconPath: new vscode.ThemeIcon('info') }]
        : rowsOf(server, project),
  };
}
