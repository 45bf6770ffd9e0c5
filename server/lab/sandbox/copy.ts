import {
  constants,
  copyFileSync,
  readFileSync,
  readlinkSync,
  utimesSync,
  writeFileSync,
  type Stats,
} from 'node:fs';
import path from 'node:path';
import { linkTo } from '../../platform/copies';
import { codeOf } from '../../platform/errors';
import { remove, statsOf } from '../../platform/files';
import type { Relocation } from './relocation';

const LARGEST_RELOCATED_FILE = 2 ** 20;

/** Copies keep their original's time, which is how a current one is known. Setting a time loses some precision. */
export function isCurrentCopy(original: Stats, copy: Stats | undefined, mayBeRelocated: boolean): boolean {
  return (
    copy?.isFile() === true &&
    Math.abs(copy.mtimeMs - original.mtimeMs) < 0.01 &&
    (mayBeRelocated || copy.size === original.size)
  );
}

/** Gives a copy its original's time, and marks it as never read. */
export function stampCopy(file: string, original: Stats): void {
  utimesSync(file, 0, original.mtimeMs / 1000);
}

/** A file that vanished, or that we may not read, is one that the user's tests can't have used either. */
export function isUnreadable(error: unknown): boolean {
  return ['ENOENT', 'EACCES', 'EPERM'].includes(codeOf(error) ?? '');
}

function relocatedBytes(
  source: string,
  stats: Stats,
  relocate: (text: string) => string,
): Buffer | undefined {
  if (stats.size > LARGEST_RELOCATED_FILE) return undefined;
  const bytes = readFileSync(source);
  const text = bytes.includes(0) ? '' : bytes.toString('utf8');
  const relocated = relocate(text);
  return relocated === text ? undefined : Buffer.from(relocated);
}

/** `target` must not exist. With a relocation, the project's path in a text file becomes the sandbox's. */
export function copyBorrowedFile(
  source: string,
  target: string,
  stats: Stats,
  relocation?: Relocation,
): void {
  try {
    const relocated = relocation && relocatedBytes(source, stats, relocation.text);
    if (relocated) writeFileSync(target, relocated, { mode: stats.mode });
    else copyFileSync(source, target, constants.COPYFILE_FICLONE);
    stampCopy(target, stats);
  } catch (error) {
    if (!isUnreadable(error)) throw error;
  }
}

/** Without the sandbox at the project's path, a Makefile or a settings file that names it would reach the real files. */
export function relocateStoredFile(file: string, relocation: Relocation): void {
  const stats = statsOf(file);
  const relocated = stats?.isFile() && relocatedBytes(file, stats, relocation.source);
  if (!stats || !relocated) return;
  remove(file);
  writeFileSync(file, relocated, { mode: stats.mode });
}

/** Whether `target` had to change. */
export function mirrorLink(source: string, target: string, relocation: Relocation, apply = true): boolean {
  const destination = relocation.linkTarget(source, readlinkSync(source));
  // A junction is always absolute.
  const resolve = (file: string): string => path.resolve(path.dirname(target), file);
  if (statsOf(target)?.isSymbolicLink() && resolve(readlinkSync(target)) === resolve(destination))
    return false;
  if (apply) {
    remove(target);
    linkTo(destination, target, source);
  }
  return true;
}

/** Lets a long walk of the file system share its thread with a language server. */
export function pacer(): () => Promise<void> | undefined {
  let since = performance.now();
  return () => {
    if (performance.now() - since < 8) return undefined;
    return new Promise((resolve) => setImmediate(() => resolve(void (since = performance.now()))));
  };
}
