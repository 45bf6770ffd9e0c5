import path from 'node:path';
import * as vscode from 'vscode';
import type { Server } from '../server';
import { nextRun, substitute, taskProcesses, terminalVariables } from './runs';

/** A shell's status for Ctrl+C. A task that was terminated has none of its own, and did not pass. */
const INTERRUPTED = 130;

export function watchTasks(server: Server): vscode.Disposable {
  const started = new WeakMap<vscode.TaskExecution, { run: number; line: string }>();

  function reportStart({ execution, processId }: vscode.TaskProcessStartEvent): void {
    taskProcesses.add(processId);
    const { execution: how, scope } = execution.task;
    const folder = typeof scope === 'object' ? scope : vscode.workspace.workspaceFolders?.[0];
    if (!folder || !(how instanceof vscode.ShellExecution || how instanceof vscode.ProcessExecution)) return;
    const task = { run: nextRun(), line: lineOf(how, (text) => substitute(text, folder)) };
    // What `${input:name}` and the like stood for is known to VS Code alone.
    if (/\$\{(\w+:\w|file|selectedText|lineNumber)/.test(task.line)) return;
    started.set(execution, task);
    server.tell('probative/commandStarted', {
      ...task,
      source: 'task',
      directory: path.resolve(folder.uri.fsPath, substitute(how.options?.cwd ?? '.', folder)),
      processId,
      variables: terminalVariables(folder, how.options?.env),
    });
  }

  function reportEnd({ execution, exitCode }: vscode.TaskProcessEndEvent): void {
    const task = started.get(execution);
    if (task) server.tell('probative/commandEnded', { ...task, exitCode: exitCode ?? INTERRUPTED });
  }

  return vscode.Disposable.from(
    vscode.tasks.onDidStartTaskProcess(reportStart),
    vscode.tasks.onDidEndTaskProcess(reportEnd),
  );
}

function lineOf(
  how: vscode.ShellExecution | vscode.ProcessExecution,
  fill: (text: string) => string,
): string {
  if (how instanceof vscode.ProcessExecution) {
    return [how.process, ...how.args].map((word) => quoteIf(/[^\w@%+=:,./-]|^$/, fill(word))).join(' ');
  }
  if (how.commandLine !== undefined) return fill(how.commandLine);
  // A shell task quotes only the words that hold a space, so `&&` and `*` keep their meaning.
  return [how.command ?? '', ...(how.args ?? [])]
    .map((word) =>
      typeof word === 'string' ? quoteIf(/^[^'"]*\s/, fill(word)) : quoteIf(/^/, fill(word.value)),
    )
    .join(' ');
}

function quoteIf(pattern: RegExp, word: string): string {
  return pattern.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : word;
}
