import { requestForTest } from '../agents/feedback';
import { latestOrHead, relabelled } from '../change/base';
import { chooseScope, presentCode } from '../checks/account/base';
import { currentCode } from '../checks/code-state';
import { assessmentMarkdown } from '../checks/markdown';
import { summaryOf } from '../checks/sentences';
import { isPending } from '../checks/queue';
import type { Run } from '../checks/service';
import { setAutomatic } from '../checks/settings';
import { commandForTestAt, recentCommits } from '../checks/suggestions';
import { lastCheck } from '../checks/summary';
import { clearSandboxes } from '../lab/sandbox/project-cache';
import { UserError } from '../platform/errors';
import { readText } from '../platform/files';
import type { ShownReport } from '../protocol/account';
import type { CommitChoice, ReplayTarget } from '../protocol/messages';
import { marksOf } from './marks';
import { LISTED_CHECKS, type OpenProject } from './project';
import type { Projects } from './projects';
import type { EditorSession } from './session';
import { pathOf } from './uris';

const THOROUGH_BUDGET_MS = 10 * 60_000;
const UNEXAMINED = { budget: { allowed: 0, spent: 0, runs: 0 }, newCodeUnnoticed: false };

export function serveChecks(session: EditorSession, projects: Projects): void {
  session.onRequest('probative/projects', async () => ({ projects: await projects.states() }));

  projects.onRequest('probative/report', (project, { id }) => shownReport(project, id));
  projects.onRequest('probative/reportMarkdown', (project, { id }) => markdownOf(project, id));
  projects.onRequest('probative/commits', commitChoices);
  projects.onRequest('probative/cancel', ({ service }) => service.cancel());

  projects.onRequest('probative/usualTarget', async (project, { near }) => {
    const id = lastCheck(project.service.ledger.checks(LISTED_CHECKS))?.id;
    if (id) return { id, renew: true };
    const command = await project.testCommand(near && pathOf(near));
    return command ? { command } : undefined;
  });

  projects.onRequest('probative/requestForTest', async ({ service }) => {
    const assessment = await service.overview();
    const { account } = assessment;
    if (account.state === 'backed' || !account.hasChange)
      throw new UserError(`No test is missing. ${summaryOf(assessment)}`);
    return requestForTest(assessment);
  });

  session.onRequest('probative/marks', async ({ uri }) => {
    const file = pathOf(uri);
    const found = await projects.holding(file);
    if (!file || !found) return { tests: [], changes: [] };
    return marksOf(found.project, found.inner, session.documents.get(uri)?.getText() ?? readText(file) ?? '');
  });

  projects.onRequest('probative/fileAt', (project, { id, file, side }) => {
    const report = project.service.report(id);
    if (!report) throw new UserError('That check has no verdict. Replay it first.');
    return project.textAt(side === 'base' ? report.base.commit : report.snapshot, file);
  });

  projects.onRequest('probative/replay', async (project, { root, target, thorough, scope, ...choices }) => {
    const { service } = project;
    if (scope) await chooseScope(service.ledger, service.newStore(), scope);
    const id = await service.replay(await checkOf(project, target), {
      ...choices,
      examine: thorough ? { budget: THOROUGH_BUDGET_MS, search: 'asked' } : undefined,
      isSubset: 'uri' in target,
    });
    return { root, id };
  });

  projects.onUpdate('probative/setAutomatic', ({ repository, service }, { automatic }) => {
    setAutomatic(repository, automatic);
    if (!automatic) service.cancel();
  });

  session.onRequest('probative/clearSandboxes', async () => {
    // The examination that follows a verdict still holds its sandbox. Only a replay is worth keeping one for.
    for (const { service } of await projects.all()) {
      if (service.ledger.checks().some(isPending)) continue;
      service.cancel();
      await service.idle();
    }
    return clearSandboxes();
  });
}

/** The report on the present code. If `id` names a check of that code, the report is against that check's base. */
async function markdownOf({ service }: OpenProject, id?: string): Promise<string> {
  const store = service.newStore();
  const now = await currentCode(store);
  const named = id && service.ledger.check(id)?.code === now.code ? service.report(id) : undefined;
  const { base } = (await service.accounts.read(store, now, { base: named?.base })).account;
  await service.lookUpDependencies(now, base, {
    since: now.snapshot.head,
    env: service.setups.lastEnvironment(),
  });
  const assessment = await service.accounts.read(store, now, { base });
  return assessmentMarkdown({ ...assessment, replay: service.report(assessment.account.checkId ?? '') });
}

/** A check that the account rests on is shown with the account's tests, hunks and findings, and not only its own. */
async function shownReport({ service, present }: OpenProject, id: string): Promise<ShownReport | null> {
  const report = service.report(id);
  if (!report || !present) return report ?? null;
  const { base, tests, hunks, findings, checkIds } = present.account;
  if (checkIds.includes(id)) {
    const examination = hunks.length > 0 ? { ...UNEXAMINED, ...report.examination, hunks } : undefined;
    return { ...report, base, tests, findings, examination };
  }
  const store = service.newStore();
  const now = await currentCode(store);
  const shown = await service.accounts.withChangedTests(store, report).catch(() => report);
  return { ...shown, base: await relabelled(store, now.snapshot.head, report.base) };
}

async function commitChoices({ service, repository }: OpenProject): Promise<CommitChoice[]> {
  const store = service.newStore();
  const now = await currentCode(store);
  const [commits, usual] = await Promise.all([
    recentCommits(repository.root),
    latestOrHead(presentCode(store, now)),
  ]);
  // The usual base is the newest commit whose production code is not the working tree's.
  const at = commits.findIndex(({ commit }) => commit === usual.commit);
  return commits.map((each, index) => ({
    ...each,
    role: index === at ? 'base' : index < at ? 'present' : undefined,
  }));
}

async function checkOf(
  project: OpenProject,
  target: ReplayTarget,
): Promise<{ id: string; renew?: boolean } | Run> {
  if ('id' in target) return target;
  const { root } = project.repository;
  if ('command' in target) return project.runAtRoot(target.command);
  const file = project.inner(pathOf(target.uri) ?? root);
  if (!file) throw new UserError('This file is not in the repository. Save it there first.');
  return project.runAtRoot(await commandForTestAt(root, file, target.line));
}
