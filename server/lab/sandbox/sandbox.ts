import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Barrier } from '../../platform/barrier';
import { namesIn, remove, statsOf } from '../../platform/files';
import { lock, type Release } from '../../platform/lock';
import { shortHash } from '../../platform/text';
import type { Snapshot } from '../../project/snapshot';
import type { FileSet, ObjectStore } from '../../project/store';
import type { UnwatchedFiles } from '../../project/unwatched';
import { privateFilesAmong, type Borrowed } from './borrowed';
import { pacer } from './copy';
import { DependencyMirror, dependencyStamp } from './dependencies';
import { gitDirectoryWriter } from './git-directory';
import { KeptBuilds } from './kept-builds';
import { notePrivateCopies, removePrivateCopies } from './private-copies';
import { ProjectProtection } from './protection';
import { recordsReads } from './read-watch';
import { Relocation } from './relocation';
import { evictSandboxes, type ProjectCache } from './project-cache';
import type { WarmRunner } from './warm-runner';
import { WorkTreeWriter, type Written } from './work-tree';

/** Up to this many entries, installed packages are compared before every run; above it, beside the first. */
const CHEAP_TO_COMPARE = 4000;
const STATE_VERSION = 1;

interface SandboxState {
  written: Written;
  /** Stored files are written differently behind a barrier. */
  writtenFor?: string;
  dependencies?: { stamp: string; entries: number; bytes: number };
}

export interface SandboxSource {
  store: ObjectStore;
  snapshot: Snapshot;
  candidate: FileSet;
  borrowed: Borrowed;
  barrier: Barrier | undefined;
  times: { firstEdit: number };
  unwatched: UnwatchedFiles;
  /** Other absolute paths by which the user reaches the project. */
  spellings: string[];
  env: NodeJS.ProcessEnv;
  signal?: AbortSignal;
}

/** A copy of the project in the user's cache folder, reused between replays. It guards files; it is no security boundary. */
export class Sandbox {
  readonly root: string;
  readonly relocation: Relocation;
  readonly protection: ProjectProtection;
  readonly builds: KeptBuilds;
  /** The runner that stayed after the last run. No other run starts beside it. */
  warm?: WarmRunner;
  /** The files among the installed packages that are newer than the change, with their times. Known after a run. */
  recentDependencies = new Map<string, number>();
  /** Called when an installed package is found to differ from its copy. */
  onChangedPackages?: () => void;
  private readonly state: SandboxState;
  private readonly stamp: string;
  private writeGitDirectory?: Promise<() => void>;
  private isCompared = false;
  private grew = false;

  private constructor(
    private readonly source: SandboxSource,
    private readonly cache: ProjectCache,
    private readonly release: Release,
  ) {
    const projectRoot = source.store.repository.root;
    // The same last name, since tests and tools often read it.
    this.root = path.join(cache.folder, 'tree', path.basename(projectRoot) || 'project');
    this.relocation = new Relocation(projectRoot, this.root, source.spellings);
    this.state = cache.read<SandboxState>('state', STATE_VERSION) ?? { written: {} };
    this.protection = new ProjectProtection(
      { ...source, repository: source.store.repository },
      this.root,
      cache.folder,
    );
    // A replay that was killed has left its temporary files.
    remove(this.protection.temporaryFolder);
    if (this.state.writtenFor !== this.protection.kind)
      Object.assign(this.state, { written: {}, writtenFor: this.protection.kind });
    this.builds = new KeptBuilds(cache, this.root, projectRoot, source.borrowed);
    this.stamp = shortHash(dependencyStamp(projectRoot, source.borrowed.dependencies));
    notePrivateCopies(
      cache,
      privateFilesAmong(projectRoot, source.borrowed).map((file) => path.join(this.root, file)),
    );
  }

  /** Waits while another replay of the same project has the sandbox. */
  static async open(source: SandboxSource, cache: ProjectCache, onWait: () => void): Promise<Sandbox> {
    return new Sandbox(source, cache, await lock(cache.lockFolder, source.signal, onWait));
  }

  get isCold(): boolean {
    return this.state.dependencies === undefined;
  }

  /** Whether the sandbox is still on disk. A user may clear the cache at any time. */
  get isIntact(): boolean {
    return (
      statsOf(path.join(this.cache.folder, 'state.json')) !== undefined && statsOf(this.root) !== undefined
    );
  }

  async checkOut(files: FileSet, withheld: ReadonlySet<string>, renewed: ReadonlySet<string>): Promise<void> {
    const { store, snapshot, candidate, borrowed, unwatched } = this.source;
    if (!statsOf(this.root)?.isDirectory()) {
      remove(this.root);
      delete this.state.dependencies;
    }
    mkdirSync(this.root, { recursive: true, mode: 0o700 });
    const writeGitDirectory = await (this.writeGitDirectory ??= gitDirectoryWriter(
      store.repository,
      snapshot.head,
      this.root,
      this.protection.viewOf(path.join(store.repository.commonDir, 'objects')),
    ));
    const writer = new WorkTreeWriter(
      {
        store,
        candidate,
        borrowed,
        unwatched,
        relocation: this.relocation,
        protection: this.protection,
        takenAt: snapshot.takenAt,
      },
      files,
      withheld,
    );
    await writer.write(this.state.written, renewed);
    this.state.written = writer.written;
    writeGitDirectory();
    const known = this.state.dependencies;
    if (known?.stamp !== this.stamp || known.entries <= CHEAP_TO_COMPARE) await this.mirrorDependencies();
    this.save();
  }

  private async compareDependencies(lookingSince?: number): Promise<DependencyMirror> {
    const { borrowed, signal, times } = this.source;
    const mirror = new DependencyMirror(borrowed, this.relocation, signal, lookingSince);
    mirror.recentSince = times.firstEdit;
    this.recentDependencies = mirror.recent;
    await mirror.mirror();
    if (mirror.differs) {
      this.builds.forget();
      this.onChangedPackages?.();
    }
    return mirror;
  }

  private async mirrorDependencies(): Promise<void> {
    if (this.state.dependencies?.stamp !== this.stamp) {
      delete this.state.dependencies;
      this.save();
    }
    const { entries, bytes, differs } = await this.compareDependencies();
    this.state.dependencies = { stamp: this.stamp, entries, bytes };
    this.isCompared = true;
    this.grew ||= differs;
  }

  /**
   * Once a replay, looks for a package edited in place, here or in the project, which no stamp shows. It is meant to
   * run beside the tests. True means that their run does not count, and that the next checkout mends the packages.
   */
  async findStaleDependencies(runStart: number): Promise<boolean> {
    if (this.isCompared) return false;
    this.isCompared = true;
    const { differs } = await this.compareDependencies(runStart);
    if (differs) delete this.state.dependencies;
    return differs;
  }

  async endWarmRunner(): Promise<void> {
    await this.warm?.end();
    this.warm = undefined;
  }

  /** Whether its file system records reads. */
  get recordsReads(): boolean {
    return recordsReads(this.cache.folder);
  }

  /** An empty folder outside the tree. */
  freshScratch(): string {
    const scratch = path.join(this.cache.folder, 'scratch');
    remove(scratch);
    mkdirSync(scratch, { recursive: true, mode: 0o700 });
    return scratch;
  }

  private save(): void {
    this.cache.write('state', STATE_VERSION, this.state);
  }

  async close(): Promise<void> {
    try {
      await this.endWarmRunner();
      removePrivateCopies(this.cache);
      for (const folder of [path.join(this.cache.folder, 'scratch'), this.protection.temporaryFolder])
        remove(folder);
      const { bytes, usedAt } = this.cache.usage;
      const isDue = this.grew || Date.now() - usedAt > 10 * 60_000;
      const weight = isDue
        ? (this.state.dependencies?.bytes ?? 0) + (await this.weighWithoutDependencies('', pacer()))
        : bytes;
      this.cache.usage = {
        bytes: weight,
        usedAt: isDue ? Date.now() : usedAt,
        projectRoot: this.relocation.from,
      };
      if (isDue) evictSandboxes(this.source.env);
    } finally {
      this.release();
    }
  }

  private async weighWithoutDependencies(
    file: string,
    pace: () => Promise<void> | undefined,
  ): Promise<number> {
    const stats = this.source.borrowed.dependencies.includes(file)
      ? undefined
      : statsOf(path.join(this.root, file));
    if (!stats?.isDirectory()) return stats?.size ?? 0;
    let bytes = 0;
    for (const name of namesIn(path.join(this.root, file)))
      bytes += await this.weighWithoutDependencies(path.posix.join(file, name), pace);
    await pace();
    return bytes;
  }
}
