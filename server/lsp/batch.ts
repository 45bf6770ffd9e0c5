/**
 * Gathers items for `delay` milliseconds after the first, since agents and installs write in bursts. Batches never
 * overlap, and no timer runs while nothing waits.
 */
export function batched<T>(
  delay: number,
  handle: (items: T[]) => Promise<void>,
  onFault: (error: unknown) => void,
): (items?: T[]) => void {
  let waiting: Set<T> | undefined;
  let previous = Promise.resolve();
  return (items = []) => {
    if (!waiting) {
      const batch = (waiting = new Set());
      setTimeout(() => {
        previous = previous
          .then(() => {
            waiting = undefined;
            return handle([...batch]);
          })
          .catch(onFault);
      }, delay);
    }
    for (const item of items) waiting.add(item);
  };
}
