// The questions to git that every way of finding a base shares.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../../platform/errors';
import { plainText } from '../../platform/text';
import type { Snapshot } from '../../project/snapshot';
import type { ObjectStore } from '../../project/store';
import type { BaseChoice } from '../../protocol/replay';

export const FETCH_MORE =
  'Check out the whole history ("git fetch --unshallow" and the target branch; "fetch-depth: 0" in GitHub Actions; "GIT_DEPTH: 0" in GitLab).';

export const isShallow = ({ repository }: ObjectStore): boolean =>
  existsSync(path.join(repository.commonDir, 'shallow'));

/** Returns an empty string if HEAD is detached. */
export async function currentBranch(store: ObjectStore): Promise<string> {
  const ref = await store.git(['symbolic-ref', '--quiet', 'HEAD'], { accept: [1] });
  return ref.replace(/^refs\/heads\//, '');
}

/** With several refs, this is the fork point nearest to `commit`. */
export async function mergeBase(
  store: ObjectStore,
  commit: string,
  refs: string[],
): Promise<string | undefined> {
  if (refs.length === 0) return undefined;
  return (await store.git(['merge-base', commit, ...refs], { accept: [1] })) || undefined;
}

export async function labelOf(store: ObjectStore, commit: string): Promise<string> {
  return plainText(await store.git(['log', '-1', '--no-show-signature', '--format=%h %s', commit]));
}

/** A commit that the user named. `HEAD` in `ref` means the HEAD that the snapshot was taken on. */
export async function namedCommit(store: ObjectStore, ref: string, snapshot: Snapshot): Promise<BaseChoice> {
  if (ref === 'HEAD') return { commit: snapshot.head, label: ref, why: 'HEAD was asked for.' };
  const commit = await store.resolve(ref.replace(/^(HEAD|@)(?=[~^])/, snapshot.head));
  const why = `${ref === commit ? 'It' : ref} was asked for.`;
  if (commit) return { commit, label: await labelOf(store, commit), why };
  if (isShallow(store)) throw new UserError(`"${ref}" names no commit in this shallow clone. ${FETCH_MORE}`);
  const hint = /[~^]/.test(ref)
    ? 'The history does not go back that far.'
    : 'Check the spelling with "git log --oneline", or fetch it first.';
  throw new UserError(`"${ref}" names no commit in this repository. ${hint}`);
}
