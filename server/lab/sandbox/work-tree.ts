import { chmodSync, mkdirSync, readFileSync, readlinkSync, writeFileSync, type Stats } from 'node:fs';
import path from 'node:path';
import { linkTo } from '../../platform/copies';
import { namesIn, readText, remove, statsOf } from '../../platform/files';
import { foldersAbove } from '../../platform/paths';
import { objectId } from '../../project/loose-objects';
import {
  SUBMODULE_MODE,
  SYMLINK_MODE,
  type FileEntry,
  type FileSet,
  type ObjectStore,
} from '../../project/store';
import type { UnwatchedFiles } from '../../project/unwatched';
import type { Borrowed } from './borrowed';
import { copyBorrowedFile, isCurrentCopy, mirrorLink, pacer, relocateStoredFile, stampCopy } from './copy';
import type { ProjectProtection } from './protection';
import type { Relocation } from './relocation';

/** For each stored file in the sandbox: what we wrote there, and how it looked afterwards. */
export type Written = Record<string, string>;

export interface WorkTreeSource {
  store: ObjectStore;
  relocation: Relocation;
  protection: Pick<ProjectProtection, 'kind' | 'viewOf'>;
  candidate: FileSet;
  /** When the candidate was snapshotted. */
  takenAt: number;
  borrowed: Borrowed;
  unwatched: UnwatchedFiles;
}

const signature = (entry: FileEntry, stats: Stats): string =>
  `${entry.mode} ${entry.oid} ${stats.size} ${stats.mtimeMs} ${stats.mode}`;

const blobId = (bytes: Buffer, like: string): string => objectId(like, `blob ${bytes.length}\0`, bytes);

/** Brings the sandbox's files, installed packages aside, to one state, and undoes whatever a run did to them. */
export class WorkTreeWriter {
  readonly written: Written = Object.create(null) as Written;
  private readonly files: FileSet;
  private readonly present = new Map<string, Stats>();
  private readonly folders = new Set<string>();
  /** The files at the top of the folders that tools keep for themselves. */
  private readonly cached: string[] = [];
  private readonly passedOver: Set<string>;
  private readonly pace = pacer();

  constructor(
    private readonly source: WorkTreeSource,
    files: FileSet,
    private readonly withheld: ReadonlySet<string>,
  ) {
    const { absent } = source.unwatched;
    const { dependencies, linked, loose, privateFiles } = source.borrowed;
    // An earlier state may have its own version of a file that is private now.
    const isLeftOut = (file: string): boolean => absent.has(file) || privateFiles.has(file);
    this.files =
      absent.size + privateFiles.size === 0
        ? files
        : new Map([...files].filter(([file]) => !isLeftOut(file)));
    this.passedOver = new Set(['.git', ...dependencies]);
    for (const file of [...this.files.keys(), ...loose.keys(), ...dependencies, ...linked]) {
      if (this.folders.has(path.posix.dirname(file))) continue;
      for (const folder of foldersAbove(file)) this.folders.add(folder);
    }
    for (const [file, stats] of loose) if (stats.isDirectory()) this.folders.add(file);
    for (const [file, { mode }] of files) if (mode === SUBMODULE_MODE) this.folders.add(file);
  }

  private inSandbox = (file: string): string => path.join(this.source.relocation.to, file);
  private inProject = (file: string): string => path.join(this.source.relocation.from, file);

  /** `renewed` files are written even if they are right, so that a build takes them for newer than its output. */
  async write(earlier: Written, renewed: ReadonlySet<string>): Promise<void> {
    await this.sweep('');
    for (const folder of this.folders)
      if (!this.present.has(folder)) mkdirSync(this.inSandbox(folder), { recursive: true });
    await this.writeBorrowed();

    const fromGit: [string, FileEntry][] = [];
    const kept = new Set<string>();
    for (const [file, entry] of this.files) {
      if (entry.mode === SUBMODULE_MODE || this.folders.has(file)) continue;
      const stats = this.present.get(file);
      const isRenewed = renewed.has(file) || this.source.unwatched.edited.includes(file);
      if (stats && earlier[file] === signature(entry, stats) && !isRenewed) {
        this.written[file] = signature(entry, stats);
        kept.add(file);
        continue;
      }
      if (stats) remove(this.inSandbox(file));
      if (this.writeDirectly(file, entry)) this.record(file, entry);
      else fromGit.push([file, entry]);
      await this.pace();
    }
    for (const file of this.cached) {
      const source = this.source.borrowed.rules.compiledFrom(file);
      if (source !== undefined && !kept.has(source)) remove(this.inSandbox(file));
    }
    await this.source.store.checkOut(fromGit, this.source.relocation.to);
    for (const [file, entry] of fromGit) this.record(file, entry);
    // Renewed files get no bytecode, so that a run which uses one has to read it.
    const copied = Object.keys(this.written).filter((file) => !kept.has(file) && !renewed.has(file));
    this.source.borrowed.rules.copyCompiled(copied, this.source.relocation.from, this.source.relocation.to);
  }

  /** Notes what is there and removes what should not be, without following a link. */
  private async sweep(folder: string): Promise<void> {
    const { loose, linked, rules } = this.source.borrowed;
    for (const name of namesIn(this.inSandbox(folder))) {
      const file = folder ? `${folder}/${name}` : name;
      const stats = this.passedOver.has(file) ? undefined : statsOf(this.inSandbox(file));
      if (!stats) continue;
      const isWanted = this.folders.has(file)
        ? stats.isDirectory()
        : !stats.isDirectory() &&
          (this.files.has(file) || (loose.has(file) && !this.withheld.has(file)) || linked.includes(file));
      if (isWanted) this.present.set(file, stats);
      if (isWanted && stats.isDirectory()) await this.sweep(file);
      if (isWanted) continue;
      if (this.files.has(file) || rules.borrowing(file, this.source.relocation.from) !== 'own')
        remove(this.inSandbox(file));
      else if (stats.isDirectory())
        this.cached.push(...namesIn(this.inSandbox(file)).map((each) => `${file}/${each}`));
    }
    await this.pace();
  }

  private async writeBorrowed(): Promise<void> {
    const { borrowed, relocation } = this.source;
    for (const file of borrowed.linked) {
      remove(this.inSandbox(file));
      linkTo(this.source.protection.viewOf(this.inProject(file)), this.inSandbox(file), this.inProject(file));
    }
    for (const [file, stats] of borrowed.loose) {
      if (this.folders.has(file) || this.files.has(file) || this.withheld.has(file)) continue;
      if (stats.isSymbolicLink()) {
        if (statsOf(this.inProject(file))?.isSymbolicLink())
          mirrorLink(this.inProject(file), this.inSandbox(file), relocation);
      } else if (!isCurrentCopy(stats, this.present.get(file), true)) {
        remove(this.inSandbox(file));
        this.copyLoose(file, stats);
        await this.pace();
      }
    }
  }

  private copyLoose(file: string, stats: Stats): void {
    const [original, target] = [this.inProject(file), this.inSandbox(file)];
    const move = this.source.borrowed.rules.mover(file);
    if (!move) return copyBorrowedFile(original, target, stats, this.source.relocation);
    writeFileSync(target, move(readText(original) ?? '', path.dirname(original), path.dirname(target)));
    stampCopy(target, stats);
  }

  /** The user's own bytes are the truest copy, whatever filters and line endings apply, while the file is unchanged. */
  private writeDirectly(file: string, entry: FileEntry): boolean {
    const [original, target] = [this.inProject(file), this.inSandbox(file)];
    if (entry.text !== undefined) {
      writeFileSync(target, entry.text, { mode: entry.mode === '100755' ? 0o755 : 0o644 });
      return true;
    }
    const { candidate, takenAt } = this.source;
    const isCandidates = candidate.get(file)?.oid === entry.oid && candidate.get(file)?.mode === entry.mode;
    if (!isCandidates || entry.mode === SYMLINK_MODE || !statsOf(original)?.isFile()) return false;
    try {
      const bytes = readFileSync(original);
      const stats = statsOf(original);
      const mayDiffer = (stats?.ctimeMs ?? 0) >= takenAt - 50 && !this.source.unwatched.edited.includes(file);
      if (!stats || (mayDiffer && blobId(bytes, entry.oid) !== entry.oid)) return false;
      writeFileSync(target, bytes);
      chmodSync(target, stats.mode);
      return true;
    } catch {
      return false;
    }
  }

  private record(file: string, entry: FileEntry): void {
    const target = this.inSandbox(file);
    if (entry.mode === SYMLINK_MODE && statsOf(target)?.isSymbolicLink()) {
      const destination = this.source.relocation.linkTarget(this.inProject(file), readlinkSync(target));
      remove(target);
      linkTo(destination, target, this.inProject(file));
    }
    if (this.source.protection.kind !== 'mounted') relocateStoredFile(target, this.source.relocation);
    const stats = statsOf(target);
    // A hidden edit is not what its entry says.
    if (stats && !this.source.unwatched.edited.includes(file)) this.written[file] = signature(entry, stats);
  }
}
