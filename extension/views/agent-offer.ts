import * as vscode from 'vscode';
import type { Server } from '../server';
import { isListening } from './agent-rows';
import { notify } from './text';

const OFFERED = 'offeredAgents';

/** Offers each agent once, since without its hooks most of its runs are never seen. */
export function offerAgents(server: Server, memory: vscode.Memento): vscode.Disposable {
  return server.onDidChange(() => {
    const project = server.projects.find(({ agents }) => agents?.length);
    const offered = memory.get<string[]>(OFFERED, []);
    const fresh =
      project?.agents?.filter((agent) => agent.found && !isListening(agent) && !offered.includes(agent.id)) ??
      [];
    if (!project || fresh.length === 0) return;
    void memory.update(OFFERED, [...offered, ...fresh.map(({ id }) => id)]);
    const names = new Intl.ListFormat('en').format(fresh.map(({ label }) => label));
    const subject = { root: project.root, id: fresh.length === 1 ? fresh[0]?.id : undefined };
    void notify(
      'information',
      `Probative found ${names}. It sees an agent's test runs only through the agent's hooks.`,
      'Connect…',
    ).then((choice) => choice && vscode.commands.executeCommand('probative.connectAgent', subject));
  });
}
