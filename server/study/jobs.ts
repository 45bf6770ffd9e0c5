import { mkdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { UserError } from '../platform/errors';
import { remove } from '../platform/files';
import { tryLock } from '../platform/lock';
import { cacheDirectory } from '../platform/paths';
import { shortHash } from '../platform/text';
import { Results } from './results';

export interface StudyOptions {
  /** The folder for the results. Absolute. */
  out: string;
  jobs: number;
  /** This run takes every `count`th bug or prompt, from the one at `index`, which starts at 1. */
  shard: { index: number; count: number };
  signal: AbortSignal;
  onProgress(progress: Progress): void;
}

export interface Progress {
  done: number;
  total: number;
  /** Absent until there is a pace to go by. */
  secondsLeft?: number;
}

export function inShard<T>(items: T[], { shard }: StudyOptions): T[] {
  return items.filter((_, at) => at % shard.count === shard.index - 1);
}

/** Shows the progress so far, and gives the function to call for each new record. */
export function progressMeter(total: number, resumed: number, options: StudyOptions): () => void {
  const started = performance.now();
  let made = 0;
  options.onProgress({ done: resumed, total });
  return () => {
    made += 1;
    const pace = (performance.now() - started) / 1000 / made;
    options.onProgress({ done: resumed + made, total, secondsLeft: pace * (total - resumed - made) });
  };
}

/** Works through the items, several at once. Each job has a folder of its own, and one's failure stops all. */
export async function inJobs<T>(
  items: T[],
  scratch: string,
  options: StudyOptions,
  work: (item: T, folder: string, signal: AbortSignal) => Promise<void>,
  cleanUp?: (folder: string) => void,
): Promise<void> {
  const failure = new AbortController();
  const signal = AbortSignal.any([options.signal, failure.signal]);
  const queue = [...items];
  const job = async (folder: string): Promise<void> => {
    try {
      for (let next = queue.shift(); next && !signal.aborted; next = queue.shift())
        await work(next, folder, signal);
    } catch (error) {
      failure.abort(error);
    } finally {
      cleanUp?.(folder);
    }
  };
  await Promise.all(
    Array.from({ length: Math.min(options.jobs, items.length) }, (_, at) =>
      job(path.join(scratch, `job-${at}`)),
    ),
  );
  signal.throwIfAborted();
}

/** Gives `work` the results so far and an empty scratch folder, while no other run writes this shard. */
export async function withResults(
  { out, shard }: StudyOptions,
  work: (results: Results, scratch: string) => Promise<void>,
): Promise<void> {
  const name = shortHash(JSON.stringify([out, shard]));
  const release = tryLock(path.join(cacheDirectory(), 'locks', `study-${name}`));
  if (!release)
    throw new UserError(`Another study is writing to ${out}. Wait for it, or choose another --out.`);
  const scratch = path.join(realpathSync.native(cacheDirectory()), 'checkouts', name);
  try {
    const results = new Results(out);
    remove(scratch);
    mkdirSync(scratch, { recursive: true, mode: 0o700 });
    await work(results, scratch);
  } finally {
    remove(scratch);
    release();
  }
}
