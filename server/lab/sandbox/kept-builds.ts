// What a build made of one state, kept so that the next run on that state needs no build.
import { cpSync, mkdirSync, type Stats } from 'node:fs';
import path from 'node:path';
import { namesIn, remove, statsOf } from '../../platform/files';
import { hasPrivateName } from '../../project/private-files';
import type { Borrowed } from './borrowed';
import { pacer } from './copy';
import type { ProjectCache } from './project-cache';

const VERSION = 1;
const BUILDS_KEPT = 4;
const LARGEST_BUILD = 128 * 2 ** 20;

interface KeptBuild {
  key: string;
  /** Files, links and folders, parents first. */
  made: string[];
  removed: string[];
  /** The watched files that it read. */
  read: string[];
}

type Listing = Map<string, Stats>;

const isSame = (one: Stats | undefined, other: Stats): boolean =>
  other.isDirectory()
    ? one?.isDirectory() === true
    : one?.ino === other.ino && one.size === other.size && one.mtimeMs === other.mtimeMs;

export class KeptBuilds {
  constructor(
    private readonly cache: ProjectCache,
    private readonly root: string,
    private readonly projectRoot: string,
    private readonly borrowed: Borrowed,
  ) {}

  private get builds(): KeptBuild[] {
    return this.cache.read<KeptBuild[]>('builds', VERSION) ?? [];
  }

  private set builds(kept: KeptBuild[]) {
    this.cache.write('builds', VERSION, kept);
    for (const key of namesIn(this.folderOf('')))
      if (!kept.some((build) => build.key === key)) remove(this.folderOf(key));
  }

  private folderOf = (key: string): string => path.join(this.cache.folder, 'builds', key);
  private isToolsOwn = (file: string): boolean =>
    this.borrowed.rules.borrowing(file, this.projectRoot) === 'own';

  forget(): void {
    if (this.builds.length > 0) this.builds = [];
  }

  /** Puts the build's files into the sandbox, and gives the watched files that it read. Nothing if it is not kept. */
  restore(key: string): string[] | undefined {
    const { builds } = this;
    const build = builds.find((each) => each.key === key);
    if (!build?.made.every((file) => statsOf(path.join(this.folderOf(key), file)))) return undefined;
    for (const file of build.removed) remove(path.join(this.root, file));
    copyAll(build.made, this.folderOf(key), this.root);
    this.builds = [build, ...builds.filter((each) => each !== build)];
    return build.read;
  }

  /** Call it before a build, and what it gives after one that went well. */
  async watch(): Promise<(key: string, read: string[]) => Promise<void>> {
    const { dependencies } = this.borrowed;
    const listTree = (): Promise<Listing> =>
      this.list('', (file) => file === '.git' || dependencies.includes(file));
    const [before, startedAt] = [await listTree(), Date.now()];
    return async (key, read) => {
      const after = await listTree();
      const made = [...after].filter(([file, stats]) => !isSame(before.get(file), stats));
      // If this build wrote to a folder that we never reset, the kept builds no longer fit that folder and are discarded.
      const lasting = [...after.keys()].filter(this.isToolsOwn);
      let isLasting = made.some(([file]) => lasting.some((folder) => `${file}/`.startsWith(`${folder}/`)));
      for (const folder of dependencies)
        for (const stats of (await this.list(folder, this.isToolsOwn)).values())
          isLasting ||= !stats.isDirectory() && stats.ctimeMs > startedAt;
      if (isLasting) return this.forget();
      if (made.reduce((sum, [, { size }]) => sum + size, 0) > LARGEST_BUILD) return;

      const files = made.map(([file]) => file);
      // A build may copy the user's settings or keys into its output.
      if (files.some(hasPrivateName)) return;
      const others = this.builds.filter((each) => each.key !== key).slice(0, BUILDS_KEPT - 1);
      this.builds = others;
      copyAll(files, this.root, this.folderOf(key));
      const removed = [...before.keys()].filter((file) => !after.has(file));
      this.builds = [{ key, made: files, removed, read }, ...others];
    };
  }

  private async list(top: string, isPassedOver: (file: string) => boolean): Promise<Listing> {
    const [listing, pace] = [new Map<string, Stats>(), pacer()];
    const visit = async (folder: string): Promise<void> => {
      for (const name of namesIn(path.join(this.root, folder))) {
        const file = path.posix.join(folder, name);
        const stats = isPassedOver(file) ? undefined : statsOf(path.join(this.root, file));
        if (stats?.isFile() || stats?.isDirectory() || stats?.isSymbolicLink()) listing.set(file, stats);
        if (stats?.isDirectory()) await visit(file);
      }
      await pace();
    };
    await visit(top);
    return listing;
  }
}

function copyAll(files: string[], from: string, to: string): void {
  for (const file of files) {
    const [source, target] = [path.join(from, file), path.join(to, file)];
    const isFolder = statsOf(source)?.isDirectory();
    if (!isFolder || !statsOf(target)?.isDirectory()) remove(target);
    if (isFolder) mkdirSync(target, { recursive: true });
    else cpSync(source, target, { verbatimSymlinks: true });
  }
}
