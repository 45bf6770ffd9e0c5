import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import type { CheckFacts, CheckProgress } from '../ledger/records';
import { availableProtection } from '../platform/barrier';
import { writeAtomically } from '../platform/files';
import { allowsWithoutBarrier } from '../project/access';
import type { Repository } from '../project/repository';

// The switch is a file of its own, because old records of the ledger are pruned.
const switchOf = ({ stateDir }: Repository): string => path.join(stateDir, 'automatic-replay-off');

/** False when the user has turned automatic replay off for this work tree. */
export function isAutomatic(repository: Repository): boolean {
  return !existsSync(switchOf(repository));
}

export function setAutomatic(repository: Repository, automatic: boolean): void {
  if (automatic) rmSync(switchOf(repository), { force: true });
  else writeAtomically(switchOf(repository), '{"v":1}\n');
}

/**
 * Returns the state of a check that must not be replayed unasked because this system has no barrier, and undefined if
 * it may be. The user can allow tests there. A script could do anything, so it always waits for a request.
 */
export async function withheldWithoutBarrier(
  repository: Repository,
  kind: CheckFacts['kind'],
  env?: NodeJS.ProcessEnv,
): Promise<CheckProgress | undefined> {
  const isScript = kind === 'script';
  if (!isScript && allowsWithoutBarrier(repository)) return undefined;
  if ((await availableProtection(env)).canIsolate) return undefined;
  const reason = isScript
    ? "This system can't isolate a replay, so a script is replayed only on request."
    : "This system can't isolate a replay, so tests are replayed only on request until you allow more with `probative access --without-barrier`.";
  return { state: 'listed', reason, lacksBarrier: isScript ? 'script' : 'tests' };
}
