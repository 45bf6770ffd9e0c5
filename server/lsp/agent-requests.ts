import { applyConnection, planConnection, refreshLauncher, type ConnectionPlan } from '../agents/connect';
import { surveyAgents } from '../agents/connect/survey';
import { forgetHeard } from '../agents/heard';
import { UserError } from '../platform/errors';
import type { Projects } from './projects';
import type { EditorSession } from './session';

export function serveAgents(session: EditorSession, projects: Projects): void {
  /** What is applied is the very plan that was shown. */
  const shown = new Map<string, ConnectionPlan>();
  const rootOf = async (root: string): Promise<string> => (await projects.at(root)).repository.root;

  // After an update of the extension, the agents' hooks must lead to the new copy.
  refreshLauncher();

  session.onRequest('probative/agents', async ({ root }) =>
    surveyAgents((await projects.at(root)).repository),
  );

  session.onRequest('probative/planConnection', async ({ root, agent, action }) => {
    const plan = planConnection({ root: await rootOf(root), agent, action });
    shown.set(`${agent} ${root}`, plan);
    return plan;
  });

  session.onRequest('probative/applyConnection', async ({ root, agent }) => {
    const plan = shown.get(`${agent} ${root}`);
    if (!plan)
      throw new UserError('The change is no longer at hand. Run "Probative: Connect an Agent…" again.');
    shown.delete(`${agent} ${root}`);
    applyConnection(plan);
    const project = await projects.at(root);
    // An agent that has been heard from counts as connected, since a plugin leaves no other trace.
    const changed = surveyAgents(project.repository).find(({ id }) => id === agent);
    if (changed && !changed.connected && !changed.everywhere) forgetHeard(project.repository, changed.id);
    await project.look();
  });
}
