import { existsSync } from 'node:fs';
import path from 'node:path';
import { LANGUAGES } from '../../languages';
import { UserError } from '../../platform/errors';
import { parseJson, readText } from '../../platform/files';
import type { Snapshot } from '../../project/snapshot';
import type { ObjectStore } from '../../project/store';
import type { BaseChoice } from '../../protocol/replay';
import { defaultBase, labelOf, namedCommit } from '../../change/base';
import { splitChange } from '../../change/split';

const USUAL_TRUNKS = ['main', 'master', 'trunk', 'develop'];
const FETCH_MORE =
  'Check out the whole history ("fetch-depth: 0" in GitHub Actions, "GIT_DEPTH: 0" in GitLab, else "git fetch --unshallow" and the target branch), or give --base.';

/** The branch that is checked out; empty when HEAD is detached. */
export function currentBranch({ repository }: ObjectStore): string {
  return /^ref: refs\/heads\/(.+)/.exec(readText(path.join(repository.gitDir, 'HEAD')) ?? '')?.[1] ?? '';
}

/** Finds where the change under a gate began. */
class BaseFinder {
  constructor(
    private readonly store: ObjectStore,
    private readonly snapshot: Snapshot,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  private async choice(commit: string, why: string): Promise<BaseChoice> {
    return { commit, label: await labelOf(this.store, commit), why };
  }

  /** With several refs, the fork point nearest to HEAD. */
  private async mergeBase(refs: string[]): Promise<string | undefined> {
    if (refs.length === 0) return undefined;
    return (await this.store.git(['merge-base', this.snapshot.head, ...refs], { accept: [1] })) || undefined;
  }

  /** What a named branch has gained since the change forked from it is no part of the change. */
  async named(ref: string): Promise<BaseChoice> {
    const named = await namedCommit(this.store, ref, this.snapshot);
    const fork = (await this.mergeBase([named.commit])) ?? named.commit;
    return fork === named.commit ? named : this.choice(fork, `It is the merge base with ${ref}.`);
  }

  async ofPullRequest(): Promise<BaseChoice | undefined> {
    const { env, store } = this;
    const target = env.GITHUB_BASE_REF || env.CI_MERGE_REQUEST_TARGET_BRANCH_NAME;
    if (!target) return undefined;
    // Both services may check out a trial merge, whose first parent is the target.
    const isTrialMerge =
      (/^refs\/pull\/\d+\/merge$/.test(env.GITHUB_REF ?? '') && env.GITHUB_SHA === this.snapshot.head) ||
      Boolean(env.CI_MERGE_REQUEST_TARGET_BRANCH_SHA);
    const refs = isTrialMerge
      ? [`${this.snapshot.head}^1`]
      : [env.CI_MERGE_REQUEST_DIFF_BASE_SHA, `refs/remotes/origin/${target}`, `refs/heads/${target}`];
    for (const ref of refs) {
      const commit = ref && (await store.resolve(ref));
      const fork = commit && (await this.mergeBase([commit]));
      if (fork) return this.choice(fork, `It is the merge base with ${target}, the target branch.`);
    }
    throw new UserError(`The merge base with ${target}, the target branch, is not here. ${FETCH_MORE}`);
  }

  /** A push to the trunk may hold several commits. */
  private async ofPush(): Promise<BaseChoice | undefined> {
    const event = parseJson(readText(this.env.GITHUB_EVENT_PATH ?? '')) as { before?: unknown } | undefined;
    const before = event?.before ?? this.env.CI_COMMIT_BEFORE_SHA;
    const commit = typeof before === 'string' ? await this.store.resolve(before) : undefined;
    return commit ? this.choice(commit, 'It is where the branch stood before this push.') : undefined;
  }

  /** The local and remote branches that others are merged into, by their names without the remote. */
  private async trunks(): Promise<{ ref: string; name: string }[]> {
    const format = '--format=%(refname) %(symref)';
    const listing = await this.store.git(['for-each-ref', format, 'refs/heads', 'refs/remotes']);
    const nameOf = (ref: string): string => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '');
    const rows = listing.split('\n').map((row) => row.split(' '));
    const defaults = rows.flatMap(([, target]) => (target ? nameOf(target) : []));
    const names = new Set([...USUAL_TRUNKS, ...defaults, this.env.CI_DEFAULT_BRANCH]);
    return rows.map(([ref = '']) => ({ ref, name: nameOf(ref) })).filter(({ name }) => names.has(name));
  }

  async ofBranch(): Promise<BaseChoice | undefined> {
    const branch = currentBranch(this.store) || this.env.CI_COMMIT_BRANCH;
    const trunks = await this.trunks();
    const own = trunks.filter(({ name }) => name === branch);
    if (own.length > 0 || (branch && branch === this.env.CI_DEFAULT_BRANCH)) {
      const pushed = await this.mergeBase(own.flatMap(({ ref }) => (/^refs\/remotes/.test(ref) ? ref : [])));
      return pushed && pushed !== this.snapshot.head
        ? this.choice(pushed, `It is the last commit of ${branch} that has been pushed.`)
        : this.ofPush();
    }
    const fork = await this.mergeBase(trunks.map(({ ref }) => ref));
    if (!fork && existsSync(path.join(this.store.repository.commonDir, 'shallow')) && branch)
      throw new UserError(`This shallow clone does not reach back to where ${branch} began. ${FETCH_MORE}`);
    if (!fork || (!branch && fork === this.snapshot.head)) return undefined;
    const names = [...new Set(trunks.map(({ name }) => name))].join(' or ');
    return this.choice(fork, `It is the merge base with ${names}.`);
  }

  /** The base that a replay would take, unless the latest change is to prose alone, which reopens no earlier one. */
  async ofLatestChange(): Promise<BaseChoice> {
    const { store, snapshot } = this;
    const rules = { languages: LANGUAGES, config: {} };
    const uncommitted = (await splitChange(store, snapshot.head, snapshot.commit, rules)).changes;
    const previous = uncommitted.length > 0 ? snapshot.head : await store.resolve(`${snapshot.head}^`);
    const latest = previous ? (await splitChange(store, previous, snapshot.commit, rules)).changes : [];
    return previous && latest.every(({ side }) => side === 'other')
      ? this.choice(previous, 'It is the commit before the latest change.')
      : defaultBase(store, snapshot, rules);
  }
}

export async function gateBase(
  store: ObjectStore,
  snapshot: Snapshot,
  ref: string | undefined,
  env: NodeJS.ProcessEnv,
): Promise<BaseChoice> {
  const finder = new BaseFinder(store, snapshot, env);
  if (ref !== undefined) return finder.named(ref);
  return (await finder.ofPullRequest()) ?? (await finder.ofBranch()) ?? finder.ofLatestChange();
}
