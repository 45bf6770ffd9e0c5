import path from 'node:path';
import { statsOf } from '../../platform/files';
import { entriesOf } from '../../project/git';
import { withIndexCopy } from '../../project/index-copy';
import type { Conversation } from './conversation';

/** More than this is a generator's or a formatter's work, and is left to the stop. */
const MOST_FILES = 20;
/** Between a command's end and this look at its files. */
const SLACK = 3000;

/** The uncommitted files that the command which has just ended may have written. Paths are absolute. */
export async function filesJustWritten(conversation: Conversation, duration = Infinity): Promise<string[]> {
  const { store, repository } = conversation;
  const { root } = repository;
  const now = Date.now();
  const lastLook = Math.max(conversation.recall<number>('looked') ?? 0, conversation.task.mark?.at ?? 0);
  const since = Math.max(lastLook, now - duration - SLACK - process.uptime() * 1000);
  const listing = await withIndexCopy(store, repository, (index) =>
    store.git(['ls-files', '-z', '--modified', '--others', '--exclude-standard'], {
      env: { GIT_INDEX_FILE: index },
    }),
  );
  const files = entriesOf(listing)
    .filter((file) => (statsOf(path.join(root, file))?.mtimeMs ?? 0) > since)
    .filter((file) => !conversation.isAnothersEdit(file, since));
  if (files.length > 0) conversation.remember('looked', now);
  return files.length > MOST_FILES ? [] : files.map((file) => path.join(root, file));
}
