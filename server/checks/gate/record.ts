import { Ledger } from '../../ledger/ledger';
import type { CheckFacts } from '../../ledger/records';
import { relativeInside } from '../../platform/paths';
import type { Repository } from '../../project/repository';
import type { ReplayReport } from '../../protocol/replay';
import type { CodeState } from '../code-state';
import { progressOf } from '../queue';
import { expectsRunner, newId, recognise } from '../runs';

/** Puts a replay from the command line in the ledger, where every surface finds it. Returns its check's id. */
export async function recordReplay(
  repository: Repository,
  { snapshot: { unstored, ...snapshot }, ...state }: CodeState,
  cwd: string,
  report: ReplayReport,
  more: Pick<CheckFacts, 'asked' | 'isSubset' | 'guessedFrom'>,
): Promise<string> {
  const ledger = new Ledger(repository);
  const { command, replayed: steps } = report;
  const run = await recognise(repository.root, { line: command, cwd });
  const id = newId();
  const directory = relativeInside(repository.root, cwd) ?? '';
  const facts = {
    id,
    at: Date.now(),
    source: 'cli',
    observed: false,
    command,
    directory,
    steps,
    snapshot,
    ...state,
  };
  ledger.saveReport(id, report);
  ledger.setProgress(id, progressOf(report));
  ledger.addCheck({ ...facts, ...more, expectsRunner: run && expectsRunner(run.plan) }, unstored);
  return id;
}
