import { rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { namesIn, readText, writeAtomically } from '../platform/files';
import { shortHash } from '../platform/text';
import type { Repository } from '../project/repository';

const SHORTEST_WAIT = 60_000;

/**
 * The checks that the user or an agent is running right now, in any process. Replays give way to them, since tests may
 * share ports and databases. A mark lapses, because a run in watch mode never ends.
 */
export class RunningChecks {
  private readonly folder: string;

  constructor({ stateDir }: Repository) {
    this.folder = path.join(stateDir, 'running');
  }

  private markOf = (steps: string): string => path.join(this.folder, shortHash(steps));

  start(steps: string, usualDuration = 0): void {
    writeAtomically(this.markOf(steps), String(Date.now() + Math.max(SHORTEST_WAIT, 3 * usualDuration)));
  }

  /** Gives how long it ran, if its start was seen. */
  end(steps: string): number | undefined {
    const started = statSync(this.markOf(steps), { throwIfNoEntry: false })?.mtimeMs;
    rmSync(this.markOf(steps), { force: true });
    return started && Math.max(0, Date.now() - started);
  }

  anyStartedSince(time: number): boolean {
    return namesIn(this.folder).some((name) => {
      const mark = path.join(this.folder, name);
      return (
        Number(readText(mark)) > Date.now() &&
        (statSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0) > time
      );
    });
  }
}
