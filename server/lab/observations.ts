// The one store of what runs have shown. All are kept for one replay, and the latest whole runs for later ones.
import { log } from '../platform/log';
import { stampOfFolders } from './inputs';
import type { RunResult, TestRun } from './results';
import type { ProjectCache } from './sandbox/project-cache';

const NAME = 'observations';
const VERSION = 1;
const RUNS_KEPT = 6;

interface LastingRun {
  key: string;
  /** Of the folders outside the project from which the run could load code. */
  stamp: string;
  run: Omit<RunResult, 'tests'> & { tests: TestRun[] };
}

export class Observations {
  private readonly recent = new Map<string, RunResult>();

  /** `mayLast` says whether a run's texts are fit to be written to disk. */
  constructor(
    private readonly cache: Pick<ProjectCache, 'read' | 'write'>,
    private readonly mayLast: (run: RunResult) => boolean,
  ) {}

  private get lasting(): LastingRun[] {
    return this.cache.read<LastingRun[]>(NAME, VERSION) ?? [];
  }

  /** A run of an earlier replay is marked `isRecalled`. */
  recall(key: string): RunResult | undefined {
    const recent = this.recent.get(key);
    const { run, stamp } = (recent ? undefined : this.lasting.find((each) => each.key === key)) ?? {};
    if (!run || stamp !== stampOfFolders(run.installations ?? [])) return recent;
    log('replay', 'An earlier replay made this very run, so its results are used.');
    return { ...run, tests: new Map(run.tests.map((test) => [test.key, test])), isRecalled: true };
  }

  /** The newer of two runs with one key stands. */
  add(key: string, run: RunResult, { isLasting }: { isLasting: boolean }): void {
    this.recent.set(key, run);
    // A run whose installed packages can't be listed can't be keyed soundly.
    if (!isLasting || !run.installations || run.refused.length > 0 || !this.mayLast(run)) return;
    const kept = {
      key,
      stamp: stampOfFolders(run.installations),
      run: { ...run, tests: [...run.tests.values()] },
    };
    this.cache.write(
      NAME,
      VERSION,
      [kept, ...this.lasting.filter((each) => each.key !== key)].slice(0, RUNS_KEPT),
    );
  }

  forget(): void {
    this.recent.clear();
    if (this.lasting.length > 0) this.cache.write(NAME, VERSION, []);
  }
}
