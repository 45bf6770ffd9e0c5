import * as vscode from 'vscode';
import { grantWarning } from '../../server/protocol/access';
import type { Server } from '../server';
import type { ReplayPanel } from '../views/panel';
import { confirm, inert, notify } from '../views/text';
import { pickProject, registerCommands, type Subject } from './support';

export function registerAccessCommands(server: Server, panel: ReplayPanel): vscode.Disposable {
  return registerCommands({
    grantAccess: (check) => grantAccess(server, panel, check),
    manageAccess: (subject) => manageAccess(server, subject),
  });
}

async function pickAddresses(addresses: string[], title: string, placeHolder: string): Promise<string[]> {
  const items = addresses.map((address) => ({ address, label: inert(address) }));
  const picked = await vscode.window.showQuickPick(items, { title, placeHolder, canPickMany: true });
  return picked?.map(({ address }) => address) ?? [];
}

/** Grants what a check was refused, once the user has agreed, and replays that check. */
async function grantAccess(
  server: Server,
  panel: ReplayPanel,
  { root, id }: Partial<Subject> = {},
): Promise<void> {
  const refused = root && id ? server.check({ root, id })?.needsAccess : undefined;
  if (!root || !id || !refused) throw new Error('That check was refused no address that could be granted.');
  const addresses =
    refused.length === 1
      ? refused
      : await pickAddresses(refused, 'Grant Access', 'Choose the services that the tests need');
  if (addresses.length === 0) return;
  const detail = `${grantWarning(addresses)} Grant only a service whose data you can lose. "Probative: Manage Access…" takes a grant back.`;
  if (!(await confirm(`Let replays use ${addresses.join(', ')}?`, detail, 'Grant and Replay'))) return;
  await server.ask('probative/grantAccess', { root, addresses });
  const replayed = await server.ask('probative/replay', { root, target: { id } });
  if (panel.focused) panel.show(replayed);
}

async function manageAccess(server: Server, subject: Subject | undefined): Promise<void> {
  const project = await pickProject(server, subject);
  if (!project) return;
  const { root } = project;
  const grants = await server.ask('probative/grants', { root });
  if (grants.length === 0) {
    void notify(
      'information',
      'No address is granted. When a replay is refused one, the sidebar offers to grant it.',
    );
    return;
  }
  const addresses = await pickAddresses(
    grants,
    'Services That Replays May Use',
    'Choose the grants to remove',
  );
  if (addresses.length === 0) return;
  await server.ask('probative/removeAccess', { root, addresses });
  void notify('information', `Removed the grant for ${addresses.join(', ')}.`);
}
