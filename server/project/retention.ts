// How long our files in a repository's git directory are kept.
import { randomUUID } from 'node:crypto';
import { renameSync, rmdirSync, rmSync } from 'node:fs';
import path from 'node:path';
import { entriesIn, namesIn, statsOf } from '../platform/files';

const HOUR = 3600_000;
const KEPT_FOR = 90 * 24 * HOUR;
const LARGEST_STORE = 2 ** 30;

function filesIn(folder: string): string[] {
  return entriesIn(folder).flatMap((entry) => {
    const file = path.join(folder, entry.name);
    return entry.isDirectory() ? filesIn(file) : file;
  });
}

const isOlder = (file: string, time: number): boolean => (statsOf(file)?.mtimeMs ?? Infinity) < time;

/**
 * Git renews the time of an object that a new snapshot shares, and may do so at any moment. So the file is first moved
 * aside, after which git writes a new one, and is put back if it was renewed just before.
 */
function removeIfOlder(file: string, time: number): boolean {
  if (!isOlder(file, time)) return false;
  const aside = path.join(path.dirname(file), `${randomUUID()}.tmp`);
  try {
    renameSync(file, aside);
    const isOld = isOlder(aside, time);
    if (isOld) rmSync(aside, { force: true });
    else renameSync(aside, file);
    return isOld;
  } catch {
    // Another process has removed it, or has it open on Windows.
    return false;
  }
}

function removeOldEmptyFolders(parent: string, time: number): void {
  for (const entry of entriesIn(parent).filter((each) => each.isDirectory())) {
    const folder = path.join(parent, entry.name);
    removeOldEmptyFolders(folder, time);
    try {
      if (isOlder(folder, time)) rmdirSync(folder);
    } catch {
      // It is not empty.
    }
  }
}

/** Removes records, reports, snapshots and messages that are past their age, and what killed processes left behind. */
export function removeOldFiles(stateDir: string, now = Date.now()): void {
  const ledger = path.join(stateDir, 'ledger');
  for (const file of filesIn(ledger)) removeIfOlder(file, now - KEPT_FOR);
  // The ledger goes a month at a time, and each check that stays in it keeps its report and snapshot.
  const monthStarts = namesIn(ledger).map((name) => Date.parse(path.parse(name).name) - HOUR);
  const oldestKept = Math.min(now - KEPT_FOR, ...monthStarts.filter(Number.isFinite));

  for (const file of filesIn(stateDir)) {
    const name = path.relative(stateDir, file);
    if (/\.tmp(\.lock)?$|[/\\]tmp_obj_\w+$/.test(name)) removeIfOlder(file, now - HOUR);
    else if (/^(checks|mail|lfs|objects.[\da-f]{2})[/\\]/.test(name)) removeIfOlder(file, oldestKept);
  }
  removeOldEmptyFolders(path.join(stateDir, 'mail'), oldestKept);
}

/** Removes the largest objects until the rest fit under `cap`. Those of the last hour may be in use, and stay. */
export function trimObjects(stateDir: string, cap = LARGEST_STORE): void {
  const objects = ['objects', 'lfs']
    .flatMap((folder) => filesIn(path.join(stateDir, folder)))
    .filter((file) => /^[\da-f]{38,}$/.test(path.basename(file)))
    .map((file) => ({ file, size: statsOf(file)?.size ?? 0 }));
  let total = objects.reduce((sum, { size }) => sum + size, 0);
  for (const { file, size } of objects.sort((a, b) => b.size - a.size)) {
    if (total <= cap) return;
    if (removeIfOlder(file, Date.now() - HOUR)) total -= size;
  }
}
