import * as vscode from 'vscode';
import type { Server } from '../server';
import { notify } from '../views/text';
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

  async function reportStart(event: vscode.TerminalShellExecutionStartEvent): Promise<number | undefined> {
    const { terminal, execution, shellIntegration } = event;
    const cwd = execution.cwd ?? shellIntegration.cwd;
    const processId = await terminal.processId;
    if (!cwd || taskProcesses.has(processId)) return undefined;
    const run = nextRun();
    running.set(run, terminal);
    server.tell('probative/commandStarted', {
      run,
      source: 'terminal',
      line: execution.commandLine.value,
      directory: cwd.with({ scheme: 'file', authority: cwd.scheme === 'file' ? cwd.authority : '' }).fsPath,
      processId,
      variables: terminalVariables(vscode.workspace.getWorkspaceFolder(cwd), ownVariables(terminal)),
    });
    return run;
  }

  async function reportEnd({
    terminal,
    execution,
    exitCode,
  }: vscode.TerminalShellExecutionEndEvent): Promise<void> {
    const run = await started.get(execution);
    if (run === undefined) return;
    running.delete(run);
    // A task's start can be announced after its terminal's.
    if (taskProcesses.has(await terminal.processId)) return;
    const { value: line, isTrusted } = execution.commandLine;
    server.tell('probative/commandEnded', { run, line, exitCode, unconfirmed: !isTrusted });
  }

  async function warnOfInstall(run: number, message: string): Promise<void> {
    const choice = await notify('warning', message, ...(running.has(run) ? ['Stop the Install'] : []));
    // Once the install has ended, Ctrl+C would stop something else.
    if (choice) running.get(run)?.sendText('\x03', false);
  }

  return vscode.Disposable.from(
    vscode.window.onDidStartTerminalShellExecution((event) =>
      started.set(event.execution, reportStart(event)),
    ),
    vscode.window.onDidEndTerminalShellExecution(reportEnd),
    vscode.window.onDidChangeTerminalState((terminal) => void noteMissingIntegration(terminal, memory)),
    server.onInstallWarning(({ run, message }) => warnOfInstall(run, message)),
  );
}

function ownVariables(terminal: vscode.Terminal): Record<string, string | null | undefined> {
  const reported = (terminal.shellIntegration as ReportsEnvironment | undefined)?.env;
  return {
    ...('env' in terminal.creationOptions && terminal.creationOptions.env),
    ...(reported?.isTrusted && reported.value),
  };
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
