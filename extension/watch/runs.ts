// What the watchers of terminals and of tasks share.
import * as vscode from 'vscode';
import type { CommandStart } from '../../server/protocol/messages';

let runs = 0;

export function nextRun(): number {
  return ++runs;
}

/** A task's terminal can fire shell events too, and its command must be reported once. */
export const taskProcesses = new Set<number | undefined>();

/** Fills in VS Code's `${...}` variables that can be known here, and leaves the others. */
export function substitute(text: string, folder: vscode.WorkspaceFolder | undefined): string {
  const file = vscode.window.activeTextEditor?.document.uri;
  const known: Record<string, string | undefined> = {
    workspaceFolder: folder?.uri.fsPath,
    workspaceRoot: folder?.uri.fsPath,
    workspaceFolderBasename: folder?.name,
    file: file?.fsPath,
    relativeFile: file && vscode.workspace.asRelativePath(file, false),
  };
  for (const { name, uri } of vscode.workspace.workspaceFolders ?? [])
    known[`workspaceFolder:${name}`] = uri.fsPath;
  return text.replace(/\$\{(env:)?([^}]+)\}/g, (whole, env: string | undefined, name: string) =>
    env ? (process.env[name] ?? '') : (known[name] ?? whole),
  );
}

/** What the settings add to every terminal's environment, and then `own`. */
export function terminalVariables(
  folder: vscode.WorkspaceFolder | undefined,
  own: Record<string, string | null | undefined> = {},
): CommandStart['variables'] {
  const platform = { win32: 'windows', darwin: 'osx' }[process.platform as string] ?? 'linux';
  const configured = vscode.workspace
    .getConfiguration('terminal.integrated.env', folder)
    .get<CommandStart['variables']>(platform);
  return Object.fromEntries(
    Object.entries({ ...configured, ...own }).map(([name, value]) => [
      name,
      typeof value === 'string' ? substitute(value, folder) : null,
    ]),
  );
}
