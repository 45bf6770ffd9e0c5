// Runs the check with a probe that records the calls of some functions, or makes calls of its own.
import { log } from '../../platform/log';
import { withTexts, type FileSet } from '../../project/store';
import { treeOf, type TestRun } from '../../replay/follow-up';
import type { Budget } from '../budget';
import type { ReviewContext } from '../context';
import { openProbeFolder, readProbeLogs } from '../coverage/logs';
import { withEdits } from '../hunks/stubs';
import { functionsIn } from '../source/functions';
import type { SearchTarget } from './targets';
import type { CallInput, SearchRecord, SearchSettings } from './values';

const FOLDER = 'witness';
/** Milliseconds of calls in one run, for all of its targets. */
const TIME_FOR_CALLS = 800;

async function instrumented(
  { parser, store }: ReviewContext,
  files: FileSet,
  targets: SearchTarget[],
): Promise<FileSet> {
  const texts = new Map<string, string>();
  for (const file of new Set(targets.map(({ fn }) => fn.node.source.file))) {
    const source = await parser.parse(file, await treeOf(store, files).read(file));
    const edits = targets.flatMap(({ fn, rules }, at) => {
      const own =
        source && fn.node.source.file === file && functionsIn(source).findLast(({ key }) => key === fn.key);
      return own ? rules.instrument(own, at) : [];
    });
    if (source) texts.set(file, withEdits(source.text, edits));
  }
  return withTexts(files, texts);
}

/** Without `inputs`, gives the calls that these tests make. */
export async function probeCalls(
  replay: ReviewContext,
  budget: Budget,
  run: { files: FileSet; targets: SearchTarget[]; tests: TestRun[]; inputs?: CallInput[][] },
): Promise<SearchRecord[]> {
  const { targets, tests, inputs } = run;
  const busy = inputs?.filter(({ length }) => length > 0).length ?? 1;
  const settings: SearchSettings = { inputs, timeLimit: TIME_FOR_CALLS / Math.min(3, busy) };
  let records: SearchRecord[] = [];
  const result = await budget.run(
    'Searching for an input that shows the change',
    await instrumented(replay, run.files, targets),
    {
      only: tests,
      isolated: true,
      instrument: {
        prepare(setup) {
          const folder = openProbeFolder(setup, FOLDER, settings);
          for (const rules of new Set(targets.map((target) => target.rules))) rules.prepare(setup, folder);
        },
        collect: (setup) => void (records = readProbeLogs<SearchRecord>(setup, FOLDER).flat()),
      },
    },
  );
  if (records.length === 0)
    log('search', `The probe saw no call. The run ended: ${result?.output.slice(-1500) ?? 'too late'}`);
  return records;
}
