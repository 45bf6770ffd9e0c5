import * as vscode from 'vscode';
import { NO_BARRIER_WARNING } from '../../server/protocol/access';
import { counted } from '../../server/protocol/wording';
import type { Server } from '../server';
import { confirm, notify } from '../views/text';
import { pickProject, registerCommands } from './support';

export function registerUpkeepCommands(server: Server): vscode.Disposable {
  return registerCommands({
    checkWorkspace: () => checkWorkspace(server),
    turnReplayOff: () => turnReplayOff(server),
    turnReplayOn: () => turnReplayOn(server),
    turnReplayOnSaveOn: () => setReplayOnSave(true),
    turnReplayOnSaveOff: () => setReplayOnSave(false),
    clearSandboxes: () => clearSandboxes(server),
    showLog: () => server.log.show(),
    restartServer: () => server.restart(),
  });
}

/** Writes to the user's settings, unless the workspace has its own value, which would hide that. */
function setReplayOnSave(isOn: boolean): Thenable<void> {
  const settings = vscode.workspace.getConfiguration('probative');
  return settings.update(
    'replayOnSave',
    isOn,
    settings.inspect('replayOnSave')?.workspaceValue === undefined,
  );
}

async function turnReplayOff(server: Server): Promise<void> {
  const project = await pickProject(server);
  if (project) await server.ask('probative/setAutomatic', { root: project.root, automatic: false });
}

async function turnReplayOn(server: Server): Promise<void> {
  const project = await pickProject(server);
  if (!project) return;
  const { root, withoutBarrier = 'allowed' } = project;
  if (withoutBarrier !== 'allowed') {
    const question = "This system can't isolate a replay. Replay tests automatically all the same?";
    if (!(await confirm(question, NO_BARRIER_WARNING, 'Replay Automatically'))) return;
    await server.ask('probative/setWithoutBarrier', { root, isAllowed: true });
  }
  await server.ask('probative/setAutomatic', { root, automatic: true });
}

async function checkWorkspace(server: Server): Promise<void> {
  const tally = await server.ask('probative/checkWorkspace', {});
  if (!tally) return;
  const { errors, warnings, unverified } = tally;
  const found = errors + warnings > 0;
  const sentences = [
    found && `Probative found ${counted(errors, 'error')} and ${counted(warnings, 'warning')}.`,
    unverified > 0 && `${counted(unverified, 'name')} could not be verified. The sidebar says why.`,
  ];
  const summary = sentences.filter(Boolean).join(' ') || 'Probative found no missing or suspect names.';
  const choice = await notify(
    unverified > 0 ? 'warning' : 'information',
    summary,
    ...(found ? ['Show Problems'] : []),
  );
  if (choice) await vscode.commands.executeCommand('workbench.actions.view.problems');
}

async function clearSandboxes(server: Server): Promise<void> {
  const progress = { location: vscode.ProgressLocation.Window, title: 'Clearing sandboxes' };
  const { cleared, bytes, inUse } = await vscode.window.withProgress(progress, () =>
    server.ask('probative/clearSandboxes', {}),
  );
  const kept = inUse > 0 ? ` Kept ${inUse} that a replay is using.` : '';
  void notify(
    'information',
    `Cleared ${counted(cleared, 'sandbox', 'sandboxes')} (${Math.round(bytes / 1e6)} MB).${kept}`,
  );
}
