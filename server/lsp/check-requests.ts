import path from 'node:path';
import { LANGUAGES } from '../languages';
import { changedDependencies } from '../checks/gate/dependencies';
import { replayMarkdown } from '../checks/gate/markdown';
import type { Run } from '../checks/service';
import { setAutomatic } from '../checks/settings';
import { commandForTestAt, projectTestCommand, recentCommits } from '../checks/suggestions';
import { UserError } from '../platform/errors';
import { readText } from '../platform/files';
import { readConfig } from '../project/config';
import { ObjectStore } from '../project/store';
import type { ReplayTarget } from '../protocol/messages';
import type { ReplayReport } from '../protocol/replay';
import { clearSandboxes } from '../replay/sandbox/project-cache';
import { examineChange } from '../review';
import { REDACTED } from '../shell/secrets';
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

  session.onRequest('probative/reportMarkdown', async ({ root, id }) =>
    markdownOf(await projects.at(root), id),
  );

  session.onRequest('probative/marks', async ({ uri }) => {
    const file = pathOf(uri);
    const found = await projects.holding(file);
    if (!file || !found) return { tests: [], changes: [] };
    return found.project.marks.of(found.inner, session.documents.get(uri)?.getText() ?? readText(file) ?? '');
  });

  session.onRequest('probative/fileAt', async ({ root, id, file, side }) => {
    const project = await projects.at(root);
    const report = reportOf(project, id);
    return (await project.service.fileAt(side === 'base' ? report.base.commit : report.snapshot, file)) ?? '';
  });

  session.onRequest('probative/commits', async ({ root }) =>
    recentCommits((await projects.at(root)).repository.root),
  );

  session.onRequest('probative/testCommand', async ({ root, near }) => {
    const project = await projects.at(root);
    const folder = project.inner(pathOf(near ?? root) ?? '') ?? '';
    return (
      (await projectTestCommand(project.repository.root, path.join(project.repository.root, folder))) ?? null
    );
  });

  session.onRequest('probative/replay', async ({ root, target, thorough, ...choices }) => {
    const project = await projects.at(root);
    const followUp = thorough ? examineChange(LANGUAGES, { budget: THOROUGH_BUDGET_MS }) : undefined;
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

function reportOf({ service }: Project, id: string): ReplayReport {
  const report = service.report(id);
  if (!report) throw new UserError('That check has no verdict. Replay it first.');
  return report;
}

async function markdownOf(project: Project, id: string): Promise<string> {
  const { repository, checks, env = process.env } = project;
  const report = reportOf(project, id);
  // Dependencies are read from the files on disk, which a stale check did not run.
  if (checks.find((check) => check.id === id)?.stale !== false) return replayMarkdown(report);
  const change = { base: report.base.commit, candidate: report.snapshot, files: report.split };
  const options = { config: readConfig(repository.root), offline: false, env };
  return replayMarkdown(report, await changedDependencies(new ObjectStore(repository), change, options));
}

async function checkOf(project: Project, target: ReplayTarget): Promise<{ id: string } | Run> {
  const { root } = project.repository;
  const place = { cwd: root, env: project.env ?? forReplay(process.env) };
  if ('id' in target) {
    const check = project.checks.find(({ id }) => id === target.id);
    const canRenew = target.renew && check?.stale && !check.command.includes(REDACTED);
    return canRenew
      ? { ...place, line: check.command, cwd: path.join(root, check.directory) }
      : { id: target.id };
  }
  if ('command' in target) return { ...place, line: target.command };
  const file = project.inner(pathOf(target.uri) ?? root);
  if (!file) throw new UserError('This file is not in the repository. Save it there first.');
  return { ...place, line: await commandForTestAt(root, file, target.line) };
}
