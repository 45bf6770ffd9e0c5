import path from 'node:path';
import { parseJson, readText, writeAtomically } from '../platform/files';

/** Version 1 had no format file, and its snapshots held untracked private files. */
const VERSION = 2;

/** For each snapshot of version 1, the private files whose contents have been removed from the store. */
export type RemovedFiles = Record<string, string[]>;

/** Its time says when the store was last cleaned up. */
export const cleanUpStamp = (stateDir: string): string => path.join(stateDir, 'cleaned-up');

const formatFile = (stateDir: string): string => path.join(stateDir, 'store.json');

/** Returns undefined for a store that has yet to be migrated. */
export function readRemovedFiles(stateDir: string): RemovedFiles | undefined {
  const format = parseJson(readText(formatFile(stateDir))) as
    { v?: number; removed?: RemovedFiles } | undefined;
  return format?.v === VERSION ? format.removed : undefined;
}

export function writeStoreFormat(stateDir: string, removed: RemovedFiles): void {
  writeAtomically(formatFile(stateDir), JSON.stringify({ v: VERSION, removed }));
}
