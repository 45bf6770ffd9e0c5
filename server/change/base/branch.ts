// Finds where the present branch, pull request or push began.
import { UserError } from '../../platform/errors';
import { parseJson, readText } from '../../platform/files';
import type { ObjectStore } from '../../project/store';
import { currentBranch, FETCH_MORE, isShallow, mergeBase } from './commits';

const USUAL_TRUNKS = ['main', 'master', 'trunk', 'develop'];

interface BranchStart {
  commit: string;
  why: string;
}

/** The parts of a GitHub Actions event that name a base. */
interface GitHubEvent {
  before?: unknown;
  merge_group?: { base_sha?: unknown };
}

const eventOf = (env: NodeJS.ProcessEnv): GitHubEvent =>
  (parseJson(readText(env.GITHUB_EVENT_PATH ?? '')) as GitHubEvent | undefined) ?? {};

/** The branch of a merge queue also holds the entries ahead in the queue, which are not part of this change. */
async function ofMergeQueue(store: ObjectStore, env: NodeJS.ProcessEnv): Promise<BranchStart | undefined> {
  const parent = eventOf(env).merge_group?.base_sha;
  if (typeof parent !== 'string') return undefined;
  const commit = await store.resolve(parent);
  if (!commit)
    throw new UserError(`The commit before this entry of the merge queue is not here. ${FETCH_MORE}`);
  return { commit, why: 'It is the commit before this entry of the merge queue.' };
}

async function ofPullRequest(
  store: ObjectStore,
  head: string,
  env: NodeJS.ProcessEnv,
): Promise<BranchStart | undefined> {
  const target = env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
  if (!target) return undefined;
  // Both services may check out a trial merge, whose first parent is the target.
  const isTrialMerge =
    (/^refs\/pull\/\d+\/merge$/.test(env.GITHUB_REF ?? '') && env.GITHUB_SHA === head) ||
    Boolean(env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA);
  const refs = isTrialMerge
    ? [`${head}^1`]
    : [env.CI_MERGE_REQUEST_DIFF_BASE_SHA, `refs/remotes/origin/${target}`, `refs/heads/${target}`];
  let commit: string | undefined;
  for (const ref of refs) {
    const tip = ref && (await store.resolve(ref));
    if (tip) commit ??= await mergeBase(store, head, [tip]);
  }
  if (env.GITHUB_EVENT_NAME === 'pull_request_target' && [commit, env.GITHUB_SHA].includes(head))
    throw new UserError(
      'This job has not checked out the pull request, so there is no change to judge. Run the gate on the "pull_request" event. It runs the code of the pull request, which is not safe under "pull_request_target".',
    );
  if (!commit)
    throw new UserError(`The merge base with ${target}, the target branch, is not here. ${FETCH_MORE}`);
  return { commit, why: `It is the merge base with ${target}, the target branch.` };
}

/** A push to the trunk may hold several commits. */
async function ofPush(store: ObjectStore, env: NodeJS.ProcessEnv): Promise<BranchStart | undefined> {
  const before = eventOf(env).before ?? env.CI_COMMIT_BEFORE_SHA;
  const commit = typeof before === 'string' ? await store.resolve(before) : undefined;
  return commit ? { commit, why: 'It is where the branch stood before this push.' } : undefined;
}

/** The local and remote branches that others are merged into. `name` leaves out the remote. */
async function trunksOf(
  store: ObjectStore,
  env: NodeJS.ProcessEnv,
): Promise<{ ref: string; name: string }[]> {
  const format = '--format=%(refname) %(symref)';
  const listing = await store.git(['for-each-ref', format, 'refs/heads', 'refs/remotes']);
  const nameOf = (ref: string): string => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
  const rows = listing.split('\n').map((row) => row.split(' '));
  const defaults = rows.flatMap(([, target]) => (target ? nameOf(target) : []));
  const names = new Set([...USUAL_TRUNKS, ...defaults, env.CI_DEFAULT_BRANCH]);
  return rows.map(([ref = '']) => ({ ref, name: nameOf(ref) })).filter(({ name }) => names.has(name));
}

/** Returns undefined on a trunk that has nothing to push, and on a detached commit of a trunk. */
export async function branchStart(
  store: ObjectStore,
  head: string,
  env: NodeJS.ProcessEnv,
): Promise<BranchStart | undefined> {
  const ofJob = (await ofMergeQueue(store, env)) ?? (await ofPullRequest(store, head, env));
  if (ofJob) return ofJob;
  const branch = (await currentBranch(store)) || env.CI_COMMIT_BRANCH;
  const trunks = await trunksOf(store, env);
  const own = trunks.filter(({ name }) => name === branch);
  if (own.length > 0 || (branch && branch === env.CI_DEFAULT_BRANCH)) {
    const remotes = own.map(({ ref }) => ref).filter((ref) => ref.startsWith('refs/remotes'));
    const pushed = await mergeBase(store, head, remotes);
    return pushed && pushed !== head
      ? { commit: pushed, why: `It is the last commit of ${branch} that has been pushed.` }
      : ofPush(store, env);
  }
  const refs = trunks.map(({ ref }) => ref);
  const commit = await mergeBase(store, head, refs);
  if (!commit && isShallow(store) && branch)
    throw new UserError(`This shallow clone does not reach back to where ${branch} began. ${FETCH_MORE}`);
  if (!commit || (!branch && commit === head)) return undefined;
  const names = [...new Set(trunks.map(({ name }) => name))].join(' or ');
  return { commit, why: `It is the merge base with ${names}.` };
}
