import * as vscode from 'vscode';
import type { ServerNotifications } from '../../server/protocol/messages';
import type { Server } from '../server';
import { prompt } from '../views/prompts';
import { notify } from '../views/text';
import { PromptShell } from './prompt-shell';
import { nextRun, taskProcesses, terminalVariables } from './runs';

const TOLD_NO_INTEGRATION = 'toldNoShellIntegration';
/** A slow shell profile can hold integration back for seconds. */
const INTEGRATION_WAIT_MS = 15_000;

/** VS Code reports a few variables, such as PATH, when the user turns that on. Its typings lack the field. */
interface ReportsEnvironment {
  env?: { isTrusted: boolean; value?: Record<string, string | undefined> };
}

export function watchTerminals(server: Server, memory: vscode.Memento): vscode.Disposable {
  const started = new WeakMap<vscode.TerminalShellExecution, Promise<number | undefined>>();
  const running = new Map<number, { terminal: vscode.Terminal; ended: Promise<void>; end: () => void }>();
  const shells = new WeakMap<vscode.Terminal, PromptShell>();

  function noteShell(terminal: vscode.Terminal): PromptShell {
    const shell = shells.get(terminal) ?? new PromptShell();
    shells.set(terminal, shell);
    shell.show(terminal.state.shell, Date.now());
    return shell;
  }

  async function reportStart(event: vscode.TerminalShellExecutionStartEvent): Promise<number | undefined> {
    const { terminal, execution, shellIntegration } = event;
    const cwd = execution.cwd ?? shellIntegration.cwd;
    const shell = noteShell(terminal).start(Date.now());
    const processId = await terminal.processId;
    if (!cwd || taskProcesses.has(processId)) return undefined;
    const run = nextRun();
    let end = (): void => undefined;
    const ended = new Promise<void>((resolve) => (end = resolve));
    running.set(run, { terminal, ended, end });
    const options: vscode.TerminalOptions = terminal.creationOptions;
    const reported = (shellIntegration as ReportsEnvironment).env;
    server.tell('probative/commandStarted', {
      run,
      source: 'terminal',
      line: execution.commandLine.value,
      directory: cwd.with({ scheme: 'file', authority: cwd.scheme === 'file' ? cwd.authority : '' }).fsPath,
      processId,
      shell: shell ?? options.shellPath ?? vscode.env.shell,
      reported: reported?.isTrusted ? reported.value : undefined,
      variables: terminalVariables(vscode.workspace.getWorkspaceFolder(cwd), options.env),
    });
    return run;
  }

  async function reportEnd({
    terminal,
    execution,
    exitCode,
  }: vscode.TerminalShellExecutionEndEvent): Promise<void> {
    noteShell(terminal).end(exitCode, Date.now());
    const run = await started.get(execution);
    if (run === undefined) return;
    running.get(run)?.end();
    running.delete(run);
    // A task's start can be announced after its terminal's.
    if (taskProcesses.has(await terminal.processId)) return;
    const { value: line, isTrusted } = execution.commandLine;
    server.tell('probative/commandEnded', { run, line, exitCode, unconfirmed: !isTrusted });
  }

  /** The offer to stop ends with the install, after which Ctrl+C would stop something else. The warning stays. */
  async function warnOfInstall({
    run,
    message,
    unverified,
  }: ServerNotifications['probative/installWarning']): Promise<void> {
    const install = unverified ? undefined : running.get(run);
    if (install && (await prompt(message, ['Stop the Install'], install.ended)))
      install.terminal.sendText('\x03', false);
    void notify(unverified ? 'information' : 'warning', message);
  }

  vscode.window.terminals.forEach(noteShell);
  return vscode.Disposable.from(
    vscode.window.onDidChangeTerminalState(noteShell),
    vscode.window.onDidStartTerminalShellExecution((event) =>
      started.set(event.execution, reportStart(event)),
    ),
    vscode.window.onDidEndTerminalShellExecution(reportEnd),
    vscode.window.onDidChangeTerminalState((terminal) => void noteMissingIntegration(terminal, memory)),
    vscode.window.onDidCloseTerminal((closed) =>
      running.forEach(({ terminal, end }) => terminal === closed && end()),
    ),
    server.onInstallWarning(warnOfInstall),
  );
}

async function noteMissingIntegration(terminal: vscode.Terminal, memory: vscode.Memento): Promise<void> {
  const isUnwatched = (): boolean =>
    terminal.state.isInteractedWith &&
    !terminal.shellIntegration &&
    !terminal.exitStatus &&
    !('pty' in terminal.creationOptions) &&
    !memory.get(TOLD_NO_INTEGRATION);
  if (!isUnwatched() || taskProcesses.has(await terminal.processId)) return;
  await new Promise((resolve) => setTimeout(resolve, INTEGRATION_WAIT_MS));
  if (!isUnwatched()) return;
  void memory.update(TOLD_NO_INTEGRATION, true);
  const choice = await notify(
    'information',
    `The terminal "${terminal.name}" has no shell integration, so Probative can't see the checks that run in it. Use bash, zsh, fish or PowerShell with shell integration turned on.`,
    'Open Settings',
  );
  if (choice)
    await vscode.commands.executeCommand(
      'workbench.action.openSettings',
      'terminal.integrated.shellIntegration.enabled',
    );
}
