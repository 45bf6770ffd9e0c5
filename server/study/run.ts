import { mkdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, UserError } from '../platform/errors';
import { remove } from '../platform/files';
import { tryLock } from '../platform/lock';
import { cacheDirectory } from '../platform/paths';
import { plainText, shortHash } from '../platform/text';
import { backsChange } from '../protocol/verdicts';
import { ProjectCache } from '../replay/sandbox/project-cache';
import { failedSetUp, runAttempt } from './attempt';
import { rootIn, type Site } from './checkout';
import type { Study } from './definition';
import { replayFix, unreplayedFix } from './fix';
import { RECORD_VERSION, type FixRecord, type StudyRecord } from './records';
import { Results } from './results';
import { schedule, type Assignment, type Slot } from './schedule';

export interface StudyOptions {
  /** The folder for the results. Absolute. */
  out: string;
  jobs: number;
  /** This run takes every `count`th bug, from the one at `index`, which starts at 1. */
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

/** What goes wrong with one bug is its result. What would go wrong with all of them ends the run, and is not recorded. */
async function measured<T>(
  signal: AbortSignal,
  work: () => Promise<T>,
  failure: (reason: string) => T,
): Promise<T & { seconds: number }> {
  const started = performance.now();
  const result = await work().catch((error: unknown) => {
    if (codeOf(error) === 'ENOSPC')
      throw new UserError('The disk is full. Free some space, and run this again.');
    return failure(plainText(messageOf(error)));
  });
  signal.throwIfAborted();
  return { ...result, seconds: Math.round((performance.now() - started) / 100) / 10 };
}

class StudyRun {
  private readonly failure = new AbortController();
  private readonly signal: AbortSignal;
  private readonly started = performance.now();
  private readonly total: number;
  private readonly resumed: number;
  private made = 0;

  constructor(
    private readonly study: Study,
    private readonly results: Results,
    private readonly queue: Assignment[],
    private readonly options: StudyOptions,
  ) {
    this.signal = AbortSignal.any([options.signal, this.failure.signal]);
    const slots = queue.flatMap(({ fix, attempts }) => [fix, ...attempts]);
    this.total = slots.length;
    this.resumed = slots.filter((slot) => this.recordIn(slot)).length;
  }

  async finish(scratch: string): Promise<void> {
    this.showProgress();
    const jobs = Array.from({ length: Math.min(this.options.jobs, this.queue.length) }, (_, at) =>
      this.job(path.join(scratch, `job-${at}`)).catch((error: unknown) => this.failure.abort(error)),
    );
    await Promise.all(jobs);
    this.signal.throwIfAborted();
  }

  private async job(folder: string): Promise<void> {
    try {
      for (let next = this.queue.shift(); next; next = this.queue.shift()) await this.complete(next, folder);
    } finally {
      ProjectCache.of(rootIn(folder)).clear();
    }
  }

  private async complete({ set, bug, setup, ...slots }: Assignment, folder: string): Promise<void> {
    const { study, signal } = this;
    const site: Site = { bug, setup, folder, signal, timeout: study.timeout * 1000 };
    const subject = { schema: RECORD_VERSION, set, bug: bug.id } as const;
    const fix =
      (this.recordIn(slots.fix) as FixRecord | undefined) ??
      this.add<FixRecord>({
        ...subject,
        kind: 'fix',
        title: bug.title ?? '',
        conditions: slots.fix.conditions,
        ...(await measured(signal, () => replayFix(site), unreplayedFix)),
      });

    for (const { agent, arm, conditions } of slots.attempts.filter((slot) => !this.recordIn(slot))) {
      const attempt = async (): ReturnType<typeof runAttempt> =>
        backsChange(fix.verdict)
          ? runAttempt(site, { study, agent, arm, fix })
          : failedSetUp(`The gold tests can't tell a patch from the bug. ${fix.reason}`);
      this.add({
        ...subject,
        kind: 'attempt',
        agent: agent.name,
        scripted: agent.scripted ?? false,
        arm,
        conditions,
        ...(await measured(signal, attempt, failedSetUp)),
      });
    }
  }

  private recordIn({ key, conditions }: Slot): StudyRecord | undefined {
    return this.results.find(key, conditions);
  }

  private add<T extends StudyRecord>(record: T): T {
    this.results.add(record);
    this.made += 1;
    this.showProgress();
    return record;
  }

  private showProgress(): void {
    const { made, total } = this;
    const done = this.resumed + made;
    const pace = made > 0 ? (performance.now() - this.started) / 1000 / made : undefined;
    this.options.onProgress({ done, total, secondsLeft: pace && pace * (total - done) });
  }
}

/** Makes the records that the folder still lacks. */
export async function runStudy(study: Study, options: StudyOptions): Promise<void> {
  const { out, shard, signal } = options;
  const name = shortHash(JSON.stringify([out, shard]));
  const release = tryLock(path.join(cacheDirectory(), 'locks', `study-${name}`));
  if (!release)
    throw new UserError(`Another study is writing to ${out}. Wait for it, or choose another --out.`);
  const scratch = path.join(realpathSync.native(cacheDirectory()), 'checkouts', name);
  try {
    const results = new Results(out);
    remove(scratch);
    mkdirSync(scratch, { recursive: true, mode: 0o700 });
    const { plan, assignments } = await schedule(study, scratch, signal);
    const own = assignments.filter((_, at) => at % shard.count === shard.index - 1);
    const run = new StudyRun(study, results, own, options);
    results.plan = plan;
    await run.finish(scratch);
  } finally {
    remove(scratch);
    release();
  }
}
