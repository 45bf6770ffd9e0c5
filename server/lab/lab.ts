// The one door through which the project's code is started.
import { shortHash } from '../platform/text';
import type { FileSet } from '../project/store';
import type { RunOptions } from './executor';
import { stampOfFiles } from './inputs';
import type { Observations } from './observations';
import type { RunResult } from './results';
import type { Stage } from './runners/runner';

const SHORTEST_DEADLINE = 10_000;

/** The milliseconds after which a run counts as hung, given how long it should take. */
export const deadlineAfter = (duration: number, timeout = Infinity): number =>
  Math.min(timeout, Math.max(SHORTEST_DEADLINE, 10 * duration));

/** Makes the runs of one check. `Executor` starts real processes, and the tests have a scripted twin. */
export interface Bench {
  run(files: FileSet, options: RunOptions): Promise<RunResult>;
  /** A fingerprint of all that a run depends on besides its files and its selection of tests. */
  readonly key: string;
  /** The test files to which a run keeps, unless it has a selection of its own. */
  readonly stage?: Stage;
  /** Whether a grant would open an address that a run was refused. */
  readonly acceptsGrants: boolean;
  /** Whether this runner runs all its test files in one process. */
  sharesProcess(runner: string | undefined): boolean;
  /** The time in milliseconds. */
  now(): number;
}

export interface ObserveOptions extends Partial<RunOptions> {
  /** Makes a new run even if the same one is stored, as every rerun that confirms a result must. */
  fresh?: boolean;
  /** Tells the user what the run is for. */
  progress?: string;
}

/** A lab, or a lab under a budget. */
export interface Observer {
  readonly bench: Bench;
  observe(files: FileSet, options?: ObserveOptions): Promise<RunResult>;
}

export class Lab implements Observer {
  constructor(
    readonly bench: Bench,
    private readonly observations: Observations,
    /** The milliseconds after which a run counts as hung, unless it has a deadline of its own. */
    readonly deadline: number,
    private readonly onProgress?: (text: string) => void,
  ) {}

  /** A lab for another check in the same sandbox. */
  withBench(bench: Bench): Lab {
    return new Lab(bench, this.observations, this.deadline, this.onProgress);
  }

  async observe(files: FileSet, { fresh, progress, ...options }: ObserveOptions = {}): Promise<RunResult> {
    const { only, stage = this.bench.stage, watched, instrument, withoutFiles } = options;
    const selection = [only?.map(({ key }) => key) ?? { files: stage?.files }, watched, withoutFiles];
    const key = shortHash(JSON.stringify([this.bench.key, stampOfFiles(files), selection]));
    // An instrument collects its own data from the run, which is not stored.
    const stored = fresh || instrument ? undefined : this.observations.recall(key);
    if (stored) return stored;
    if (progress) this.onProgress?.(progress);
    const run = await this.bench.run(files, { ...options, deadline: options.deadline ?? this.deadline });
    // A run that was cut off might end under a later deadline.
    if (!instrument && !run.timedOut) this.observations.add(key, run, { isLasting: !only && !withoutFiles });
    return run;
  }
}
