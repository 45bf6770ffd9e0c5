import { statsOf, writeAtomically } from '../platform/files';
import { messageOf } from '../platform/errors';
import { log } from '../platform/log';
import { startWorker } from '../platform/process';
import type { Repository } from '../project/repository';
import { cleanUpStamp } from '../project/store-format';

const INTERVAL = 24 * 3600_000;

/** Once a day, starts the clean-up in a process of its own. At any other time this costs one look at a file. */
export async function startCleanUpIfDue(repository: Repository): Promise<void> {
  const stamp = cleanUpStamp(repository.stateDir);
  // A time far in the future means that the clock was wrong.
  if (Math.abs(Date.now() - (statsOf(stamp)?.mtimeMs ?? 0)) < INTERVAL) return;
  try {
    writeAtomically(stamp, '');
    await startWorker('clean-up', repository.root, repository, {});
  } catch (error) {
    log('store', `The clean-up could not start: ${messageOf(error)}`);
  }
}
