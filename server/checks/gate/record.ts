import { randomUUID } from 'node:crypto';
import { Ledger } from '../../ledger/ledger';
import type { Repository } from '../../project/repository';
import type { ReplayReport } from '../../protocol/replay';
import type { CodeState } from '../code-state';
import { progressOf } from '../queue';

/** Puts the gate's replay in the ledger, where `status`, the editor and an agent's stop hook find it. */
export function recordReplay(
  repository: Repository,
  { snapshot: { unstored, ...snapshot }, code }: CodeState,
  directory: string,
  report: ReplayReport,
  isBaseAsked = true,
  isSubset = false,
): void {
  const ledger = new Ledger(repository);
  const id = randomUUID();
  const { command, replayed: steps, base } = report;
  const seen = { id, at: Date.now(), source: 'cli', observed: false, isSubset: isSubset || undefined };
  ledger.saveReport(id, report);
  ledger.setProgress(id, progressOf(report));
  ledger.addCheck(
    { ...seen, command, directory, steps, snapshot, code, asked: isBaseAsked ? { base } : undefined },
    unstored,
  );
}
