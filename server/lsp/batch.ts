import { setTimeout as sleep } from 'node:timers/promises';
import type { Work } from './work';

/**
 * Gathers items for `delay` milliseconds after the first, since agents and installs write in bursts. Batches never
 * overlap, and no timer runs while nothing waits.
 */
export function batched<T>(
  work: Work,
  delay: number,
  handle: (items: T[]) => unknown,
): (items?: T[]) => void {
  let waiting: Set<T> | undefined;
  let previous = Promise.resolve();
  return (items = []) => {
    if (!waiting) {
      const batch = (waiting = new Set());
      previous = work.track(
        Promise.all([previous, sleep(delay)]).then(() => {
          waiting = undefined;
          return handle([...batch]);
        }),
      );
    }
    for (const item of items) waiting.add(item);
  };
}
