import type { ProjectState } from '../../server/protocol/messages';
import { Collapsed, joined, type Row } from './row';
import { timeOf } from './text';

/** What the agents' recent tasks came to, with a row for each sentence. */
export function taskRows({ root, tasks = [] }: ProjectState): Row[] {
  const rows = tasks.map(({ id, prompt, agent, at, lines }): Row => ({
    id: `${root} task ${id}`,
    label: prompt,
    description: joined(agent, timeOf(at)),
    collapsibleState: Collapsed,
    children: () => lines.flatMap((line) => line.split(/(?<=\.) (?=[A-Z\d])/)).map((label) => ({ label })),
  }));
  const heading = { id: `${root} tasks`, label: 'Tasks', collapsibleState: Collapsed };
  return rows.length > 0 ? [{ ...heading, children: () => rows }] : [];
}
