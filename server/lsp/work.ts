import { setTimeout as sleep } from 'node:timers/promises';

/** The server's background work, including work that waits for a timer. It can tell when all of it is done. */
export class Work {
  private readonly pending = new Set<Promise<unknown>>();

  constructor(private readonly logFault: (error: unknown) => void) {}

  /** Counts `task` as work until it settles, and logs its failure. The returned promise never rejects. */
  track(task: Promise<unknown>): Promise<void> {
    const tracked = task.then(() => undefined, this.logFault).finally(() => this.pending.delete(tracked));
    this.pending.add(tracked);
    return tracked;
  }

  /**
   * Gathers items for `delay` milliseconds after the first, since agents and installs write in bursts. Batches never
   * overlap, and no timer runs while nothing waits.
   */
  batched<T>(delay: number, handle: (items: T[]) => unknown): (items?: T[]) => void {
    let waiting: Set<T> | undefined;
    let previous = Promise.resolve();
    return (items = []) => {
      if (!waiting) {
        const batch = (waiting = new Set());
        const due = Promise.all([previous, sleep(delay)]).then(() => (waiting = undefined));
        previous = this.track(due.then(() => handle([...batch])));
      }
      for (const item of items) waiting.add(item);
    };
  }

  /** Resolves when no work is left. `elsewhere` waits for work that is not tracked here, and that may cause more. */
  async done(elsewhere: () => Promise<unknown>): Promise<void> {
    do {
      await Promise.all(this.pending);
      await elsewhere();
    } while (this.pending.size > 0);
  }
}
