// The editor's requests to change what replays may reach. The extension has asked the user before it sends one.
import { grantAndOutdate } from '../checks/grants';
import { UserError } from '../platform/errors';
import { accessFileProblem, grantedAddresses, removeAccess, setWithoutBarrier } from '../project/access';
import type { Projects } from './projects';

export function serveAccess(projects: Projects): void {
  projects.onRequest('probative/grants', ({ repository }) => {
    const problem = accessFileProblem(repository);
    if (problem) throw new UserError(problem);
    return grantedAddresses(repository);
  });

  projects.onUpdate('probative/grantAccess', ({ repository }, { addresses }) =>
    grantAndOutdate(repository, addresses),
  );

  projects.onUpdate('probative/removeAccess', async ({ repository, service }, { addresses }) => {
    await removeAccess(repository, addresses);
    // A replay under way would go on using the service.
    service.cancel();
  });

  projects.onUpdate('probative/setWithoutBarrier', ({ repository }, { isAllowed }) =>
    setWithoutBarrier(repository, isAllowed),
  );
}
