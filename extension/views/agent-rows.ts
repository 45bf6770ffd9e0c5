import * as vscode from 'vscode';
import type { AgentState, ProjectState } from '../../server/protocol/messages';
import { commandOf, groupRows, joined, type Row } from './row';
import { timeOf } from './text';

export const isListening = ({ connected, everywhere, heardAt }: AgentState): boolean =>
  connected || everywhere || heardAt !== undefined;

export function agentStatus(agent: AgentState): string {
  if (agent.heardAt) return `last heard ${timeOf(agent.heardAt)}`;
  return isListening(agent) ? 'connected, not heard yet' : 'not connected';
}

/** The agents on this machine, and when each was last heard from. */
export function agentRows({ root, agents = [] }: ProjectState): Row[] {
  const here = agents.filter((agent) => agent.found || isListening(agent));
  const last = here.toSorted((a, b) => (b.heardAt ?? 0) - (a.heardAt ?? 0))[0];
  if (!last) return [];
  const rowOf = (agent: AgentState): Row => ({
    label: agent.label,
    description: agentStatus(agent),
    iconPath: new vscode.ThemeIcon(isListening(agent) ? 'plug' : 'debug-disconnect'),
    command: isListening(agent) ? undefined : commandOf('connectAgent', { root, id: agent.id }),
  });
  const description = agentStatus(last.heardAt ? last : (here.find(isListening) ?? last));
  return groupRows(`${root} agents`, 'Agents', 'hubot', here.map(rowOf), { description });
}

/** What the agents' recent tasks came to, with a row for each sentence. */
export function taskRows({ root, tasks = [] }: ProjectState): Row[] {
  const rows = tasks.flatMap(({ id, prompt, agent, at, lines }) => {
    const sentences = lines.flatMap((line) => line.split(/(?<=\.) (?=[A-Z\d])/)).map((label) => ({ label }));
    return groupRows(`${root} task ${id}`, prompt, 'comment', sentences, {
      description: joined(agent, timeOf(at)),
    });
  });
  return groupRows(`${root} tasks`, 'Tasks', 'checklist', rows);
}
