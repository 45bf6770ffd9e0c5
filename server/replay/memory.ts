import { shortHash } from '../platform/text';
import { REPORTS } from './derived';
import type { Replay } from './prepare';
import type { RunResult, TestRun } from './results';
import { dependencyStamp } from './sandbox/dependencies';
import type { ProjectCache } from './sandbox/project-cache';
import type { SettledResult } from './settle/settled';

const VERSION = 2;
const BASES_KEPT = 4;
/** Variables that differ from one terminal or command to the next and mean nothing to a test. */
const INCIDENTAL =
  /^(_|SHLVL|PWD|OLDPWD|TERM\w*|COLUMNS|LINES|VSCODE_\w+|PROBATIVE_\w+|SSH_\w+|\w*SESSION\w*|WINDOWID|TMUX\w*|GIT_ASKPASS|BROWSER)$/;

/** What the runs on one base showed. */
export interface BaseRecord {
  /** The candidate it was made for. */
  snapshot: string;
  run: Omit<RunResult, 'tests'> & { tests: TestRun[] };
  results: [string, SettledResult][];
}

export function recalledRun({ run }: BaseRecord): RunResult {
  return { ...run, tests: new Map(run.tests.map((test) => [test.key, test])) };
}

/** Remembers the base's results, which hold while only production code changes: an agent's usual loop. */
export class BaseMemory {
  private readonly key: string;

  constructor(
    private readonly replay: Replay,
    private readonly cache: ProjectCache,
  ) {
    const { store, change, borrowed, env, plan, shownCheck, config } = replay;
    const inputs = [
      shownCheck,
      replay.request.command,
      JSON.stringify([
        plan.scriptEdits,
        config.build,
        replay.request.timeout,
        replay.request.isolated,
        replay.stage?.files,
      ]),
      ...[...change.base.files].map(([file, { mode, oid }]) => `${file} ${mode} ${oid}`).sort(),
      ...[...borrowed.loose].flatMap(([file, stats]) =>
        stats.isFile() && !borrowed.outputs.has(file) && !REPORTS.test(file)
          ? `${file} ${stats.size} ${stats.mtimeMs}`
          : [],
      ),
      ...Object.entries(env)
        .flatMap(([name, value]) => (INCIDENTAL.test(name) ? [] : `${name}=${value}`))
        .sort(),
      dependencyStamp(store.repository.root, borrowed.dependencies),
    ];
    this.key = shortHash(inputs.join('\n'));
  }

  private get records(): [string, BaseRecord][] {
    return this.cache.read<[string, BaseRecord][]>('bases', VERSION) ?? [];
  }

  /** Nothing for a replay of the very same candidate: whoever asks twice wants it run twice. */
  recall(): BaseRecord | undefined {
    const record = this.records.find(([key]) => key === this.key)?.[1];
    return record?.snapshot === this.replay.snapshot.commit ? undefined : record;
  }

  remember(run: RunResult, results: Map<string, SettledResult>): void {
    const others = this.records.filter(([key]) => key !== this.key);
    const holdsSecret = [...run.tests.keys()].some((key) => this.replay.redact(key) !== key);
    const isSound =
      !holdsSecret && [...results.values()].every(({ kind }) => kind !== 'flaky' && kind !== 'unfair');
    const record = {
      snapshot: this.replay.snapshot.commit,
      run: { ...run, tests: [...run.tests.values()] },
      results: [...results],
    };
    this.cache.write(
      'bases',
      VERSION,
      (isSound ? [[this.key, record], ...others] : others).slice(0, BASES_KEPT),
    );
  }
}
