import { existsSync, lstatSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../platform/errors';
import { entriesOf } from './git';
import { withIndexCopy } from './index-copy';
import { isPrivateOnDisk } from './private-files';
import { findRepository, type Repository } from './repository';
import { PRIVATE_INDEX, SUBMODULE_MODE, type ObjectStore } from './store';

/** The working tree at one moment, kept in our own object store. */
export interface Snapshot {
  /** The same tree on the same HEAD always gives the same commit. */
  commit: string;
  tree: string;
  /** What HEAD was. */
  head: string;
  takenAt: number;
  /** What lay on disk but is not in the commit: ignored files, and folders with a final `/`. */
  unstored: string[];
  /** The untracked settings and key files that git does not ignore. They are among what is `unstored`. */
  privateFiles?: string[];
}

export const NO_COMMITS =
  'This repository has no commits yet, so there is no earlier code to replay on. Commit the code as it was before the change.';

/** Never stored, even where the project forgot to ignore them. */
const NEVER_STORED = [
  'node_modules',
  '__pycache__',
  '.venv',
  'venv/',
  '.tox',
  '.pytest_cache',
  '.nyc_output',
  '*.egg-info',
  '.gradle',
];
/** The flags of `git ls-files` that leave out what is ignored or never stored. */
export const SOURCE_ONLY = ['--exclude-standard', ...NEVER_STORED.map((name) => `--exclude=${name}`)];
/** An untracked file by which a build folder or a virtual environment shows, whatever its name. */
const TOOL_FOLDER_MARK = /^\? (.+\/)(CMakeCache\.txt|CACHEDIR\.TAG|pyvenv\.cfg)$/;
export const LARGEST_UNTRACKED_FILE = 20 * 2 ** 20;

const FIXED_IDENTITY = Object.fromEntries(
  ['AUTHOR', 'COMMITTER'].flatMap((role) => [
    [`GIT_${role}_NAME`, 'Probative'],
    [`GIT_${role}_EMAIL`, 'snapshot@probative.invalid'],
    [`GIT_${role}_DATE`, '@1000000000 +0000'],
  ]),
);

function isStorable(root: string, file: string): boolean {
  const stats = file.endsWith('/') ? undefined : lstatSync(path.join(root, file), { throwIfNoEntry: false });
  return stats !== undefined && stats.size <= LARGEST_UNTRACKED_FILE;
}

/** Sorts the lines of `ls-files -t`. Every tracked file is stored, and the untracked ones that are source. */
function sortFiles(root: string, lines: string[]): { changed: string[]; privateFiles: string[] } {
  const toolFolders = lines.flatMap((line) => TOOL_FOLDER_MARK.exec(line)?.[1] ?? []);
  const isSource = (file: string): boolean =>
    !toolFolders.some((folder) => file.startsWith(folder)) && isStorable(root, file);
  const changed: string[] = [];
  const privateFiles: string[] = [];
  for (const line of lines) {
    const file = line.slice(2);
    if (line[0] !== '?') changed.push(file);
    else if (isSource(file)) (isPrivateOnDisk(root, file) ? privateFiles : changed).push(file);
  }
  return { changed, privateFiles };
}

type LeftOut = Required<Pick<Snapshot, 'unstored' | 'privateFiles'>>;

type IndexGit = (args: string[], input?: string) => Promise<string>;

/** Points each checked-out submodule at a snapshot of its own, and gives what those left unstored. */
async function storeSubmodules(store: ObjectStore, root: string, git: IndexGit): Promise<LeftOut> {
  const leftOut: LeftOut = { unstored: [], privateFiles: [] };
  if (!existsSync(path.join(root, '.gitmodules'))) return leftOut;
  for (const line of entriesOf(await git(['ls-files', '--stage', '-z']))) {
    const folder = line.slice(line.indexOf('\t') + 1);
    if (!line.startsWith(SUBMODULE_MODE) || !existsSync(path.join(root, folder, '.git'))) continue;
    const submodule = await findRepository(path.join(root, folder));
    if (!submodule || submodule.root === root) continue;
    store.borrowFrom(path.join(submodule.commonDir, 'objects'));
    const inner = await storeWorkingTree(store, submodule);
    await git(['update-index', '-z', '--index-info'], `${SUBMODULE_MODE} ${inner.commit}\t${folder}\0`);
    for (const list of ['unstored', 'privateFiles'] as const)
      leftOut[list].push(...(inner[list] ?? []).map((file) => `${folder}/${file}`));
  }
  return leftOut;
}

const LIST_UNSTAGED = ['ls-files', '-z', '-t', '--modified', '--others', ...SOURCE_ONLY];

interface Unstaged {
  /** When the listing began. A file that was edited later may be missing from it. */
  at: number;
  /** The files that differ from the user's index, each behind a letter and a blank. `?` marks an untracked one. */
  listing: Promise<string>;
}

export function listUnstaged(store: ObjectStore): Unstaged {
  const at = Date.now();
  const listing = withIndexCopy(store, store.repository, (index) =>
    store.git([...PRIVATE_INDEX, ...LIST_UNSTAGED], { env: { GIT_INDEX_FILE: index } }),
  );
  return { at, listing };
}

export interface SnapshotOptions {
  /** The texts of files that are recorded although they are no longer on disk. */
  deleted?: Map<string, string>;
  /** The answer of `listUnstaged`, if the caller has only just asked for it. */
  unstaged?: Unstaged;
}

/** Records the working tree, untracked files included, without touching the user's index, refs or objects. */
export async function takeSnapshot(store: ObjectStore, options: SnapshotOptions = {}): Promise<Snapshot> {
  const { repository } = store;
  const start = Date.now();
  try {
    const snapshot = await storeWorkingTree(store, repository, options);
    await store.repairIfDamaged(snapshot.commit);
    if (!(await store.wasRepairedSince(start))) return snapshot;
  } catch (error) {
    if (!(await store.wasRepairedSince(start))) throw error;
  }
  // The repair may have removed damaged objects that the first attempt counted on.
  return storeWorkingTree(store, repository, { deleted: options.deleted });
}

function storeWorkingTree(
  store: ObjectStore,
  repository: Repository,
  { deleted, unstaged }: SnapshotOptions = {},
): Promise<Snapshot> {
  const takenAt = unstaged?.at ?? Date.now();
  const { root } = repository;
  return withIndexCopy(store, repository, async (index) => {
    const git: IndexGit = (args, input) =>
      store.git([...PRIVATE_INDEX, ...args], {
        cwd: root,
        input,
        env: { GIT_INDEX_FILE: index, ...FIXED_IDENTITY },
      });

    const [head, listing] = await Promise.all([
      store.git(['rev-parse', '--verify', '--quiet', 'HEAD'], { cwd: root, accept: [1] }),
      unstaged?.listing ?? git(LIST_UNSTAGED),
    ]);
    if (!head) {
      throw new UserError(NO_COMMITS);
    }
    const { changed, privateFiles } = sortFiles(root, entriesOf(listing));
    if (changed.length > 0) {
      const input = changed.map((file) => `${file}\0`).join('');
      await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], input);
    }
    for (const [file, text] of deleted ?? []) {
      const oid = await git(['hash-object', '-w', '--stdin'], text);
      await git(['update-index', '--add', '--cacheinfo', '100755', oid, file]);
    }
    const inSubmodules = await storeSubmodules(store, root, git);

    const storeCommit = async (): Promise<{ tree: string; commit: string }> => {
      const tree = await git(['write-tree']);
      return {
        tree,
        commit: await git(['commit-tree', '--no-gpg-sign', '-p', head, '-m', 'Snapshot', tree]),
      };
    };
    const [stored, others] = await Promise.all([
      storeCommit(),
      git(['ls-files', '-z', '--others', '--directory']),
    ]);
    store.noteCommits(head, stored.commit);
    privateFiles.push(...inSubmodules.privateFiles);
    return {
      ...stored,
      head,
      takenAt,
      unstored: [...entriesOf(others), ...inSubmodules.unstored],
      ...(privateFiles.length > 0 && { privateFiles }),
    };
  });
}
