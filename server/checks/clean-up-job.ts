// A process of its own that removes what we should no longer keep about a repository.
import path from 'node:path';
import { Ledger } from '../ledger/ledger';
import { decodeText } from '../platform/files';
import { tryLock } from '../platform/lock';
import { secretsInSettings } from '../project/file-secrets';
import { entriesOf } from '../project/git';
import { hasPrivateName, isPrivate } from '../project/private-files';
import type { Repository } from '../project/repository';
import { removeOldFiles } from '../project/retention';
import { ObjectStore } from '../project/store';
import { readRemovedFiles, writeStoreFormat, type RemovedFiles } from '../project/store-format';
import { removeLeftoverCopies } from '../lab/sandbox/private-copies';
import { ProjectCache } from '../lab/sandbox/project-cache';
import { redactorFor } from '../shell/secrets';

interface AddedFile {
  commit: string;
  file: string;
  oid: string;
}

/** The files that snapshots add to their HEAD, as far as their contents lie in our own store. */
async function filesAddedBySnapshots(store: ObjectStore): Promise<AddedFile[]> {
  const own = new Set(store.objects.ids());
  if (own.size === 0) return [];
  const types = await store.git(['cat-file', '--batch-check'], { input: `${[...own].join('\n')}\n` });
  const added: AddedFile[] = [];
  for (const commit of types.match(/^\w+(?= commit )/gm) ?? []) {
    const args = ['diff-tree', '-r', '-z', '--no-commit-id', '--no-renames', '--diff-filter=A', commit];
    // The user's git may have dropped the snapshot's parent after a rebase. Then any of its files may be untracked.
    const entries = await store.git(args).then(entriesOf, () => undefined);
    const files = entries
      ? entries.flatMap((file, at) => (at % 2 ? { file, oid: entries[at - 1]?.split(' ')[3] ?? '' } : []))
      : await allFilesOf(store, commit);
    for (const { file, oid } of files) if (own.has(oid)) added.push({ commit, file, oid });
  }
  return added;
}

async function allFilesOf(store: ObjectStore, commit: string): Promise<Omit<AddedFile, 'commit'>[]> {
  // A store remembers each listing, which many snapshots would pile up.
  const files = await new ObjectStore(store.repository).files(commit).catch(() => []);
  return [...files].map(([file, { oid }]) => ({ file, oid }));
}

/** Migrates a store of version 1: removes the private files from its snapshots, and their secrets from the reports. */
async function removeStoredPrivateFiles(store: ObjectStore, env: NodeJS.ProcessEnv): Promise<void> {
  const { repository, objects } = store;
  const textOf = (oid: string): string => {
    const object = objects.read(oid);
    return typeof object === 'string' ? '' : decodeText(object.body);
  };
  const added = await filesAddedBySnapshots(store);
  const versions = [...new Map(added.map((each) => [`${each.oid} ${each.file}`, each])).values()];
  const privateVersions = versions.filter(({ file, oid }) => isPrivate(file, () => textOf(oid)));
  const privateKeys = new Set(privateVersions.map(({ oid, file }) => `${oid} ${file}`));
  const removed: RemovedFiles = {};
  for (const { commit, file, oid } of added)
    if (privateKeys.has(`${oid} ${file}`)) (removed[commit] ??= []).push(file);

  const secrets = privateVersions.flatMap(({ file, oid }) =>
    secretsInSettings(textOf(oid), hasPrivateName(file)),
  );
  if (secrets.length > 0) new Ledger(repository).redact(redactorFor('', {}, secrets));
  // Its sandbox has copies of the files, and remembers the output of runs.
  ProjectCache.of(repository.root, env).clear();
  ProjectCache.visible(repository.root, env)?.clear();
  writeStoreFormat(repository.stateDir, removed);
  // An ordinary file with the same contents, or any other empty file, shares the object.
  const shared = new Set(versions.flatMap(({ oid, file }) => (privateKeys.has(`${oid} ${file}`) ? [] : oid)));
  for (const { oid } of privateVersions)
    if (!shared.has(oid) && textOf(oid).trim() !== '') objects.remove(oid);
}

export async function cleanUp(repository: Repository, env = process.env): Promise<void> {
  const { stateDir } = repository;
  const release = tryLock(path.join(stateDir, 'cleaning-up'));
  if (!release) return;
  try {
    removeOldFiles(stateDir);
    if (!readRemovedFiles(stateDir)) await removeStoredPrivateFiles(new ObjectStore(repository), env);
    ProjectCache.all(env).forEach(removeLeftoverCopies);
  } finally {
    release();
  }
}
