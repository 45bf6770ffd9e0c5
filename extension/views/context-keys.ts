import * as vscode from 'vscode';
import { isBusy, type Server } from '../server';

/** Keeps the keys that the `when` clauses of package.json read. */
export function showContextKeys(server: Server): vscode.Disposable {
  const shown = new Map<string, boolean>();
  return server.onDidChange(() => {
    const projects = server.projects.filter(({ problem }) => !problem);
    const checks = projects.flatMap((project) => project.checks);
    const keys = {
      stopped: server.stopped,
      replaying: checks.some(isBusy),
      hasVerdict: checks.some((check) => check.verdict),
      someAutomatic: projects.some((project) => project.automatic),
      someManual: projects.some((project) => !project.automatic),
    };
    for (const [key, value] of Object.entries(keys)) {
      if (shown.get(key) !== value)
        void vscode.commands.executeCommand('setContext', `probative.${key}`, value);
      shown.set(key, value);
    }
  });
}
