import { applyConnection, planConnection, refreshLauncher, type ConnectionPlan } from '../agents/connect';
import { surveyAgents } from '../agents/connect/survey';
import { forgetHeard } from '../agents/heard';
import { UserError } from '../platform/errors';
import type { Projects } from './projects';

export function serveAgents(projects: Projects): void {
  /** What is applied is the very plan that was shown. */
  const shown = new Map<string, ConnectionPlan>();

  // After an update of the extension, the agents' hooks must lead to the new copy.
  refreshLauncher();

  projects.onRequest('probative/planConnection', ({ repository }, { root, agent, action }) => {
    const plan = planConnection({ root: repository.root, agent, action });
    shown.set(`${agent} ${root}`, plan);
    return plan;
  });

  projects.onUpdate('probative/applyConnection', ({ repository }, { root, agent }) => {
    const plan = shown.get(`${agent} ${root}`);
    if (!plan) throw new UserError('The preview has expired. Run "Probative: Connect an Agent…" again.');
    shown.delete(`${agent} ${root}`);
    applyConnection(plan);
    // An agent that has been heard from counts as connected, since a plugin leaves no other trace.
    const changed = surveyAgents(repository).find(({ id }) => id === agent);
    if (changed && !changed.connected && !changed.everywhere) forgetHeard(repository, changed.id);
  });
}
