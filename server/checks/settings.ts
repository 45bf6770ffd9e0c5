import { existsSync, rmSync } from 'node:fs';
import path from 'node:path';
import { writeAtomically } from '../platform/files';
import type { Repository } from '../project/repository';

// A file of its own, since the ledger forgets and a switch must not.
const switchOf = ({ stateDir }: Repository): string => path.join(stateDir, 'automatic-replay-off');

/** Whether checks in this repository are replayed without being asked. */
export function isAutomatic(repository: Repository): boolean {
  return !existsSync(switchOf(repository));
}

export function setAutomatic(repository: Repository, automatic: boolean): void {
  if (automatic) rmSync(switchOf(repository), { force: true });
  else writeAtomically(switchOf(repository), '{"v":1}\n');
}
