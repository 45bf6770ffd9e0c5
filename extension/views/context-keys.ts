import * as vscode from 'vscode';
import { isBusy } from '../../server/protocol/checks';
import type { Server } from '../server';

/** Keeps the keys that the `when` clauses of package.json read. */
export function showContextKeys(server: Server): vscode.Disposable {
  return server.onDidChange(() => {
    const projects = server.projects.filter(({ problem }) => !problem);
    const checks = projects.flatMap((project) => project.checks);
    const keys = {
      // VS Code's own key says "not trusted" for a moment while a trusted window loads.
      untrusted: !vscode.workspace.isTrusted,
      stopped: server.stopped,
      replaying: checks.some(isBusy),
      hasVerdict: checks.some((check) => check.verdict),
      someAutomatic: projects.some((project) => project.automatic),
      someManual: projects.some((project) => !project.automatic),
    };
    for (const [key, value] of Object.entries(keys))
      void vscode.commands.executeCommand('setContext', `probative.${key}`, value);
  });
}
