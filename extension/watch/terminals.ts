import * as vscode from 'vscode';
import type { InstallWarning } from '../../server/protocol/messages';
import type { Server } from '../server';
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
  const running = new Map<number, vscode.Terminal>();
  /** The installs that were sent Ctrl+C, and have not ended yet. */
  const stopped = new Set<number>();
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
    running.set(run, terminal);
    const options: vscode.TerminalOptions = terminal.creationOptions;
    const reported = (shellIntegration as ReportsEnvironment).env;
    server.tell('probative/commandStarted', {
      run,
      source: 'terminal',
      line: execution.commandLine.value,
      unconfirmed: !execution.commandLine.isTrusted,
      directory: cwd.with({ scheme: 'file', authority: cwd.scheme === 'file' ? cwd.authority : '' }).fsPath,
      processId,
      shell: shell ?? options.shellPath ?? vscode.env.shell,
      reported: reported?.isTrusted ? reported.value : undefined,
      variables: terminalVariables(vscode.workspace.getWorkspaceFolder(cwd), options.env),
    });
    return run;
  }

  async function reportEnd(event: vscode.TerminalShellExecutionEndEvent): Promise<void> {
    const { terminal, execution, exitCode } = event;
    noteShell(terminal).end(exitCode, Date.now());
    const run = await started.get(execution);
    if (run === undefined) return;
    running.delete(run);
    if (stopped.delete(run))
      void (exitCode === 0
        ? notify('warning', 'The install finished before it could be stopped. Check what it installed.')
        : notify('information', 'The install was stopped.'));
    // A task's start can be announced after its terminal's.
    if (taskProcesses.has(await terminal.processId)) return;
    const { value: line, isTrusted } = execution.commandLine;
    server.tell('probative/commandEnded', { run, line, exitCode, unconfirmed: !isTrusted });
  }

  /** The button outlasts the install, and Ctrl+C would then stop something else. So a late click sends nothing. */
  async function warnOfInstall({ run, message, unverified }: InstallWarning): Promise<void> {
    const choices = !unverified && running.has(run) ? ['Stop the Install'] : [];
    if (!(await notify(unverified ? 'information' : 'warning', message, ...choices))) return;
    const terminal = running.get(run);
    if (!terminal)
      return void notify('warning', `The install had already ended. Check what it installed. ${message}`);
    stopped.add(run);
    terminal.sendText('\x03', false);
  }

  server.onInstallWarning = warnOfInstall;
  vscode.window.terminals.forEach(noteShell);
  return vscode.Disposable.from(
    vscode.window.onDidChangeTerminalState(noteShell),
    vscode.window.onDidStartTerminalShellExecution((event) =>
      started.set(event.execution, reportStart(event)),
    ),
    vscode.window.onDidEndTerminalShellExecution(reportEnd),
    vscode.window.onDidChangeTerminalState((terminal) => void noteMissingIntegration(terminal, memory)),
    vscode.window.onDidCloseTerminal((closed) =>
      running.forEach((terminal, run) => terminal === closed && running.delete(run)),
    ),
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
