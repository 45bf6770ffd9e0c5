import { randomUUID } from 'node:crypto';
import { accessSync, appendFileSync, constants, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import QuickLRU from 'quick-lru';
import { messageOf, codeOf, UserError } from '../platform/errors';
import { decodeText, namesIn, readText, statsOf, writeAtomically } from '../platform/files';
import { lock } from '../platform/lock';
import { toPosix } from '../platform/paths';
import { shortHash } from '../platform/text';
import { entriesOf, gitBytes, GitFailure, textOf, type GitOptions } from './git';
import { LooseObjects } from './loose-objects';
import { DAMAGE_MESSAGE, repairObjects } from './repair';
import type { Repository } from './repository';
import { cleanUpStamp, readRemovedFiles, writeStoreFormat } from './store-format';

/** A file in some state of the project. One that we made up carries its `text`, and has no object. */
export interface FileEntry {
  mode: string;
  oid: string;
  text?: string;
}

/** A whole state of the project, by `/` path. The files of submodules are listed like any other. */
export type FileSet = ReadonlyMap<string, FileEntry>;

type StoreGitOptions = GitOptions & { cwd?: string };

/** A larger object is not checked ahead of its use, which would slow every snapshot. */
const LARGEST_CHECKED_AHEAD = 256 * 2 ** 10;

/** Listings that all stores of this process share. Most operations need HEAD and the last snapshot again. */
const recentListings = new QuickLRU<string, FileSet>({ maxSize: 3 });

const goneMessage = (commit: string): string =>
  `The snapshot or commit ${commit.slice(0, 7)} is gone, because it was damaged or too old. Run the check again.`;

export const SYMLINK_MODE = '120000';
export const SUBMODULE_MODE = '160000';

export function textEntry(text: string, mode = '100644'): FileEntry {
  return { mode, oid: `text-${shortHash(text)}`, text };
}

/** `files` with these texts written over it. A text of `undefined` removes the file. */
export function withTexts(files: FileSet, texts: Iterable<[string, string | undefined]>): FileSet {
  const edited = new Map(files);
  for (const [file, text] of texts) {
    if (text === undefined) edited.delete(file);
    else edited.set(file, textEntry(text, files.get(file)?.mode));
  }
  return edited;
}

/** The paths at which two states differ, sorted. */
export function differingPaths(before: FileSet, after: FileSet): string[] {
  const paths = [...before.keys()].filter((file) => !after.has(file));
  for (const [file, entry] of after) {
    const earlier = before.get(file);
    if (earlier?.oid !== entry.oid || earlier.mode !== entry.mode) paths.push(file);
  }
  return paths.sort();
}

/** Makes a folder of the store, and returns whether it is new. Agents' sandboxes often keep `.git` read-only. */
function makeWritable(folder: string): boolean {
  try {
    const isNew = mkdirSync(folder, { recursive: true, mode: 0o700 }) !== undefined;
    accessSync(folder, constants.W_OK);
    return isNew;
  } catch (error) {
    if (!/^(EROFS|EACCES|EPERM|ENOENT)$/.test(codeOf(error) ?? '')) throw error;
    throw new UserError(
      `Probative keeps its records in the repository's git folder, and can't write to ${folder}. Inside an agent's sandbox, use Probative's MCP tools, which run outside it.`,
    );
  }
}

/** Our own git objects. It reads the user's objects as alternates and never writes among them. */
export class ObjectStore {
  readonly directory: string;
  readonly objects: LooseObjects;
  private readonly repairLock: string;
  private readonly listings = new Map<string, Promise<FileSet>>();
  /** Those known to exist. */
  private readonly commits = new Set<string>();
  private readonly texts = new Map<string, string>();

  constructor(readonly repository: Repository) {
    this.directory = path.join(repository.stateDir, 'objects');
    this.objects = new LooseObjects(this.directory);
    this.repairLock = path.join(repository.stateDir, 'repairing');
    const isNew = makeWritable(path.join(this.directory, 'info'));
    if (isNew) {
      writeAtomically(cleanUpStamp(repository.stateDir), '');
      writeStoreFormat(repository.stateDir, {});
    }
    this.borrowFrom(path.join(repository.commonDir, 'objects'));
  }

  borrowFrom(objects: string): void {
    const file = path.join(this.directory, 'info', 'alternates');
    // A relative path survives a move of the project.
    const line = toPosix(path.relative(this.directory, objects));
    const text = readText(file) ?? '';
    const isDamaged = text.includes('\0') || (text !== '' && !text.endsWith('\n'));
    if (isDamaged) writeAtomically(file, `${line}\n`);
    else if (!text.split('\n').includes(line)) appendFileSync(file, `${line}\n`);
  }

  /** Runs git on this store, at the root unless `cwd` names a submodule. */
  async git(args: string[], options: StoreGitOptions = {}): Promise<string> {
    return textOf(await this.runRepairing(args, options));
  }

  /** If git meets a damaged object, this repairs the store and runs the command once more. */
  private async runRepairing(args: string[], options: StoreGitOptions): Promise<Buffer> {
    let errors = '';
    const attempt = this.run(args, { ...options, onErrorOutput: (text) => (errors = text) });
    await attempt.catch(() => undefined);
    if (!DAMAGE_MESSAGE.test(errors)) return attempt;
    await this.repair();
    return this.run(args, options);
  }

  private run(args: string[], options: StoreGitOptions = {}): Promise<Buffer> {
    // Git LFS keeps what it filters. Its storage is ours too, and it finds the user's beside the alternate.
    const { stateDir, commonDir, root } = this.repository;
    const env = {
      GIT_OBJECT_DIRECTORY: this.directory,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(path.join(commonDir, 'objects')),
      ...options.env,
    };
    const ownLfs = ['-c', `lfs.storage=${path.join(stateDir, 'lfs')}`];
    return gitBytes(options.cwd ?? root, [...ownLfs, ...args], { ...options, env });
  }

  private async repair(): Promise<void> {
    const { root } = this.repository;
    const release = await lock(this.repairLock);
    try {
      await repairObjects(this.objects, async (args, options) => textOf(await this.run(args, options)), root);
    } finally {
      this.commits.clear();
      this.listings.clear();
      release();
    }
  }

  /** Whether any process may have repaired the store since `time`. This waits for a repair that is under way. */
  async wasRepairedSince(time: number): Promise<boolean> {
    if (namesIn(this.repairLock).length > 0) (await lock(this.repairLock))();
    // Taking and releasing the lock sets its folder's time, which some file systems round to two seconds.
    return (statsOf(this.repairLock)?.mtimeMs ?? 0) >= time - 2000;
  }

  /** Repairs the store if a snapshot needs a damaged object. The snapshot may be gone afterwards. */
  async repairIfDamaged(commit: string): Promise<void> {
    if (this.objects.damagedIn(commit, LARGEST_CHECKED_AHEAD).length > 0) await this.repair();
  }

  /** The private files that an earlier release stored in this snapshot, and that have since been removed from it. */
  removedFrom(commit: string): string[] {
    return readRemovedFiles(this.repository.stateDir)?.[commit] ?? [];
  }

  /** Lends the path of an index file that nothing else uses. */
  async withIndex<T>(use: (index: string) => Promise<T>): Promise<T> {
    const index = path.join(this.repository.stateDir, `index-${randomUUID()}.tmp`);
    try {
      return await use(index);
    } finally {
      rmSync(index, { force: true });
    }
  }

  /** Spares `resolve` a look for commits that have just been made or named by git. */
  noteCommits(...commits: string[]): void {
    for (const commit of commits) this.commits.add(commit);
  }

  /** The full id of the commit that `ref` names, if any. */
  async resolve(ref: string): Promise<string | undefined> {
    const args = ['rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`];
    if (!this.commits.has(ref) && /^[\da-f]{40,64}$/.test(ref)) await this.repairIfDamaged(ref);
    const commit = this.commits.has(ref) ? ref : await this.git(args, { accept: [1, 128] });
    if (commit) this.commits.add(commit);
    return commit || undefined;
  }

  /** `commit` must be an id, since the answer is remembered. */
  files(commit: string): Promise<FileSet> {
    const listing = this.listings.get(commit) ?? this.listOnce(commit);
    this.listings.set(commit, listing);
    return listing;
  }

  /** Reuses a shared listing only if the commit is known to exist, and has no submodule that may be fetched later. */
  private async listOnce(commit: string): Promise<FileSet> {
    const key = JSON.stringify([this.directory, commit, this.removedFrom(commit)]);
    const files =
      (this.commits.has(commit) ? recentListings.get(key) : undefined) ?? (await this.list(commit));
    if (!files.has('.gitmodules')) recentListings.set(key, files);
    return files;
  }

  private async list(commit: string): Promise<FileSet> {
    const files = new Map<string, FileEntry>();
    const listing = await this.git(['ls-tree', '-r', '-z', '--full-tree', commit]).catch((error: unknown) => {
      throw /not a tree object/.test(messageOf(error)) ? new GitFailure(goneMessage(commit)) : error;
    });
    for (const line of entriesOf(listing)) {
      const tab = line.indexOf('\t');
      const entry = { mode: line.slice(0, 6), oid: line.slice(line.lastIndexOf(' ', tab) + 1, tab) };
      const file = line.slice(tab + 1);
      const inner = entry.mode === SUBMODULE_MODE ? await this.submoduleFiles(entry.oid) : undefined;
      if (!inner) files.set(file, entry);
      for (const [innerFile, innerEntry] of inner ?? []) files.set(`${file}/${innerFile}`, innerEntry);
    }
    for (const file of this.removedFrom(commit)) files.delete(file);
    return files;
  }

  /** Nothing for a submodule that was never fetched. */
  private submoduleFiles(commit: string): Promise<FileSet | undefined> {
    return this.files(commit).catch((error: unknown) => {
      if (error instanceof GitFailure) return undefined;
      throw error;
    });
  }

  /** The texts of these entries, read in one call of git. */
  async read(entries: (FileEntry | undefined)[]): Promise<(string | undefined)[]> {
    const unread = entries.flatMap((entry) =>
      entry && entry.text === undefined && !this.texts.has(entry.oid) ? entry.oid : [],
    );
    if (unread.length > 0) {
      const input = `${unread.join('\n')}\n`;
      const batch = await this.runRepairing(['cat-file', '--batch'], { input });
      for (let at = 0; at < batch.length;) {
        const start = batch.indexOf(10, at) + 1;
        const [oid = '', , size] = batch.toString('latin1', at, start - 1).split(' ');
        if (size !== undefined) this.texts.set(oid, decodeText(batch.subarray(start, start + Number(size))));
        at = size === undefined ? start : start + Number(size) + 1;
      }
    }
    return entries.map((entry) => entry && (entry.text ?? this.texts.get(entry.oid)));
  }

  async text(files: FileSet, file: string): Promise<string | undefined> {
    return (await this.read([files.get(file)]))[0];
  }

  /** Writes stored files under `folder` as the user's own checkout would, with their filters and line endings. */
  async checkOut(entries: [string, FileEntry][], folder: string): Promise<void> {
    if (entries.length === 0) return;
    await this.withIndex(async (index) => {
      const env = { GIT_INDEX_FILE: index };
      const input = entries.map(([file, { mode, oid }]) => `${mode} ${oid}\t${file}\0`).join('');
      await this.git([...PRIVATE_INDEX, 'update-index', '-z', '--index-info'], { env, input });
      await this.git(
        [...PRIVATE_INDEX, 'checkout-index', '--all', '--force', `--prefix=${toPosix(folder)}/`],
        { env },
      );
    });
  }
}

/** Settings under which an index of ours leaves nothing in the user's git directory. */
export const PRIVATE_INDEX = ['core.splitIndex=false', 'core.safecrlf=false', 'index.sparse=false'].flatMap(
  (setting) => ['-c', setting],
);
