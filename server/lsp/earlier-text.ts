import path from 'node:path';
import { entriesOf, git } from '../project/git';

/** As git's own rename detection has it. */
const RENAMED_FROM_SHARE = 0.5;
const DELETED_FILES_COMPARED = 20;

export type Earlier = { isIgnored: true } | { isIgnored: false; text?: string };

function committedText(root: string, file: string): Promise<string | undefined> {
  return git(root, ['cat-file', 'blob', `HEAD:${file}`]).then(
    (text) => `${text}\n`,
    () => undefined,
  );
}

/** A file's text at HEAD, under its old name if it was moved. A new file has none. */
export async function earlierText(root: string, file: string, text: string): Promise<Earlier> {
  const committed = await committedText(root, file);
  if (committed !== undefined) return { isIgnored: false, text: committed };
  // Git refuses to answer for a file in a submodule, which is not this repository's change either.
  const ignored = await git(root, ['check-ignore', '--', `./${file}`], { accept: [1] }).catch(() => file);
  if (ignored) return { isIgnored: true };

  const listing = await git(root, ['diff-index', '--name-only', '-z', '--diff-filter=D', 'HEAD', '--'], {
    accept: [128],
  });
  const sameName = (other: string): number =>
    Number(path.posix.basename(other) === path.posix.basename(file));
  const deleted = entriesOf(listing)
    .filter((other) => path.extname(other) === path.extname(file))
    .sort((a, b) => sameName(b) - sameName(a));
  const lines = new Set(text.split(/\r?\n/));
  for (const other of deleted.slice(0, DELETED_FILES_COMPARED)) {
    const old = await committedText(root, other);
    const oldLines = old?.split(/\r?\n/).filter((line) => line.trim()) ?? [];
    if (oldLines.filter((line) => lines.has(line)).length > oldLines.length * RENAMED_FROM_SHARE)
      return { isIgnored: false, text: old };
  }
  return { isIgnored: false };
}
