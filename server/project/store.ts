import { randomUUID } from 'node:crypto';
import { appendFileSync, mkdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { decodeText, entriesIn, readText, statsOf } from '../platform/files';
import { toPosix } from '../platform/paths';
import { shortHash } from '../platform/text';
import { entriesOf, git, gitBytes, GitFailure, type GitOptions } from './git';
import type { Repository } from './repository';

/** A file in some state of the project. One that we made up carries its `text`, and has no object. */
export interface FileEntry {
  mode: string;
  oid: string;
  text?: string;
}

/** A whole state of the project, by `/` path. The files of submodules are listed like any other. */
export type FileSet = ReadonlyMap<string, FileEntry>;

const LARGEST_STORE = 2 ** 30;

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

/** Our own git objects. It reads the user's objects as alternates and never writes among them. */
export class ObjectStore {
  readonly directory: string;
  private readonly listings = new Map<string, Promise<FileSet>>();
  /** Those known to exist. */
  private readonly commits = new Set<string>();
  private readonly texts = new Map<string, string>();

  constructor(readonly repository: Repository) {
    this.directory = path.join(repository.stateDir, 'objects');
    mkdirSync(path.join(this.directory, 'info'), { recursive: true, mode: 0o700 });
    this.borrowFrom(path.join(repository.commonDir, 'objects'));
  }

  borrowFrom(objects: string): void {
    const file = path.join(this.directory, 'info', 'alternates');
    // A relative path survives a move of the project.
    const line = toPosix(path.relative(this.directory, objects));
    if (!readText(file)?.split('\n').includes(line)) appendFileSync(file, `${line}\n`);
  }

  /** Removes the largest objects until the rest fit under `cap`. Those of the last hour may be in use, and stay. */
  trim(cap = LARGEST_STORE): void {
    const filesIn = (folder: string): string[] =>
      entriesIn(folder).flatMap((entry) => {
        const file = path.join(folder, entry.name);
        return entry.isDirectory() ? filesIn(file) : file;
      });
    const objects = [this.directory, path.join(this.repository.stateDir, 'lfs')]
      .flatMap(filesIn)
      .filter((file) => /^[\da-f]{38,}$/.test(path.basename(file)))
      .map((file) => ({ file, stats: statsOf(file) }))
      .map(({ file, stats }) => ({ file, size: stats?.size ?? 0, time: stats?.mtimeMs ?? 0 }));
    let total = objects.reduce((sum, { size }) => sum + size, 0);
    for (const { file, size, time } of objects.sort((a, b) => b.size - a.size)) {
      if (total <= cap) return;
      if (Date.now() - time < 3600_000) continue;
      rmSync(file, { force: true });
      total -= size;
    }
  }

  /** Runs git on this store, at the root unless `cwd` names a submodule. */
  git(args: string[], options: GitOptions & { cwd?: string } = {}): Promise<string> {
    // Git LFS keeps what it filters. Its storage is ours too, and it finds the user's beside the alternate.
    const { stateDir, commonDir, root } = this.repository;
    const env = {
      GIT_ALTERNATE_OBJECT_DIRECTORIES: JSON.stringify(path.join(commonDir, 'objects')),
      ...options.env,
    };
    const ownLfs = ['-c', `lfs.storage=${path.join(stateDir, 'lfs')}`];
    return git(options.cwd ?? root, [...ownLfs, ...args], this.onStore({ ...options, env }));
  }

  private onStore(options: GitOptions): GitOptions {
    return { ...options, env: { GIT_OBJECT_DIRECTORY: this.directory, ...options.env } };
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
    const commit = this.commits.has(ref) ? ref : await this.git(args, { accept: [1, 128] });
    if (commit) this.commits.add(commit);
    return commit || undefined;
  }

  /** `commit` must be an id, since the answer is remembered. */
  files(commit: string): Promise<FileSet> {
    const listing = this.listings.get(commit) ?? this.list(commit);
    this.listings.set(commit, listing);
    return listing;
  }

  private async list(commit: string): Promise<FileSet> {
    const files = new Map<string, FileEntry>();
    for (const line of entriesOf(await this.git(['ls-tree', '-r', '-z', '--full-tree', commit]))) {
      const tab = line.indexOf('\t');
      const entry = { mode: line.slice(0, 6), oid: line.slice(line.lastIndexOf(' ', tab) + 1, tab) };
      const file = line.slice(tab + 1);
      const inner = entry.mode === SUBMODULE_MODE ? await this.submoduleFiles(entry.oid) : undefined;
      if (!inner) files.set(file, entry);
      for (const [innerFile, innerEntry] of inner ?? []) files.set(`${file}/${innerFile}`, innerEntry);
    }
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
      const batch = await gitBytes(this.repository.root, ['cat-file', '--batch'], this.onStore({ input }));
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
