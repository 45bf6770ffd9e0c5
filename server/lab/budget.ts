import { log } from '../platform/log';
import type { FileSet } from '../project/store';
import type { Examination } from '../protocol/review';
import { contrast } from './contrast';
import type { Comparison, Contrasts } from './contrast/comparison';
import type { Lab, ObserveOptions, Observer } from './lab';
import type { RunResult } from './results';

class OutOfTime extends Error {}

async function unlessOutOfTime<T>(work: Promise<T>): Promise<T | undefined> {
  try {
    return await work;
  } catch (error) {
    if (error instanceof OutOfTime) return undefined;
    throw error;
  }
}

/** Limits the time that a question may spend in the lab. */
export class Budget {
  private readonly started: number;
  private runs = 0;

  constructor(
    private readonly lab: Lab,
    /** Milliseconds. */
    private readonly allowed: number,
    /** Whether a run is ended even while it builds or compiles. */
    private readonly isStrict = false,
  ) {
    this.started = lab.bench.now();
  }

  get usage(): Examination['budget'] {
    return { allowed: this.allowed, spent: Math.round(this.lab.bench.now() - this.started), runs: this.runs };
  }

  /** Milliseconds. */
  get left(): number {
    return this.started + this.allowed - this.lab.bench.now();
  }

  get excuse(): string {
    return `The budget of ${Math.round(this.allowed / 1000)} s ran out first.`;
  }

  /** Returns undefined if the time is up, before the run or during it. */
  run(
    progress: string,
    files: FileSet,
    options?: ObserveOptions,
    lab = this.lab,
  ): Promise<RunResult | undefined> {
    return unlessOutOfTime(this.observer(progress, lab).observe(files, options));
  }

  /** Returns undefined if the time is up before every test has its result. */
  contrast(progress: string, comparison: Comparison, lab = this.lab): Promise<Contrasts | undefined> {
    return unlessOutOfTime(contrast(this.observer(progress, lab), comparison));
  }

  private observer(progress: string, lab: Lab): Observer {
    const observe: Observer['observe'] = async (files, options = {}) => {
      const wanted = options.deadline ?? lab.deadline;
      const deadline = Math.min(wanted, Math.round(this.left));
      if (deadline <= 0) throw new OutOfTime();
      log('review', progress);
      this.runs += 1;
      const latestEnd = this.isStrict ? this.started + this.allowed : undefined;
      const result = await lab.observe(files, { ...options, progress, deadline, latestEnd });
      if (result.timedOut && (deadline < wanted || this.left <= 0)) throw new OutOfTime();
      return result;
    };
    return { bench: lab.bench, observe };
  }
}
