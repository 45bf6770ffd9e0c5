import * as vscode from 'vscode';
import { counted } from '../../server/protocol/wording';
import type { Server } from '../server';
import { notify } from '../views/text';
import { pickProject, registerCommands } from './support';

export function registerUpkeepCommands(server: Server): vscode.Disposable {
  const setAutomatic = (automatic: boolean) => async () => {
    const project = await pickProject(server);
    if (project) await server.ask('probative/setAutomatic', { root: project.root, automatic });
  };

  return registerCommands({
    checkWorkspace: () => checkWorkspace(server),
    turnReplayOff: setAutomatic(false),
    turnReplayOn: setAutomatic(true),
    clearSandboxes: async () => {
      await vscode.window.withProgress(
        { location: vscode.ProgressLocation.Window, title: 'Clearing sandboxes' },
        () => server.ask('probative/clearSandboxes', {}),
      );
      void notify('information', 'The sandboxes are cleared. The next replay makes a new one.');
    },
    showLog: () => server.log.show(),
    restartServer: () => server.restart(),
  });
}

async function checkWorkspace(server: Server): Promise<void> {
  const tally = await server.ask('probative/checkWorkspace', {});
  if (!tally) return;
  const { errors, warnings, unverified } = tally;
  const found = errors + warnings > 0;
  const summary = found
    ? `Probative found ${counted(errors, 'error')} and ${counted(warnings, 'warning')}.`
    : 'Probative found no missing or suspect names.';
  const caveat =
    unverified > 0 ? ` ${counted(unverified, 'name')} could not be verified; the sidebar says why.` : '';
  const choice = await notify('information', summary + caveat, ...(found ? ['Show Problems'] : []));
  if (choice) await vscode.commands.executeCommand('workbench.actions.view.problems');
}
