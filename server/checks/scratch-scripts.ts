// Scripts that an agent writes, runs and deletes. They are no part of the change, and their coming and going outdates nothing.
import path from 'node:path';
import { mentionsIn } from '../change/classify';
import { isProse, testFolderOf } from '../change/sides';
import { mayUseFile, usageOf } from '../change/usage';
import { LANGUAGES } from '../languages';
import type { CheckFacts } from '../ledger/records';
import { relativeInside } from '../platform/paths';
import type { Snapshot } from '../project/snapshot';
import type { ObjectStore } from '../project/store';
import type { CheckPlan } from '../shell/plan';

const isScript = (file: string): boolean =>
  /\.(sh|bash|rb|pl|php)$/.test(file) || LANGUAGES.some((language) => language.owns(file));

/** The uncommitted scripts outside folders of tests that a check's command names. */
export async function newScriptsOf(
  store: ObjectStore,
  { invocations }: CheckPlan,
  { commit, head }: Snapshot,
): Promise<string[] | undefined> {
  const named = invocations
    .flatMap(({ argv, directory }) =>
      argv.flatMap((arg) => relativeInside(store.repository.root, path.resolve(directory, arg)) ?? []),
    )
    .filter((file) => isScript(file) && !testFolderOf(file));
  if (named.length === 0) return undefined;
  const [present, committed] = await Promise.all([store.files(commit), store.files(head)]);
  const scripts = named.filter((file) => present.has(file) && !committed.has(file));
  return scripts.length > 0 ? scripts : undefined;
}

/** Those of the files that no other code of this commit imports or names. */
export async function unusedAmong(store: ObjectStore, commit: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const nameOf = (file: string): string => path.posix.parse(file).name;
  const mentions = (await mentionsIn(store, commit, LANGUAGES, files.map(nameOf))).filter(
    ({ file }) => !files.includes(file),
  );
  const imports = mentions.filter(({ text }) => /^\s*(import|from)\s/.test(text));
  return files.filter(
    (file) => usageOf(file, mentions).namers.length === 0 && !mayUseFile(imports, file, [nameOf(file)]),
  );
}

/** The files that differ between each of the trees and one more. A tree that is no longer stored is left out. */
async function differencesFrom(
  store: ObjectStore,
  trees: string[],
  tree: string,
): Promise<Map<string, string[]>> {
  const input = trees.map((each) => `${each} ${tree}\n`).join('');
  const listing = await store
    .git(['-c', 'core.quotePath=false', 'diff-tree', '--stdin', '-r', '--name-status'], { input })
    .catch(() => '');
  const differences = new Map<string, string[]>();
  let files: string[] = [];
  for (const line of listing.split('\n')) {
    if (line.includes('\t')) files.push(line.slice(line.indexOf('\t') + 1));
    else differences.set(line.split(' ')[0] ?? '', (files = []));
  }
  return differences;
}

/** The `code` of each of these checks whose tree differs from the snapshot's only in scratch scripts and prose. */
export async function codesBesideScratch(
  store: ObjectStore,
  snapshot: Snapshot,
  checks: CheckFacts[],
  scripts: string[],
): Promise<string[]> {
  if (scripts.length === 0 || checks.length === 0) return [];
  const trees = [...new Set(checks.map((check) => check.snapshot.tree))];
  const near = [...(await differencesFrom(store, trees, snapshot.tree))].filter(([, files]) =>
    files.every((file) => scripts.includes(file) || isProse(file)),
  );
  const unused = await unusedAmong(store, snapshot.commit, [...new Set(near.flatMap(([, files]) => files))]);
  const alike = near.flatMap(([tree, files]) => (files.every((file) => unused.includes(file)) ? tree : []));
  return [...new Set(checks.flatMap((check) => (alike.includes(check.snapshot.tree) ? check.code : [])))];
}
