import { shortHash } from '../platform/text';
import { takeSnapshot, type Snapshot } from '../project/snapshot';
import type { ObjectStore } from '../project/store';
import { isProse, testFolderOf } from '../replay/sides';

export interface CodeState {
  snapshot: Snapshot;
  /** The same for two trees that differ in prose alone, so that editing a README makes no verdict stale. */
  code: string;
}

export async function codeOfCommit(store: ObjectStore, commit: string): Promise<string> {
  const files = [...(await store.files(commit))].filter(([file]) => !isProse(file) || testFolderOf(file));
  return shortHash(files.map(([file, { mode, oid }]) => `${mode} ${oid} ${file}`).join('\0'));
}

export async function currentCode(store: ObjectStore): Promise<CodeState> {
  const snapshot = await takeSnapshot(store);
  return { snapshot, code: await codeOfCommit(store, snapshot.commit) };
}
