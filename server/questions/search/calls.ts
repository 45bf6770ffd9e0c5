// Runs the check with a probe that records the calls of some functions, or makes calls of its own.
import { withEdits } from '../../change/edits';
import { functionsIn } from '../../change/source/functions';
import { treeOf } from '../../change/tree';
import type { RunOptions } from '../../lab/executor';
import type { TestRun } from '../../lab/results';
import { log } from '../../platform/log';
import { withTexts, type FileSet } from '../../project/store';
import type { Budget } from '../../lab/budget';
import type { ReviewContext } from '../context';
import { openProbeFolder, readProbeLogs } from '../coverage/logs';
import type { SearchTarget } from './targets';
import type { CallInput, SearchRecord, SearchSettings } from './values';

const FOLDER = 'witness';

interface ProbeRun extends Partial<Pick<RunOptions, 'deadline'>> {
  files: FileSet;
  targets: SearchTarget[];
  tests: TestRun[];
  inputs?: CallInput[][];
  /** Milliseconds, for all of the targets. */
  timeForCalls?: number;
}

async function instrumented(
  { parser, store }: ReviewContext,
  files: FileSet,
  targets: SearchTarget[],
  firstNumber: number,
): Promise<FileSet> {
  const texts = new Map<string, string>();
  for (const file of new Set(targets.map(({ fn }) => fn.node.source.file))) {
    const source = await parser.parse(file, await treeOf(store, files).read(file));
    const edits = targets.flatMap(({ fn, rules }, at) => {
      const own =
        source && fn.node.source.file === file && functionsIn(source).findLast(({ key }) => key === fn.key);
      return own ? rules.instrument(own, firstNumber + at) : [];
    });
    if (source) texts.set(file, withEdits(source.text, edits));
  }
  return withTexts(files, texts);
}

/** Without `inputs`, gives the calls that these tests make. */
export async function probeCalls(
  replay: ReviewContext,
  budget: Budget,
  run: ProbeRun,
): Promise<SearchRecord[]> {
  const { targets, tests, inputs, deadline, timeForCalls = 0 } = run;
  const busy = inputs?.filter(({ length }) => length > 0).length ?? 1;
  // The other version's targets have numbers of their own, so that stale code in a warm runner gets no input.
  const skipped = run.files === replay.change.candidate.files ? [] : targets.map(() => []);
  const settings: SearchSettings = {
    inputs: inputs && [...skipped, ...inputs],
    timeLimit: timeForCalls / busy,
  };
  let records: SearchRecord[] = [];
  const result = await budget.run(
    'Searching for an input that shows the change',
    await instrumented(replay, run.files, targets, skipped.length),
    {
      only: tests,
      deadline,
      mayBeWarm: inputs !== undefined,
      instrument: {
        sawOwnCode: () => records.length > 0,
        prepare(setup) {
          const folder = openProbeFolder(setup, FOLDER, settings);
          for (const rules of new Set(targets.map((target) => target.rules))) rules.prepare(setup, folder);
        },
        collect(setup) {
          // A test that pins the sandbox's path would pass nowhere else.
          const root = JSON.stringify(setup.root).slice(1, -1);
          const isPortable = (record: SearchRecord): boolean => !JSON.stringify(record).includes(root);
          records = readProbeLogs<SearchRecord>(setup, FOLDER).flat().filter(isPortable);
        },
      },
    },
  );
  if (records.length === 0)
    log('search', `The probe saw no call. The run ended: ${result?.output.slice(-1500) ?? 'too late'}`);
  return records.map((record) => ({ ...record, target: record.target - skipped.length }));
}
