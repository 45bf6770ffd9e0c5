// Git reads every file whose time the index can't vouch for, and after a checkout that may be all of them. We never
// write to the user's index, so we keep a refreshed copy of it, and those files are read once.
import { existsSync, readFileSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { readChecked, writeChecked } from '../platform/files';
import { shortHash } from '../platform/text';
import type { Repository } from './repository';
import { PRIVATE_INDEX, type ObjectStore } from './store';

const REFRESH = [
  'update-index',
  '-q',
  '--unmerged',
  '--ignore-submodules',
  '--refresh',
  '--force-write-index',
];

/** Git trusts the times of only those files that are older than the index, and may compare whole seconds. */
const secondOf = (file: string): number => Math.floor(statSync(file).mtimeMs / 1000);

async function copyIndex(store: ObjectStore, { root, gitDir }: Repository, copy: string): Promise<void> {
  const index = path.join(gitDir, 'index');
  if (!existsSync(index)) return;
  const [written, original] = [secondOf(index), readFileSync(index)];
  const keptFile = path.join(store.repository.stateDir, `refreshed-index-v1-${shortHash(gitDir)}`);
  const kept = readChecked(keptFile, original);
  writeFileSync(copy, kept?.subarray(8) ?? original, { mode: 0o600 });
  const now = secondOf(copy);
  utimesSync(copy, now, kept?.readDoubleBE() ?? written);
  if (kept || now <= written) return;
  await store.git([...PRIVATE_INDEX, ...REFRESH], { cwd: root, env: { GIT_INDEX_FILE: copy } });
  utimesSync(copy, now, now);
  // The kept file starts with the second in which the refresh began.
  const time = Buffer.alloc(8);
  time.writeDoubleBE(now);
  writeChecked(keptFile, Buffer.concat([time, readFileSync(copy)]), original);
}

/** Lends a copy of the index of the store's repository, or of one of its submodules. */
export function withIndexCopy<T>(
  store: ObjectStore,
  repository: Repository,
  use: (index: string) => Promise<T>,
): Promise<T> {
  return store.withIndex((index) => copyIndex(store, repository, index).then(() => use(index)));
}
