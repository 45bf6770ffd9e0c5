// Scripts that an agent writes, runs and deletes. They are no part of the change, and their coming and going outdates nothing.
import { existsSync } from 'node:fs';
import path from 'node:path';
import { mentionsAmong } from '../change/classify';
import { isNamedLikeTests, isProse, testFolderOf } from '../change/sides';
import { usageOf } from '../change/usage';
import { LANGUAGES } from '../languages';
import type { CheckFacts } from '../ledger/records';
import { relativeInside } from '../platform/paths';
import { escapeRegExp } from '../platform/text';
import { linesInWorkingTree, linesWithWords, type Line } from '../project/name-index';
import type { Snapshot } from '../project/snapshot';
import { differingPaths, type ObjectStore } from '../project/store';
import type { CheckPlan } from '../shell/plan';
import { OWN_RUNNER, scriptFile } from '../shell/roles';

const isScript = (file: string): boolean =>
  /\.(sh|bash|rb|pl|php)$/.test(file) || LANGUAGES.some((language) => language.owns(file));

/** The uncommitted source files that a check's command names, outside and inside folders of tests. */
export async function newScriptsOf(
  store: ObjectStore,
  { invocations }: CheckPlan,
  { commit, head }: Snapshot,
): Promise<Pick<CheckFacts, 'scripts' | 'newTests'>> {
  const named = invocations
    .flatMap(({ argv, directory }) =>
      argv.flatMap((arg) => relativeInside(store.repository.root, path.resolve(directory, arg)) ?? []),
    )
    .filter(isScript);
  if (named.length === 0) return {};
  const [present, committed] = await Promise.all([store.files(commit), store.files(head)]);
  const added = named.filter((file) => present.has(file) && !committed.has(file));
  const [scripts, newTests] = [added.filter((file) => !testFolderOf(file)), added.filter(testFolderOf)];
  return { ...(scripts.length > 0 && { scripts }), ...(newTests.length > 0 && { newTests }) };
}

/** Whether the plan runs a script of the project's tests, and none of these scratch scripts. */
export function runsTestScript(
  { kind, invocations }: CheckPlan,
  root: string,
  scratch: string[] = [],
): boolean {
  return invocations.some(({ argv, directory }) => {
    const file = kind === 'script' && relativeInside(root, path.resolve(directory, scriptFile(argv) ?? ''));
    if (!file || scratch.includes(file) || !existsSync(path.join(root, file))) return false;
    return OWN_RUNNER.test(file) || isNamedLikeTests(file) || testFolderOf(file) !== undefined;
  });
}

/** Those of the files that no other code imports or names. `search` finds the lines that hold some words. */
async function unusedAmong(files: string[], search: (words: string[]) => Promise<Line[]>): Promise<string[]> {
  if (files.length === 0) return [];
  const nameOf = (file: string): string => path.posix.parse(file).name;
  const mentions = mentionsAmong(await search(files.map(nameOf)), LANGUAGES).filter(
    ({ file }) => !files.includes(file),
  );
  // A sentence in a docstring may start with "from" too.
  const imports = mentions.filter(({ text }) => /^\s*(import|from \S+ import)\s/.test(text));
  return files.filter((file) => {
    // Code can import a file at the root only by its bare name.
    const prefix = file.includes('/')
      ? '[\\s./]'
      : '(^\\s*(import|from)\\s+|^\\s*import .*, *|from \\. import .*)\\.?';
    const imported = new RegExp(`${prefix}${escapeRegExp(nameOf(file))}(?![\\w-])`);
    return usageOf(file, mentions).namers.length === 0 && !imports.some(({ text }) => imported.test(text));
  });
}

/**
 * The scratch files in a check's snapshot: those of `scripts` that no code uses, and the new modules beside its own
 * script that only this script uses. Where no older code has changed, such a module is the change itself.
 */
export async function scratchFilesOf(
  store: ObjectStore,
  check: CheckFacts,
  scripts: string[],
): Promise<string[]> {
  const { commit, head } = check.snapshot;
  const own = check.kind === 'script' ? (check.scripts ?? []) : [];
  const search = (words: string[]): Promise<Line[]> => linesWithWords(store, commit, words);
  if (own.length === 0) return unusedAmong(scripts, search);
  const [present, committed] = await Promise.all([store.files(commit), store.files(head)]);
  const changed = differingPaths(committed, present).filter((file) => isScript(file) && !testFolderOf(file));
  const words = (await store.read(own.map((file) => present.get(file)))).join('\n').split(/[^\w-]+/);
  const isHelper = (file: string): boolean =>
    !committed.has(file) &&
    own.some((script) => path.posix.dirname(script) === path.posix.dirname(file)) &&
    words.includes(path.posix.parse(file).name);
  const helpers = changed.some((file) => committed.has(file)) ? changed.filter(isHelper) : [];
  return unusedAmong([...new Set([...scripts, ...helpers])], search);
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

/**
 * The `code` of each check whose tree differs from the working tree's snapshot only in scratch scripts and prose. For
 * what a script has shown, tests may differ too, and so may uncommitted files that have since been deleted.
 */
export async function codesBesideScratch(
  store: ObjectStore,
  snapshot: Snapshot,
  checks: CheckFacts[],
  scripts: string[],
): Promise<Pick<CheckFacts, 'alike' | 'alikeForScripts' | 'discarded'>> {
  if (
    checks.length === 0 ||
    (scripts.length === 0 && checks.every(({ kind, newTests }) => kind !== 'script' && !newTests))
  )
    return {};
  const trees = [...new Set(checks.map((check) => check.snapshot.tree))];
  const [differences, present, committed] = await Promise.all([
    differencesFrom(store, trees, snapshot.tree),
    store.files(snapshot.commit),
    store.files(snapshot.head),
  ]);
  const isGone = (file: string): boolean => !present.has(file) && !committed.has(file);
  // A draft at the root may never have been run. A runner finds tests and settings there without being told.
  const wasDraft = (file: string): boolean =>
    isGone(file) && isScript(file) && !/\/|conf|setup/.test(file) && !isNamedLikeTests(file);
  const mayBeScratch = (file: string): boolean => scripts.includes(file) || isProse(file) || wasDraft(file);
  const isNoProduction = (file: string): boolean =>
    isGone(file) || isNamedLikeTests(file) || testFolderOf(file)?.certain === true;
  const near = [...differences.values()].filter((files) =>
    files.every((file) => mayBeScratch(file) || isNoProduction(file)),
  );
  const unused = await unusedAmong([...new Set(near.flat())].filter(mayBeScratch), (words) =>
    linesInWorkingTree(store, present, words),
  );
  const codesWhere = (mayDiffer: (file: string) => boolean): string[] | undefined => {
    const alike = checks.filter((check) => differences.get(check.snapshot.tree)?.every(mayDiffer));
    return alike.length > 0 ? [...new Set(alike.map(({ code }) => code))] : undefined;
  };
  const alikeForScripts = codesWhere((file) => unused.includes(file) || isNoProduction(file));
  const discarded = checks.filter(
    ({ code, newTests }) => newTests?.every(isGone) && alikeForScripts?.includes(code),
  );
  return {
    alike: codesWhere((file) => unused.includes(file)),
    alikeForScripts,
    discarded: discarded.length > 0 ? discarded.map(({ id }) => id) : undefined,
  };
}
