// A sandbox stays in the cache between replays, but its copies of the user's private files must not.
import { realpathSync } from 'node:fs';
import path from 'node:path';
import { remove, statsOf } from '../../platform/files';
import { tryLock } from '../../platform/lock';
import { relativeInside } from '../../platform/paths';
import type { ProjectCache } from './project-cache';

const NOTE = 'private-copies';
const VERSION = 1;

/** The copies are listed before they are made, so that they are found even if the replay is killed. */
export function notePrivateCopies(cache: ProjectCache, copies: string[]): void {
  removePrivateCopies(cache);
  if (copies.length > 0) cache.write(NOTE, VERSION, copies);
}

/** The caller holds the sandbox's lock. */
export function removePrivateCopies(cache: ProjectCache): void {
  for (const copy of cache.read<string[]>(NOTE, VERSION) ?? []) {
    // A run may have replaced a folder on the way with a link that leads out of the sandbox.
    const folder = statsOf(copy) && realpathSync.native(path.dirname(copy));
    if (folder && relativeInside(cache.folder, folder) !== undefined) remove(copy);
  }
  remove(path.join(cache.folder, `${NOTE}.json`));
}

/** Removes the copies that a killed replay left behind. */
export function removeLeftoverCopies(cache: ProjectCache): void {
  const release = cache.read(NOTE, VERSION) === undefined ? undefined : tryLock(cache.lockFolder);
  if (!release) return;
  try {
    removePrivateCopies(cache);
  } finally {
    release();
  }
}
