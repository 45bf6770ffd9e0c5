// The base of an agent's task. The reflog tells commits made here from those that a checkout, pull or reset brought.
import type { Snapshot } from '../../project/snapshot';
import type { ObjectStore } from '../../project/store';
import type { BaseChoice } from '../../protocol/replay';

const MAKES_COMMIT = /^(commit|cherry-pick|revert|am)\b|^[^:]*\((pick|reword|edit|squash|fixup|continue)\):/;

export interface TaskStart {
  /** Absent if the hooks were connected after the task's prompt. */
  base?: BaseChoice;
  /** HEAD at that time, and the number of entries in its reflog. */
  head?: { commit: string; moves: number };
}

const linesOf = async (store: ObjectStore, ...args: string[]): Promise<string[]> =>
  (await store.git(args, { accept: [1, 128] })).split('\n').filter(Boolean);

const headMoves = async (store: ObjectStore): Promise<number> =>
  Number((await linesOf(store, 'rev-list', '--walk-reflogs', '--count', 'HEAD', '--'))[0] ?? 0);

/** The commits that the last `moves` entries of HEAD's reflog created. */
export async function commitsMadeHere(store: ObjectStore, moves: number): Promise<Set<string>> {
  const format = ['--no-show-signature', `--max-count=${moves}`, '--format=%H %gs'];
  const entries = await linesOf(store, 'log', '--walk-reflogs', ...format, 'HEAD', '--');
  return new Set(
    entries.flatMap((entry) => (MAKES_COMMIT.test(entry.replace(/^\w+ /, '')) ? entry.split(' ', 1) : [])),
  );
}

/** The start of a task that begins with this snapshot. */
export async function taskStartAt(store: ObjectStore, snapshot: Snapshot): Promise<TaskStart> {
  const [headTree, moves] = await Promise.all([
    store.git(['rev-parse', `${snapshot.head}^{tree}`]),
    headMoves(store),
  ]);
  const base: BaseChoice = {
    commit: snapshot.tree === headTree ? snapshot.head : snapshot.commit,
    label: 'the start of the task',
    why: "It is the tree as it was when the agent's task began.",
    scope: 'task',
  };
  return { base, head: { commit: snapshot.head, moves } };
}

/** The newest commit under HEAD that was not made here, if it has arrived since the task began. */
async function arrivalSince(
  store: ObjectStore,
  start: NonNullable<TaskStart['head']>,
): Promise<string | undefined> {
  const [head] = await linesOf(store, 'rev-parse', 'HEAD');
  const moves = head === start.commit ? 0 : (await headMoves(store)) - start.moves;
  // Either HEAD has not moved, or there is no reflog to tell how it did.
  if (moves <= 0) return undefined;
  const own = await commitsMadeHere(store, moves);
  const history = await linesOf(
    store,
    'rev-list',
    '--first-parent',
    `--max-count=${own.size + 1}`,
    'HEAD',
    '--',
  );
  const foreign = history.find((commit) => !own.has(commit));
  if (!foreign || foreign === head) return foreign;
  // After an amend or a squash, it is an ancestor of the task's first commit, and nothing has arrived.
  const [shared] = await linesOf(store, 'merge-base', foreign, start.commit);
  return shared === foreign ? undefined : foreign;
}

/** Where the task began, unless a checkout or a pull has since brought code that is not the agent's. */
export async function taskBase(
  store: ObjectStore,
  { base, head }: TaskStart,
): Promise<BaseChoice | undefined> {
  const at = (commit: string, why: string): BaseChoice => ({
    commit,
    label: commit.slice(0, 7),
    why,
    scope: 'task',
  });
  const arrival = head && (await arrivalSince(store, head));
  if (arrival) return at(arrival, 'It was checked out or pulled during the task.');
  if (!base || base.commit === head?.commit || (await store.resolve(base.commit))) return base;
  const why = 'It was HEAD when the task began. The snapshot of that moment is damaged or too old.';
  return head && at(head.commit, why);
}
