import { readFileSync, realpathSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { statsOf } from '../../platform/files';
import { relativeInside } from '../../platform/paths';

const LONG_AGO = 24 * 3600_000;

/** Whether the file system that holds `folder` records reads. */
export function recordsReads(folder: string): boolean {
  const canary = path.join(folder, 'canary');
  writeFileSync(canary, '.');
  utimesSync(canary, 0, new Date());
  readFileSync(canary);
  return statSync(canary).atimeMs > LONG_AGO;
}

function insideSandbox(root: string, file: string): string | undefined {
  try {
    const real = realpathSync.native(path.join(root, file));
    return relativeInside(root, real) === undefined ? undefined : real;
  } catch {
    return undefined;
  }
}

/** Whether this copy was read since it was made, or since it was last watched. */
export const wasRead = (file: string): boolean => (statsOf(file)?.atimeMs ?? 0) > LONG_AGO;

/**
 * Tells which files of the sandbox a run read or rewrote, in any language and through any child process, by their
 * access times. Where the file system keeps none, every file counts as read.
 */
export function watchReads(
  root: string,
  files: string[],
  scratch: string,
): () => { read: string[]; rewritten: string[] } {
  const canTell = files.length === 0 || recordsReads(scratch);
  const watched = files.flatMap((file) => {
    const real = insideSandbox(root, file);
    const stats = real === undefined ? undefined : statsOf(real);
    if (real === undefined || !stats) return [];
    if (stats.atimeMs > LONG_AGO) utimesSync(real, 0, stats.mtimeMs / 1000);
    return { file, real, before: stats };
  });
  return () => {
    const use = { read: [] as string[], rewritten: [] as string[] };
    for (const { file, real, before } of watched) {
      const stats = statsOf(real);
      if (!stats || Math.abs(stats.mtimeMs - before.mtimeMs) > 1) use.rewritten.push(file);
      // A file that was replaced may have been read first, as a state file is, and its new times don't say.
      const isReplaced = stats?.ino !== before.ino;
      if (!canTell || isReplaced || stats.atimeMs > LONG_AGO) use.read.push(file);
    }
    return use;
  };
}

/** As `watchReads`, with the files dated now, so that an incremental build reads those that it depends on. */
export function watchAsNew(root: string, files: string[], scratch: string): ReturnType<typeof watchReads> {
  for (const file of files) {
    const real = insideSandbox(root, file);
    if (real) utimesSync(real, 0, new Date());
  }
  return watchReads(root, files, scratch);
}
