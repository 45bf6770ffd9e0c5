// The editor's requests to change what replays may reach. The extension has asked the user before it sends one.
import { grantAndOutdate } from '../checks/grants';
import { UserError } from '../platform/errors';
import { accessFileProblem, grantedAddresses, removeAccess, setWithoutBarrier } from '../project/access';
import type { Projects } from './projects';
import type { EditorSession } from './session';

export function serveAccess(session: EditorSession, projects: Projects): void {
  session.onRequest('probative/grants', async ({ root }) => {
    const { repository } = await projects.at(root);
    const problem = accessFileProblem(repository);
    if (problem) throw new UserError(problem);
    return grantedAddresses(repository);
  });

  session.onRequest('probative/grantAccess', async ({ root, addresses }) => {
    const project = await projects.at(root);
    await grantAndOutdate(project.repository, addresses);
    await project.look();
  });

  session.onRequest('probative/removeAccess', async ({ root, addresses }) => {
    const project = await projects.at(root);
    await removeAccess(project.repository, addresses);
    // A replay under way would go on using the service.
    project.service.cancel();
    await project.look();
  });

  session.onRequest('probative/setWithoutBarrier', async ({ root, isAllowed }) => {
    const project = await projects.at(root);
    await setWithoutBarrier(project.repository, isAllowed);
    await project.look();
  });
}
