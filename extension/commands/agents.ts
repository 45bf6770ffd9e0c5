import * as vscode from 'vscode';
import { offerMcpServer } from '../mcp';
import type { SettingsEdit } from '../../server/protocol/messages';
import type { Server } from '../server';
import { agentStatus, isListening } from '../views/agent-rows';
import { joined } from '../views/row';
import { notify } from '../views/text';
import { pickProject, registerCommands, type Subject } from './support';

const PREVIEW_SCHEME = 'probative-preview';

export function registerAgentCommands(server: Server, version: string): vscode.Disposable {
  // Settings can hold secrets, so their text stays out of URIs, which VS Code remembers.
  const previews = new Map<string, string>();

  async function preview({ file, before = '', after = '' }: SettingsEdit): Promise<void> {
    const uris = [before, after].map((text) => {
      const query = crypto.randomUUID();
      previews.set(query, text);
      return vscode.Uri.file(file).with({ scheme: PREVIEW_SCHEME, query });
    });
    const title = `${vscode.workspace.asRelativePath(file)} (proposed)`;
    await vscode.commands.executeCommand('vscode.diff', ...uris, title, { preview: false });
  }

  async function closePreviews(): Promise<void> {
    const isPreview = ({ input }: vscode.Tab): boolean =>
      input instanceof vscode.TabInputTextDiff && input.modified.scheme === PREVIEW_SCHEME;
    const { tabGroups } = vscode.window;
    await tabGroups.close(tabGroups.all.flatMap(({ tabs }) => tabs.filter(isPreview)));
    previews.clear();
  }

  /** The subject's `id`, if it has one, is an agent's. */
  async function connectAgent(subject?: Subject): Promise<void> {
    const { root, agents: known = [] } = (await pickProject(server, subject)) ?? {};
    if (!root) return;
    const agents = known
      .toSorted((a, b) => Number(b.found) - Number(a.found))
      .map((each) => ({
        ...each,
        description: joined(
          (each.found || isListening(each)) && agentStatus(each),
          each.everywhere && 'in every project',
          each.connected && 'choose to disconnect',
        ),
      }));
    const placeHolder = 'Choose an agent. You see the change to its settings before it is made.';
    const agent =
      agents.find(({ id }) => id === subject?.id) ??
      (await vscode.window.showQuickPick(agents, { placeHolder }));
    if (!agent) return;
    const [action, verb] = agent.connected
      ? (['disconnect', 'Disconnect'] as const)
      : (['connect', 'Connect'] as const);
    const { edits, notes } = await server.ask('probative/planConnection', { root, agent: agent.id, action });
    for (const edit of edits.toReversed()) await preview(edit);
    const choice = await confirm(`${verb} ${agent.label} with this change?`, notes, verb);
    await closePreviews();
    if (choice !== verb) return;
    await server.ask('probative/applyConnection', { root, agent: agent.id });
    void notify('information', `${agent.label} is ${action}ed.`);
  }

  return vscode.Disposable.from(
    registerCommands({ connectAgent }),
    vscode.workspace.registerTextDocumentContentProvider(PREVIEW_SCHEME, {
      provideTextDocumentContent: ({ query }) => previews.get(query),
    }),
    offerMcpServer(server.cli, version),
  );
}

/** A dialog keeps the user from scrolling, so the question can also wait above the diff. */
async function confirm(question: string, notes: string[], verb: string): Promise<string | undefined> {
  const dialog = { modal: true, detail: notes.join('\n\n') };
  const choice = await vscode.window.showInformationMessage(question, dialog, verb, 'Read It First');
  if (choice !== 'Read It First') return choice;
  return vscode.window.showQuickPick([verb, 'Cancel'], { title: question, ignoreFocusOut: true });
}
