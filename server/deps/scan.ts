import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Finding } from '../protocol/findings';
import { mentionsInFile } from './collect';
import { inOrder, MAX_TEXT, tooLarge } from './findings';
import { statOf } from './project/disk';
import type { Project } from './project/project';
import { readRegularText } from './project/text';
import type { ScanCache } from './scan-cache';
import { report } from './judge/judge';

/** How long a scan may hold the thread before other work gets a turn, in milliseconds. */
const TURN = 25;

export interface ScanProgress {
  onProgress?: (done: number, total: number) => void;
  signal?: AbortSignal;
}

/** Checks files as they are on disk. */
export async function scanFiles(
  project: Project,
  files: string[],
  { signal, onProgress }: ScanProgress,
  cache?: ScanCache,
): Promise<Finding[]> {
  const findings: Finding[][] = [];
  const reports: Promise<void>[] = [];
  const finish = (found: Finding[]): void => {
    findings.push(found);
    onProgress?.(findings.length, files.length);
  };
  let turnEnds = performance.now() + TURN;
  for (const file of files) {
    if (performance.now() > turnEnds) turnEnds = await nextTurn().then(() => performance.now() + TURN);
    signal?.throwIfAborted();
    // Not through `project`, since a change to this file should cost the cache this file alone.
    const place = project.absolute(file);
    const stats = statOf(place);
    const stamp = project.disk.stamp(stats);
    const known = stats?.isFile()
      ? stats.size > MAX_TEXT
        ? tooLarge(project.shownAs(file))
        : cache?.get(file, stamp)
      : [];
    const text = known ? undefined : readRegularText(place);
    if (!text) {
      finish(known ?? []);
      continue;
    }
    // Not awaited, so that reading goes on while registries answer.
    const reported = report(project, file, text, await mentionsInFile(project, file, text)).then((found) => {
      cache?.set(file, stamp, found);
      finish(found);
    });
    reported.catch(() => undefined);
    reports.push(reported);
  }
  await Promise.all(reports);
  return inOrder(findings.flat());
}
