import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Finding } from '../protocol/findings';
import { mentionsInFile, type Mention } from './collect';
import { inOrder, MAX_TEXT, tooLarge } from './findings';
import { statOf } from './project/disk';
import type { Project } from './project/project';
import { readRegularText } from './project/text';
import type { ScanCache } from './scan-cache';

/** How long a scan may hold the thread before other work gets a turn, in milliseconds. */
const TURN = 25;

export interface ScanProgress {
  onProgress?: (done: number, total: number) => void;
  signal?: AbortSignal;
}

interface Scan extends ScanProgress {
  project: Project;
  cache?: ScanCache;
  /** The path that a file's findings carry. */
  shownAs: (file: string) => string;
  report: (file: string, text: string, mentions: Mention[]) => Promise<Finding[]>;
}

/** Checks files as they are on disk. */
export async function scanFiles(files: string[], scan: Scan): Promise<Finding[]> {
  const { project, cache, signal, onProgress } = scan;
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
        ? tooLarge(scan.shownAs(file))
        : cache?.get(file, stamp)
      : [];
    const text = known ? undefined : readRegularText(place);
    if (!text) {
      finish(known ?? []);
      continue;
    }
    // Not awaited, so that reading goes on while registries answer.
    const report = scan.report(file, text, await mentionsInFile(project, file, text)).then((found) => {
      cache?.set(file, stamp, found);
      finish(found);
    });
    report.catch(() => undefined);
    reports.push(report);
  }
  await Promise.all(reports);
  return inOrder(findings.flat());
}
