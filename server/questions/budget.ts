import type { RunOptions } from '../lab/executor';
import type { RunResult } from '../lab/results';
import { log } from '../platform/log';
import type { FileSet } from '../project/store';
import type { Examination } from '../protocol/review';
import type { FinishedReplay, RunCheck } from './verdict/follow-up';

/** The default budget is the larger of this time and this many runs of the check. */
const USUAL = { time: 90_000, runs: 8 };

/** Makes the examination's runs for as long as its time lasts. */
export class Budget {
  private readonly started = performance.now();
  private readonly allowed: number;
  private runs = 0;

  constructor(
    private readonly replay: FinishedReplay,
    allowed?: number,
    /** Builds and compiling count too. */
    private readonly isStrict = false,
  ) {
    this.allowed = allowed ?? Math.max(USUAL.time, Math.round(USUAL.runs * (replay.control?.duration ?? 0)));
  }

  get usage(): Examination['budget'] {
    return { allowed: this.allowed, spent: Math.round(performance.now() - this.started), runs: this.runs };
  }

  /** Milliseconds. */
  get left(): number {
    return this.started + this.allowed - performance.now();
  }

  get excuse(): string {
    return `The budget of ${Math.round(this.allowed / 1000)} s ran out first.`;
  }

  /** Nothing when the time is up, before the run or during it. */
  async run(
    progress: string,
    files: FileSet,
    options: Partial<RunOptions> = {},
    run: RunCheck = this.replay.run,
  ): Promise<RunResult | undefined> {
    const wanted = options.deadline ?? this.replay.deadline;
    const deadline = Math.min(wanted, Math.round(this.left));
    if (deadline <= 0) return undefined;
    this.replay.onProgress?.(progress);
    log('review', progress);
    this.runs += 1;
    const latestEnd = this.isStrict ? this.started + this.allowed : undefined;
    const result = await run(files, { ...options, deadline, latestEnd });
    return result.timedOut && (deadline < wanted || this.left <= 0) ? undefined : result;
  }
}
