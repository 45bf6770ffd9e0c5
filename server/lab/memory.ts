import { shortHash } from '../platform/text';
import { Definitions } from '../change/definitions';
import { stampOfFiles, stampOfSurroundings } from './inputs';
import type { Replay } from './prepare';
import { hasFailures, type RunResult, type TestRun } from './results';
import type { Stage } from './runners/runner';
import type { ProjectCache } from './sandbox/project-cache';
import type { SettledResult, SettledResults } from './contrast/settled';
import { outdatedFiles, type TestFileVersions } from './outdated';

const VERSION = 4;
const BASES_KEPT = 4;

/** What the runs on one base showed. */
interface BaseRecord {
  /** Of the command and its surroundings. */
  key: string;
  /** The candidate it was made for. */
  snapshot: string;
  testFiles: TestFileVersions;
  /** Of the base's other files. */
  rest: string;
  run: Omit<RunResult, 'tests'> & { tests: TestRun[] };
  results: [string, SettledResult][];
}

export interface RecalledBase {
  run: RunResult;
  results: SettledResults;
  /** The test files that must run again, and of which `run` and `results` say nothing. */
  outdated?: Stage;
}

/** The remembered run with a new one of its outdated files. Nothing when that one ended in a way that no test explains. */
export function refreshed({ run, results }: RecalledBase, fresh: RunResult): RecalledBase | undefined {
  if (fresh.timedOut || fresh.runners.length === 0 || (fresh.exitCode !== 0 && !hasFailures(fresh)))
    return undefined;
  const union = (name: 'read' | 'rewritten' | 'leaks'): string[] => [
    ...new Set([...run[name], ...fresh[name]]),
  ];
  return {
    results,
    run: {
      ...fresh,
      tests: new Map([...run.tests, ...fresh.tests]),
      loadErrors: [...run.loadErrors, ...fresh.loadErrors],
      exitCode: fresh.exitCode || run.exitCode,
      doubt: fresh.doubt ?? run.doubt,
      ...{ read: union('read'), rewritten: union('rewritten'), leaks: union('leaks') },
    },
  };
}

/** Remembers the base's results for each test file. They hold while production code, or another test file, changes. */
export class BaseMemory {
  private readonly key: string;

  constructor(
    private readonly replay: Replay,
    private readonly cache: ProjectCache,
  ) {
    const { plan, shownCheck, config, request, stage } = replay;
    const check = [shownCheck, request.command, plan.scriptEdits, config.build, stage?.files];
    this.key = shortHash(
      JSON.stringify([
        check,
        request.timeout,
        replay.grants,
        replay.opensLoopback,
        stampOfSurroundings(replay),
      ]),
    );
  }

  private get records(): BaseRecord[] {
    return this.cache.read<BaseRecord[]>('bases', VERSION) ?? [];
  }

  /** The files that the change adds or edits and that hold tests, whether the check runs them or not. */
  private async writtenTestFiles(): Promise<string[]> {
    const { split, change, request } = this.replay;
    const definitions = new Definitions(change.base, request.languages);
    const files: string[] = [];
    for (const { path, side } of split)
      if (side === 'test' && (await definitions.holdsTests(path))) files.push(path);
    return files;
  }

  /** Nothing for a replay of the very same candidate: whoever asks twice wants it run twice. */
  async recall(): Promise<RecalledBase | undefined> {
    const { change, snapshot } = this.replay;
    const records = this.records.filter(({ key }) => key === this.key);
    const written = records.length > 0 ? await this.writtenTestFiles() : [];
    const record = records.find(
      ({ testFiles, rest }) =>
        rest === stampOfFiles(change.base.files, new Set([...Object.keys(testFiles), ...written])),
    );
    if (!record || record.snapshot === snapshot.commit) return undefined;
    const run = { ...record.run, tests: new Map(record.run.tests.map((test) => [test.key, test])) };
    const files = await outdatedFiles(this.replay, run, record.testFiles, written);
    if (!files?.length) return files && { run, results: new Map(record.results) };

    const kept = {
      tests: new Map([...run.tests].filter(([, { file }]) => !files.includes(file))),
      loadErrors: run.loadErrors.filter(({ scope }) => !files.includes(scope)),
    };
    const others = Object.keys(record.testFiles).filter((file) => !files.includes(file));
    if (others.length === 0) return undefined;
    return {
      run: { ...run, ...kept, exitCode: Number(hasFailures(kept)) },
      results: new Map(record.results.filter(([key]) => !files.some((file) => key.startsWith(`${file}::`)))),
      outdated: { files, others: [...others, ...(this.replay.stage?.others ?? [])] },
    };
  }

  async remember(run: RunResult, results: SettledResults): Promise<void> {
    const { change, snapshot, redact } = this.replay;
    const { files } = change.base;
    const tests = [...run.tests.values()];
    // A production file that holds tests may be loaded by any other.
    const reported = tests.flatMap(({ file, runner }) =>
      runner && !change.production.includes(file) ? file : [],
    );
    const testFiles = new Set([...reported, ...(await this.writtenTestFiles())]);
    const record: BaseRecord = {
      key: this.key,
      snapshot: snapshot.commit,
      testFiles: Object.fromEntries([...testFiles].map((file) => [file, files.get(file) ?? null])),
      rest: stampOfFiles(files, testFiles),
      run: { ...run, tests },
      results: [...results],
    };
    const others = this.records.filter(({ key, rest }) => key !== record.key || rest !== record.rest);
    const isSound =
      tests.every(({ key }) => redact(key) === key) &&
      [...results.values()].every(({ kind }) => kind !== 'flaky' && kind !== 'unfair');
    this.cache.write('bases', VERSION, (isSound ? [record, ...others] : others).slice(0, BASES_KEPT));
  }
}
