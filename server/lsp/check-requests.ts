import path from 'node:path';
import type { Run } from '../checks/service';
import { setAutomatic } from '../checks/settings';
import { commandForTestAt, projectTestCommand, recentCommits } from '../checks/suggestions';
import { UserError } from '../platform/errors';
import { readText } from '../platform/files';
import type { ReplayTarget } from '../protocol/messages';
import { clearSandboxes } from '../replay/sandbox/shelf';
import { examineChange } from '../review';
import { forReplay } from './environment';
import type { Project } from './project';
import type { Projects } from './projects';
import type { Session } from './session';
import { pathOf } from './uris';

const THOROUGH_BUDGET_MS = 10 * 60_000;

export function serveChecks(session: Session, projects: Projects): void {
  session.onRequest('probative/projects', async () => ({ projects: await projects.states() }));

  session.onRequest(
    'probative/report',
    async ({ root, id }) => (await projects.at(root)).service.report(id) ?? null,
  );

  session.onRequest('probative/marks', async ({ uri }) => {
    const file = pathOf(uri);
    const found = await projects.holding(file);
    if (!file || !found) return { tests: [], changes: [] };
    return found.project.marks.of(found.inner, session.documents.get(uri)?.getText() ?? readText(file) ?? '');
  });

  session.onRequest('probative/fileAt', async ({ root, id, file, side }) => {
    const { service } = await projects.at(root);
    const report = service.report(id);
    if (!report) throw new UserError('That check is no longer in the ledger.');
    return (await service.fileAt(side === 'base' ? report.base.commit : report.snapshot, file)) ?? '';
  });

  session.onRequest('probative/commits', async ({ root }) =>
    recentCommits((await projects.at(root)).repository.root),
  );

  session.onRequest('probative/testCommand', async ({ root, near }) => {
    const project = await projects.at(root);
    const folder = project.inner(pathOf(near ?? root) ?? '') ?? '';
    return projectTestCommand(project.repository.root, path.join(project.repository.root, folder)) ?? null;
  });

  session.onRequest('probative/replay', async ({ root, target, thorough, ...choices }) => {
    const project = await projects.at(root);
    const followUp = thorough ? examineChange({ budget: THOROUGH_BUDGET_MS }) : undefined;
    return {
      root,
      id: await project.service.replay(await checkOf(project, target), { ...choices, followUp }),
    };
  });

  session.onRequest('probative/cancel', async ({ root }) => (await projects.at(root)).service.cancel());

  session.onRequest('probative/setAutomatic', async ({ root, automatic }) => {
    const project = await projects.at(root);
    setAutomatic(project.repository, automatic);
    if (!automatic) project.service.cancel();
    await project.look();
  });

  session.onRequest('probative/clearSandboxes', () => clearSandboxes());
}

async function checkOf(project: Project, target: ReplayTarget): Promise<{ id: string } | Run> {
  if ('id' in target) return { id: target.id };
  const { root } = project.repository;
  const place = { cwd: root, env: project.env ?? forReplay(process.env) };
  if ('command' in target) return { ...place, line: target.command };
  const file = project.inner(pathOf(target.uri) ?? root);
  if (!file) throw new UserError('This file is not in the repository. Save it there first.');
  return { ...place, line: await commandForTestAt(root, file, target.line) };
}
