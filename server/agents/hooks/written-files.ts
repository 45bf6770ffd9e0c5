import path from 'node:path';
import { statsOf } from '../../platform/files';
import { entriesOf } from '../../project/git';
import type { Conversation } from './conversation';

/** More than this is a generator's or a formatter's work, and is left to the stop. */
const MOST_FILES = 20;
/** Milliseconds between a command's end and the start of its hook. */
const SLACK = 3000;

/** Those of the `unstaged` files that the command which has just ended may have written. Paths are absolute. */
export function filesJustWritten(
  conversation: Conversation,
  unstaged: string,
  commandStart: number,
): string[] {
  const { root } = conversation.repository;
  const now = Date.now();
  const lastLook = Math.max(conversation.recall<number>('looked') ?? 0, conversation.task.mark?.at ?? 0);
  const since = Math.max(lastLook, commandStart - SLACK);
  const files = entriesOf(unstaged)
    .map((entry) => entry.slice(2))
    .filter((file) => (statsOf(path.join(root, file))?.mtimeMs ?? 0) > since)
    .filter((file) => !conversation.isAnothersEdit(file, since));
  if (files.length > 0) conversation.remember('looked', now);
  return files.length > MOST_FILES ? [] : files.map((file) => path.join(root, file));
}
