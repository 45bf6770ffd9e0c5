import { readSync, writeSync } from 'node:fs';
import { answerHook, type InstalledHook, type WorkFor } from './call';

// Setting up `process.stdin` and `process.stdout` takes milliseconds that an idle hook does not have.

const isRetry = (error: unknown): boolean => (error as NodeJS.ErrnoException).code === 'EAGAIN';

/** Runs a read or a write. A pipe that is not ready is waited for, and one that has failed counts as closed. */
function transfer(attempt: () => number): number {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!isRetry(error)) return 0;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2);
    }
  }
}

function readInput(): string {
  const chunks: Buffer[] = [];
  for (;;) {
    const chunk = Buffer.allocUnsafe(65_536);
    const size = transfer(() => readSync(0, chunk));
    if (size === 0) return Buffer.concat(chunks).toString('utf8');
    chunks.push(chunk.subarray(0, size));
  }
}

function writeOutput(text: string): void {
  for (let rest = Buffer.from(text), size = 1; rest.length > 0 && size > 0; rest = rest.subarray(size))
    size = transfer(() => writeSync(1, rest));
}

/** Answers the call on standard input and exits with 0, even after a fault or with a look-up still under way. */
export async function serveHook(hook: InstalledHook, workFor: WorkFor): Promise<never> {
  process.on('uncaughtException', () => process.exit(0));
  writeOutput(await answerHook(hook, readInput(), workFor));
  process.exit(0);
}
