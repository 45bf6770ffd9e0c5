import { existsSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../platform/errors';
import { plainText } from '../platform/text';
import type { Snapshot } from '../project/snapshot';
import type { ObjectStore } from '../project/store';
import type { BaseChoice } from '../protocol/replay';
import { changesProduction, splitChange, type SplitRules } from './split';

const COMMITS_SEARCHED = 100;
const DEEPEN = 'This is a shallow clone: run "git fetch --unshallow", or check out with more history.';

const isShallow = (store: ObjectStore): boolean =>
  existsSync(path.join(store.repository.commonDir, 'shallow'));

export async function labelOf(store: ObjectStore, commit: string): Promise<string> {
  return plainText(await store.git(['log', '-1', '--no-show-signature', '--format=%h %s', commit]));
}

/** A commit that the user named. `HEAD` in it means the HEAD that the snapshot was taken on. */
export async function namedCommit(store: ObjectStore, ref: string, snapshot: Snapshot): Promise<BaseChoice> {
  if (ref === 'HEAD') return { commit: snapshot.head, label: ref, why: 'HEAD was asked for.' };
  const commit = await store.resolve(ref.replace(/^(HEAD|@)(?=[~^])/, snapshot.head));
  if (commit)
    return {
      commit,
      label: await labelOf(store, commit),
      why: `${ref === commit ? 'It' : ref} was asked for.`,
    };
  if (isShallow(store)) throw new UserError(`"${ref}" names no commit here. ${DEEPEN}`);
  const hint = /[~^]/.test(ref)
    ? 'The history does not go back that far.'
    : 'Check the spelling with "git log --oneline", or fetch it first.';
  throw new UserError(`"${ref}" names no commit in this repository. ${hint}`);
}

/** HEAD when production code is modified; else the parent of the last commit that changed production code. */
export async function defaultBase(
  store: ObjectStore,
  snapshot: Snapshot,
  rules: SplitRules,
): Promise<BaseChoice> {
  const head = (why: string): BaseChoice => ({ commit: snapshot.head, label: 'HEAD', why });
  const changes = async (from: string, to: string): Promise<boolean> =>
    (await splitChange(store, from, to, rules)).changes.some(changesProduction);
  if (await changes(snapshot.head, snapshot.commit)) return head('The change is not committed yet.');

  const history = (
    await store.git(['rev-list', '--first-parent', `--max-count=${COMMITS_SEARCHED}`, snapshot.head])
  ).split('\n');
  for (const [at, parent] of history.slice(1).entries()) {
    const commit = history[at] ?? '';
    if (!(await changes(parent, commit))) continue;
    const [label, fix] = await Promise.all([labelOf(store, parent), labelOf(store, commit)]);
    return {
      commit: parent,
      label,
      why: `It is the parent of the last commit that changed production code (${fix}).`,
    };
  }
  if (isShallow(store) && history.length < COMMITS_SEARCHED)
    throw new UserError(`The commit before the last change to production code is not here. ${DEEPEN}`);
  return head('No production code is modified, and no recent commit changed any.');
}
