import path from 'node:path';
import { statsOf } from '../platform/files';
import { entriesOf, git } from './git';
import { LARGEST_UNTRACKED_FILE, SOURCE_ONLY, type Snapshot } from './snapshot';
import type { FileSet, ObjectStore } from './store';

/** Where the working tree differs from its snapshot, in files that git does not ignore. */
export interface UnwatchedFiles {
  /** Left out by a sparse checkout. */
  absent: Set<string>;
  /** Edited, but marked assume-unchanged or skip-worktree. They may be the fix or the user's own settings. */
  edited: string[];
  /** Untracked, and too large to store. */
  oversized: string[];
}

export async function findUnwatched(
  store: ObjectStore,
  candidate: FileSet,
  { unstored }: Snapshot,
): Promise<UnwatchedFiles> {
  const { root } = store.repository;
  const statsAt = (file: string): ReturnType<typeof statsOf> => statsOf(path.join(root, file));
  const mayBeOversized = unstored.some(
    (file) => file.endsWith('/') || (statsAt(file)?.size ?? 0) > LARGEST_UNTRACKED_FILE,
  );
  const others = mayBeOversized ? ['--others', ...SOURCE_ONLY] : [];
  const lines = entriesOf(await git(root, ['ls-files', '-z', '-v', '--cached', ...others]));
  const tagged = (tag: RegExp): string[] =>
    lines.flatMap((line) => (tag.test(line[0] ?? '') ? line.slice(2) : []));

  const present = tagged(/[hsS]/).filter((file) => statsAt(file)?.isFile() && !file.includes('\n'));
  const input = `${present.join('\n')}\n`;
  const ids =
    present.length > 0 ? (await store.git(['hash-object', '--stdin-paths'], { input })).split('\n') : [];
  return {
    absent: new Set(tagged(/[sS]/).filter((file) => !statsAt(file))),
    edited: present.filter((file, at) => candidate.get(file)?.oid !== ids[at]),
    oversized: tagged(/\?/).filter(
      (file) => !candidate.has(file) && (statsAt(file)?.size ?? 0) > LARGEST_UNTRACKED_FILE,
    ),
  };
}
