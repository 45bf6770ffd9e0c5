import path from 'node:path';
import { statsOf } from '../platform/files';
import { shortHash } from '../platform/text';
import { isDotenv, readSettingsFile } from '../project/private-files';
import { takeSnapshot, type Snapshot } from '../project/snapshot';
import type { ObjectStore } from '../project/store';
import { isProse, testFolderOf } from '../change/sides';
import { startCleanUpIfDue } from './clean-up';

export interface CodeState {
  snapshot: Snapshot;
  /** The same for two trees that differ in prose alone, so that editing a README makes no verdict stale. */
  code: string;
}

const mayAffectTests = (file: string): boolean => !isProse(file) || testFolderOf(file) !== undefined;

export async function codeOfCommit(store: ObjectStore, commit: string): Promise<string> {
  const files = [...(await store.files(commit))].filter(([file]) => mayAffectTests(file));
  return shortHash(files.map(([file, { mode, oid }]) => `${mode} ${oid} ${file}`).join('\0'));
}

/** No snapshot holds the user's settings, but an edit to them outdates results as an edit to the code does. */
function settingsOf(root: string, { privateFiles = [], unstored }: Snapshot): string[] {
  const files = new Set([
    ...privateFiles,
    ...unstored.filter((file) => !file.endsWith('/') && isDotenv(file)),
  ]);
  return [...files]
    .filter(mayAffectTests)
    .sort()
    .flatMap((file) => [file, readSettingsFile(root, file) ?? `${statsOf(path.join(root, file))?.mtimeMs}`]);
}

/** Every command, hook and editor window comes through here, so this is also where the clean-up starts. */
export async function currentCode(store: ObjectStore): Promise<CodeState> {
  const snapshot = await takeSnapshot(store);
  await startCleanUpIfDue(store.repository);
  const stored = await codeOfCommit(store, snapshot.commit);
  const settings = settingsOf(store.repository.root, snapshot);
  return { snapshot, code: settings.length > 0 ? shortHash([stored, ...settings].join('\0')) : stored };
}
