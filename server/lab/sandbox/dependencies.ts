import { constants, mkdirSync, realpathSync, type Stats } from 'node:fs';
import { copyFile } from 'node:fs/promises';
import path from 'node:path';
import { cloneFolder } from '../../platform/copies';
import { entriesIn, namesIn, remove, statsOf } from '../../platform/files';
import { relativeInside } from '../../platform/paths';
import type { Borrowed } from './borrowed';
import { copyBorrowedFile, isCurrentCopy, isUnreadable, mirrorLink, pacer, stampCopy } from './copy';
import type { Relocation } from './relocation';

const COPIES_AT_ONCE = 64;

/** A dependency folder that is a link to somewhere else is copied all the same, since a link would let writes through. */
function sourceOf(root: string, folder: string): string {
  const source = path.join(root, folder);
  try {
    const real = realpathSync.native(source);
    return relativeInside(root, real) === undefined ? real : source;
  } catch {
    return source;
  }
}

/** Changes whenever a package manager has worked in these folders, and costs next to nothing. */
export function dependencyStamp(root: string, folders: string[]): string {
  const stamp = (source: string, depth: number): string[] =>
    namesIn(source).flatMap((name) => {
      const file = path.join(source, name);
      if (/^\.(cache|vite\S*|tmp)$|^__pycache__$/.test(name)) return [];
      const isLayout = depth < 3 && /^(lib|Lib|python[\d.]+|site-packages)$/.test(name);
      return isLayout ? stamp(file, depth + 1) : `${name} ${statsOf(file)?.mtimeMs}`;
    });
  return folders.map((folder) => [folder, ...stamp(sourceOf(root, folder), 0)].join('\n')).join('\n');
}

/** Compares the sandbox's installed packages with the user's, file by file, and mends them unless told only to look. */
export class DependencyMirror {
  bytes = 0;
  entries = 0;
  differs = false;
  /** The files written after `recentSince`, with their times. */
  readonly recent = new Map<string, number>();
  recentSince = Infinity;
  private readonly pace = pacer();
  /** A cloned folder has the user's caches, and shims that are not relocated yet. */
  private isFreshClone = false;
  clone = cloneFolder;
  private copies: Promise<void>[] = [];

  /** With `lookingSince`, nothing is written, and what a run has changed since that time is passed over. */
  constructor(
    private readonly borrowed: Pick<Borrowed, 'dependencies' | 'rules'>,
    private readonly relocation: Relocation,
    private readonly signal: AbortSignal | undefined,
    private readonly lookingSince?: number,
  ) {}

  async mirror(): Promise<this> {
    const { from, to } = this.relocation;
    try {
      for (const folder of this.borrowed.dependencies) {
        const source = sourceOf(from, folder);
        const target = path.join(to, folder);
        if (this.applies) mkdirSync(path.dirname(target), { recursive: true });
        const stats = statsOf(source);
        this.isFreshClone =
          this.applies &&
          stats?.isDirectory() === true &&
          !statsOf(target) &&
          (await this.clone(source, target));
        if (stats) await this.mirrorEntry(folder, source, target, stats, statsOf(target));
      }
    } finally {
      await Promise.all(this.copies);
    }
    return this;
  }

  private get applies(): boolean {
    return this.lookingSince === undefined;
  }

  private async mirrorFolder(folder: string, source: string, target: string, isNew: boolean): Promise<void> {
    this.signal?.throwIfAborted();
    if (isNew) mkdirSync(target);
    const unclaimed = new Set(isNew || !this.applies ? [] : namesIn(target));
    for (const entry of entriesIn(source)) {
      const file = `${folder}/${entry.name}`;
      if (entry.isDirectory() && this.isLeftAlone(file)) {
        if (this.isFreshClone) remove(path.join(target, entry.name));
        continue;
      }
      unclaimed.delete(entry.name);
      const [from, to] = [source + path.sep + entry.name, target + path.sep + entry.name];
      const stats = statsOf(from);
      const pending = stats && this.mirrorEntry(file, from, to, stats, isNew ? undefined : statsOf(to));
      if (pending) await pending;
    }
    for (const name of unclaimed) if (!this.isLeftAlone(`${folder}/${name}`)) remove(path.join(target, name));
    await this.pace();
  }

  /** Caches among the packages are the sandbox's own. */
  private isLeftAlone(file: string): boolean {
    return (
      /\/[._][^/]*$/.test(file) &&
      ['own', 'never'].includes(this.borrowed.rules.borrowing(file, this.relocation.from) ?? '')
    );
  }

  private mirrorEntry(
    file: string,
    source: string,
    target: string,
    stats: Stats,
    copy: Stats | undefined,
  ): Promise<void> | undefined {
    this.entries += 1;
    this.bytes += stats.size;
    if (stats.mtimeMs >= this.recentSince && stats.isFile()) this.recent.set(file, stats.mtimeMs);
    if (stats.isSymbolicLink()) {
      // A relative link is judged from its place in the project, even where the folder really lies elsewhere.
      return void (
        mirrorLink(path.join(this.relocation.from, file), target, this.relocation, this.applies) &&
        (this.differs = true)
      );
    }
    const isRelocated = stats.isFile() && this.borrowed.rules.holdsPaths(file);
    if (stats.isDirectory() && copy?.isDirectory()) return this.mirrorFolder(file, source, target, false);
    const isCurrent = isCurrentCopy(stats, copy, isRelocated) && !(isRelocated && this.isFreshClone);
    if (!stats.isDirectory() && (!stats.isFile() || isCurrent)) return undefined;
    if (this.lookingSince !== undefined)
      return void (this.differs ||= (copy?.ctimeMs ?? 0) < this.lookingSince);

    this.differs = true;
    if (copy) remove(target);
    if (stats.isDirectory()) return this.mirrorFolder(file, source, target, true);
    if (isRelocated) return void copyBorrowedFile(source, target, stats, this.relocation);
    return this.startCopy(source, target, stats);
  }

  private startCopy(source: string, target: string, stats: Stats): Promise<void> | undefined {
    const copying = copyFile(source, target, constants.COPYFILE_FICLONE).then(
      () => stampCopy(target, stats),
      (error: unknown) => {
        if (!isUnreadable(error)) throw error;
      },
    );
    // Its failure is reported when its batch is awaited.
    copying.catch(() => undefined);
    this.copies.push(copying);
    return this.copies.length < 2 * COPIES_AT_ONCE
      ? undefined
      : Promise.all(this.copies.splice(0, COPIES_AT_ONCE)).then();
  }
}
