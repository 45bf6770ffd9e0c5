import { rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { namesIn, readText, writeAtomically } from '../platform/files';
import { shortHash } from '../platform/text';
import { grantedAddresses } from '../project/access';
import type { Repository } from '../project/repository';
import type { ReplayRequest } from '../lab/prepare';

const SHORTEST_WAIT = 60_000;
export const POLL_INTERVAL = 150;

const isCurrent = (mark: string): boolean => Number(readText(mark)) > Date.now();

/**
 * The tests that the user or an agent is running right now, in any work tree of the clone. Each run has a mark, which
 * is a file that holds the time when it expires. Marks expire because a run in watch mode never ends.
 */
export class RunningChecks {
  private readonly folder: string;

  constructor(private readonly repository: Repository) {
    this.folder = path.join(repository.commonDir, 'probative', 'running');
  }

  private markOf = (steps: string): string =>
    path.join(this.folder, shortHash(`${this.repository.root}\0${steps}`));

  start(steps: string, usualDuration = 0): void {
    writeAtomically(this.markOf(steps), String(Date.now() + Math.max(SHORTEST_WAIT, 3 * usualDuration)));
  }

  /** Returns how long it ran, if its start was seen. */
  end(steps: string): number | undefined {
    const started = statSync(this.markOf(steps), { throwIfNoEntry: false })?.mtimeMs;
    rmSync(this.markOf(steps), { force: true });
    return started && Math.max(0, Date.now() - started);
  }

  /** Whether these steps are running in this work tree. */
  has(steps: string): boolean {
    return isCurrent(this.markOf(steps));
  }

  anyStartedSince(time: number): boolean {
    return namesIn(this.folder).some((name) => {
      const mark = path.join(this.folder, name);
      return isCurrent(mark) && (statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0) > time;
    });
  }
}

/**
 * For a replay that does not go through the queue. If it may use a service, it starts when none of the user's tests
 * are running, and it is stopped and started again when one begins.
 */
export async function apartFromUserRuns<T>(
  {
    repository,
    access = [],
    signal,
    onProgress,
  }: Pick<ReplayRequest, 'repository' | 'access' | 'signal' | 'onProgress'>,
  replay: (signal: AbortSignal | undefined) => Promise<T>,
): Promise<T> {
  if (access.length + grantedAddresses(repository).length === 0) return replay(signal);
  const running = new RunningChecks(repository);
  for (;;) {
    if (running.anyStartedSince(0)) onProgress?.('Waiting for a test run that may use the same service');
    while (running.anyStartedSince(0)) await sleep(POLL_INTERVAL, undefined, { signal });
    const giveWay = new AbortController();
    const watch = setInterval(() => running.anyStartedSince(0) && giveWay.abort(), POLL_INTERVAL);
    try {
      return await replay(signal ? AbortSignal.any([signal, giveWay.signal]) : giveWay.signal);
    } catch (error) {
      if (signal?.aborted || !giveWay.signal.aborted) throw error;
    } finally {
      clearInterval(watch);
    }
  }
}
