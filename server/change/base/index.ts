// Finds the base: the commit that the present code is compared with.
import { UserError } from '../../platform/errors';
import { entriesOf } from '../../project/git';
import type { Snapshot } from '../../project/snapshot';
import type { ObjectStore } from '../../project/store';
import type { BaseChoice, ChangedFile } from '../../protocol/replay';
import { isProse } from '../sides';
import { changesProduction, splitChange, type SplitRules } from '../split';
import { branchStart } from './branch';
import { FETCH_MORE, isShallow, labelOf, mergeBase, namedCommit } from './commits';
import { commitsMadeHere } from './task';

export { currentBranch, namedCommit } from './commits';

const COMMITS_SEARCHED = 100;

export interface PresentCode {
  store: ObjectStore;
  snapshot: Snapshot;
  rules: SplitRules;
}

/** A base that the present code has been judged against, and HEAD at that time. */
export interface EarlierBase {
  base: BaseChoice;
  head: string;
}

export interface BaseRequest {
  /** A commit that the user named. */
  ref?: string;
  /** Asks for the whole branch, as the gate does. The variables tell what a CI job is building. */
  branch?: { env: NodeJS.ProcessEnv };
  /** The one to prefer comes first. */
  earlier?: EarlierBase[];
  /** Where the task of an agent that is at work began. */
  task?: BaseChoice;
}

/** A script or an asset counts, because a run may yet show that the tests read it. */
const changesCode = (change: ChangedFile): boolean =>
  changesProduction(change) || (change.side === 'other' && !isProse(change.path));

async function differInCode({ store, rules }: PresentCode, one: string, other: string): Promise<boolean> {
  return one !== other && (await splitChange(store, one, other, rules)).changes.some(changesCode);
}

/** Tests are copied onto the base, so two commits that differ only in tests and prose are the same base. */
export async function isSameBase(present: PresentCode, one: string, other: string): Promise<boolean> {
  const { store } = present;
  if (one !== other && !((await store.resolve(one)) && (await store.resolve(other)))) return false;
  return !(await differInCode(present, one, other));
}

export const headOf = ({ head }: Snapshot, why = 'It is the last commit.'): BaseChoice => ({
  commit: head,
  label: 'HEAD',
  why,
  scope: 'uncommitted',
});

/** HEAD if code is modified, and otherwise the parent of the last commit that changed code. */
async function ofLatestChange(present: PresentCode): Promise<BaseChoice> {
  const { store, snapshot } = present;
  if (await differInCode(present, snapshot.head, snapshot.commit))
    return headOf(snapshot, 'The change is not committed yet.');
  const listing = ['rev-list', '--first-parent', `--max-count=${COMMITS_SEARCHED}`, snapshot.head];
  const history = (await store.git(listing)).split('\n');
  for (const [at, parent] of history.slice(1).entries()) {
    const commit = history[at] ?? '';
    if (!(await differInCode(present, parent, commit))) continue;
    const [label, fix] = await Promise.all([labelOf(store, parent), labelOf(store, commit)]);
    const why = `It is the parent of the last commit that changed production code (${fix}).`;
    return { commit: parent, label, why, scope: 'last-commit' };
  }
  if (isShallow(store) && history.length < COMMITS_SEARCHED)
    throw new UserError(
      `This shallow clone lacks the commit before the last change to production code. ${FETCH_MORE}`,
    );
  return headOf(snapshot, 'No production code is modified, and no recent commit changed any.');
}

/** The same for a view that must show something. In a clone that is too shallow, it returns HEAD. */
export function latestOrHead(present: PresentCode): Promise<BaseChoice> {
  return ofLatestChange(present).catch((error: unknown) => {
    if (error instanceof UserError) return headOf(present.snapshot);
    throw error;
  });
}

/** Whether the last commit that changed code was made in this clone, and so is the user's own work. */
export async function isLastChangeOwn(present: PresentCode): Promise<boolean> {
  const { store, snapshot } = present;
  const { commit, scope } = await latestOrHead(present);
  if (scope !== 'last-commit') return false;
  const since = await store.git(['rev-list', '--first-parent', `${commit}..${snapshot.head}`]);
  return (await commitsMadeHere(store, COMMITS_SEARCHED)).has(since.split('\n').at(-1) ?? '');
}

async function ofBranch(present: PresentCode, env: NodeJS.ProcessEnv, ref?: string): Promise<BaseChoice> {
  const { store, snapshot, rules } = present;
  const choose = async (commit: string, why: string, scope: BaseChoice['scope']): Promise<BaseChoice> => ({
    commit,
    label: await labelOf(store, commit),
    why,
    scope,
  });
  if (ref !== undefined) {
    // What the named branch has gained since the fork is not part of the change.
    const named = await namedCommit(store, ref, snapshot);
    const fork = (await mergeBase(store, snapshot.head, [named.commit])) ?? named.commit;
    return fork === named.commit ? named : choose(fork, `It is the merge base with ${ref}.`, 'branch');
  }
  const start = await branchStart(store, snapshot.head, env);
  if (start) return choose(start.commit, start.why, 'branch');
  // A change to documentation alone must not make the gate judge the commit before it again.
  const isModified = (await store.git(['rev-parse', `${snapshot.head}^{tree}`])) !== snapshot.tree;
  const previous = isModified ? snapshot.head : await store.resolve(`${snapshot.head}^`);
  const latest = previous ? (await splitChange(store, previous, snapshot.commit, rules)).changes : [];
  return previous && latest.every(({ side }) => side === 'other')
    ? choose(
        previous,
        'It is the commit before the latest change.',
        isModified ? 'uncommitted' : 'last-commit',
      )
    : ofLatestChange(present);
}

/** Whether each commit since `head` has only recorded parts of the present code. That is false after a pull or a revert. */
async function onlyCommittedSince({ store, snapshot }: PresentCode, head: string): Promise<boolean> {
  if (head === snapshot.head) return true;
  if (!(await store.resolve(head))) return false;
  const format = ['--first-parent', '-m', '--raw', '--no-abbrev', '--no-renames', '--format=', '-z'];
  const log = await store.git(['log', '--no-show-signature', ...format, `${head}..${snapshot.head}`]);
  const [now, then] = await Promise.all([store.files(snapshot.commit), store.files(head)]);
  const entries = entriesOf(log);
  return entries.every((file, at) => {
    const oid = at % 2 === 1 ? entries[at - 1]?.split(' ')[3]?.replace(/^0+$/, '') : undefined;
    // An amended commit repeats what the old one held.
    const isKnown = [now, then].some((files) => (files.get(file)?.oid ?? '') === oid);
    return oid === undefined || isKnown || isProse(file);
  });
}

/** A base that was chosen earlier. If HEAD has moved on, it is no longer labelled `HEAD`. */
export async function relabelled(store: ObjectStore, head: string, base: BaseChoice): Promise<BaseChoice> {
  if (base.label !== 'HEAD' || base.commit === head) return base;
  const label = await labelOf(store, base.commit).catch(() => base.commit.slice(0, 7));
  return { ...base, label, why: 'It was HEAD when this code was checked.', scope: 'last-commit' };
}

/** The base that earlier results or an agent's task have set for the present code, if there is one. */
export async function settledBase(
  present: PresentCode,
  { earlier = [], task }: BaseRequest,
): Promise<BaseChoice | undefined> {
  const { store, snapshot } = present;
  const outdated = new Set<string>();
  for (const { base, head } of earlier) {
    if (outdated.has(head) || !(await store.resolve(base.commit))) continue;
    if (!(await onlyCommittedSince(present, head))) {
      outdated.add(head);
      continue;
    }
    // Edits that were tested together and then committed apart are separate changes, so the latest one is judged.
    const mayBeSplit = base.scope === 'uncommitted' && head !== snapshot.head;
    const latest = mayBeSplit ? await latestOrHead(present) : undefined;
    if (latest && (await mergeBase(store, latest.commit, [base.commit])) === base.commit) return latest;
    return relabelled(store, snapshot.head, base);
  }
  const hasWorked = task && (await store.resolve(task.commit));
  return hasWorked && (await differInCode(present, task.commit, snapshot.commit)) ? task : undefined;
}

/** The first that applies of: the branch, a named commit, an earlier base, an agent's task, and the latest change. */
export async function findBase(present: PresentCode, request: BaseRequest = {}): Promise<BaseChoice> {
  const { ref, branch } = request;
  if (branch) return ofBranch(present, branch.env, ref);
  if (ref !== undefined) return namedCommit(present.store, ref, present.snapshot);
  return (await settledBase(present, request)) ?? ofLatestChange(present);
}
