// A power cut can leave empty or half-written objects in our store, and git never replaces an object that exists.
import path from 'node:path';
import { statsOf } from '../platform/files';
import { log } from '../platform/log';
import type { GitOptions } from './git';
import type { LooseObjects, ObjectUse } from './loose-objects';

type Git = (args: string[], options?: GitOptions) => Promise<string>;

/** What git prints when it meets a damaged object. Some commands then go on, and exit with status 0. */
export const DAMAGE_MESSAGE =
  /^(error|fatal): .*(object file .* is empty|corrupt|inflate:|unable to (unpack|parse) |garbage at end|hash mismatch|invalid object type|header for \w+ too long)/m;

/** Writes a lost object again if the working tree still has that version of the file. */
async function restoreFromWorkingTree(git: Git, root: string, { oid, file }: ObjectUse): Promise<void> {
  if (!statsOf(path.join(root, file))?.isFile()) return;
  if ((await git(['hash-object', '--', file], { accept: [128] })) === oid)
    await git(['hash-object', '-w', '--', file]);
}

/**
 * Removes the damaged objects of our store. A snapshot that is then incomplete is removed too, so that callers see it
 * as gone and never read a part of it.
 */
export async function repairObjects(objects: LooseObjects, git: Git, root: string): Promise<void> {
  const damaged: string[] = [];
  const commits: string[] = [];
  for (const oid of objects.ids()) {
    const object = objects.read(oid);
    if (object === 'damaged') damaged.push(oid);
    else if (object !== 'absent' && object.type === 'commit') commits.push(oid);
  }
  if (damaged.length === 0) return;
  log('store', `Removing damaged snapshot objects: ${damaged.length}.`);

  const known = new Map<string, ObjectUse[]>();
  const affected = commits.map((commit) => ({ commit, uses: objects.damagedIn(commit, Infinity, known) }));
  for (const oid of damaged) objects.remove(oid);
  const lastUses = new Map(affected.flatMap(({ uses }) => uses).map((use) => [use.oid, use]));
  for (const use of lastUses.values()) await restoreFromWorkingTree(git, root, use);

  // The user's own store may have a sound copy.
  const listing = await git(['cat-file', '--batch-check'], { input: `${damaged.join('\n')}\n` });
  const lost = new Set(listing.match(/^\w+(?= missing$)/gm));
  for (const { commit, uses } of affected) if (uses.some(({ oid }) => lost.has(oid))) objects.remove(commit);
}
