import path from 'node:path';
import * as vscode from 'vscode';
import type { Server } from '../server';
import { notify } from '../views/text';
import { nextRun, substitute, taskProcesses, terminalVariables } from './runs';

/** A terminal's last events trail the task's. After that the process id can be another's. */
const TRAILING_MS = 10_000;

export function watchTasks(server: Server): vscode.Disposable {
  const started = new WeakMap<vscode.TaskExecution, { run: number; line: string; processId: number }>();

  function reportStart({ execution, processId }: vscode.TaskProcessStartEvent): void {
    const { execution: how, scope } = execution.task;
    const folder = typeof scope === 'object' ? scope : vscode.workspace.workspaceFolders?.[0];
    if (!folder || !(how instanceof vscode.ShellExecution || how instanceof vscode.ProcessExecution)) return;
    const task = { run: nextRun(), processId, line: lineOf(how, (text) => substitute(text, folder)) };
    const cwd = substitute(how.options?.cwd ?? '.', folder);
    // What `${input:name}` and the like stood for is known only to a shell task's terminal, which then reports it.
    const unknown = /\$\{(\w+:\w|file|selectedText|lineNumber)[^}]*\}/.exec(`${task.line} ${cwd}`)?.[0];
    const { name } = execution.task;
    if (unknown && how instanceof vscode.ProcessExecution && /test|spec/i.test(`${name} ${task.line}`))
      void notify('information', `The task "${name}" gets no verdict: Probative can't read ${unknown}.`);
    if (unknown) return;
    started.set(execution, task);
    taskProcesses.add(processId);
    server.tell('probative/commandStarted', {
      ...task,
      source: 'task',
      // A process's words are quoted here, as Bash reads them.
      shell: how instanceof vscode.ShellExecution ? (how.options?.executable ?? vscode.env.shell) : undefined,
      directory: path.resolve(folder.uri.fsPath, cwd),
      variables: terminalVariables(folder, how.options?.env),
    });
  }

  function reportEnd({ execution, exitCode }: vscode.TaskProcessEndEvent): void {
    const task = started.get(execution);
    if (!task) return;
    server.tell('probative/commandEnded', { run: task.run, line: task.line, exitCode });
    setTimeout(() => taskProcesses.delete(task.processId), TRAILING_MS);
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
