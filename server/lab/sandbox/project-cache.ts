import { mkdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../../platform/errors';
import { namesIn, parseJson, readText, remove, statsOf, writeAtomically } from '../../platform/files';
import { tryLock } from '../../platform/lock';
import { cacheDirectory, relativeInside, visibleCacheDirectory } from '../../platform/paths';
import { shortHash } from '../../platform/text';

/** What all sandboxes together may weigh before the least recently used are removed. */
const DISK_CAP = 10 * 2 ** 30;

const nameFor = (projectRoot: string): string => shortHash(projectRoot).slice(0, 12);

/** The folder that holds one project's sandbox, and what we remember about it. It is a cache: any of it may vanish. */
export class ProjectCache {
  readonly folder: string;
  /** Locks lie apart, so that removing a cache does not free its lock. */
  readonly lockFolder: string;

  private constructor(
    name: string,
    private readonly root: string,
  ) {
    const sandboxes = path.join(root, 'sandboxes');
    try {
      mkdirSync(sandboxes, { recursive: true, mode: 0o700 });
    } catch (error) {
      throw this.explain(error);
    }
    this.folder = path.join(realpathSync.native(sandboxes), name);
    this.lockFolder = path.join(root, 'locks', name);
  }

  static of(projectRoot: string, env: NodeJS.ProcessEnv = process.env): ProjectCache {
    return new ProjectCache(nameFor(projectRoot), cacheDirectory(env));
  }

  /** The project's cache on a path with no hidden folder in it, when the usual one has some and the project has none. */
  static visible(projectRoot: string, env: NodeJS.ProcessEnv): ProjectCache | undefined {
    const cache = projectRoot.includes('/.') ? undefined : visibleCacheDirectory(env);
    return cache === undefined ? undefined : new ProjectCache(nameFor(projectRoot), cache);
  }

  static all(env: NodeJS.ProcessEnv = process.env): ProjectCache[] {
    const roots = [cacheDirectory(env), visibleCacheDirectory(env) ?? []].flat();
    return roots.flatMap((root) =>
      namesIn(path.join(root, 'sandboxes')).map((name) => new ProjectCache(name, root)),
    );
  }

  /** A plain message in place of a system error about the cache folder. Any other error is given back. */
  explain(error: unknown): unknown {
    const { code, path: file } = error as NodeJS.ErrnoException;
    const isOurs =
      file !== undefined &&
      (relativeInside(this.root, file) ?? relativeInside(file, this.root)) !== undefined;
    return isOurs && /^(EACCES|EPERM|EROFS|ENOTDIR|EEXIST|EDQUOT)$/.test(code ?? '')
      ? new UserError(
          `The cache folder ${this.root} cannot be written to (${code}). Set XDG_CACHE_HOME to a folder that can.`,
        )
      : error;
  }

  /** Nothing when the note is absent, torn or of another version. */
  read<T>(name: string, version: number): T | undefined {
    const note = parseJson(readText(path.join(this.folder, `${name}.json`))) as
      { version?: number; value?: T } | undefined;
    return note?.version === version ? note.value : undefined;
  }

  write(name: string, version: number, value: unknown): void {
    writeAtomically(path.join(this.folder, `${name}.json`), JSON.stringify({ version, value }));
  }

  get usage(): Usage {
    return this.read<Usage>('usage', 1) ?? { bytes: 0, usedAt: 0 };
  }

  set usage(usage: Usage) {
    this.write('usage', 1, usage);
  }

  /** False when a replay is using it. */
  clear(): boolean {
    const release = tryLock(this.lockFolder);
    if (!release) return false;
    try {
      // The notes go first, so that a half-removed sandbox is never taken for a whole one.
      for (const name of namesIn(this.folder))
        if (name.endsWith('.json')) remove(path.join(this.folder, name));
      remove(this.folder);
      return true;
    } finally {
      release();
    }
  }
}

interface Usage {
  bytes: number;
  usedAt: number;
  projectRoot?: string;
}

/** Removes the sandboxes of projects that are gone, then the least recently used until the rest fit under the cap. */
export function evictSandboxes(env: NodeJS.ProcessEnv = process.env, cap = DISK_CAP): void {
  const caches = ProjectCache.all(env).map((cache) => ({ cache, ...cache.usage }));
  let total = caches.reduce((sum, { bytes }) => sum + bytes, 0);
  for (const { cache, bytes, projectRoot } of caches.sort((a, b) => a.usedAt - b.usedAt)) {
    const isOrphan = projectRoot !== undefined && !statsOf(projectRoot);
    if ((total > cap || isOrphan) && cache.clear()) total -= bytes;
  }
}

/** Removes every sandbox that no replay is using. */
export function clearSandboxes(env: NodeJS.ProcessEnv = process.env): {
  cleared: number;
  bytes: number;
  inUse: number;
} {
  const caches = ProjectCache.all(env).map((cache) => ({
    bytes: cache.usage.bytes,
    isCleared: cache.clear(),
  }));
  const cleared = caches.filter(({ isCleared }) => isCleared);
  return {
    cleared: cleared.length,
    bytes: cleared.reduce((sum, { bytes }) => sum + bytes, 0),
    inUse: caches.length - cleared.length,
  };
}
