// The order of the replays that nobody asked for. Each may have a process of its own, and they share one sandbox.
import path from 'node:path';
import type { Check } from '../ledger/records';
import { lockInOrder, type Release } from '../platform/lock';
import { entriesOf } from '../project/git';
import type { Repository } from '../project/repository';
import { ObjectStore } from '../project/store';
import { isTryout } from './account/scripts';

/** A new or edited test is the likeliest to give evidence, and an old one the least likely. A script lies between. */
async function rankOf(repository: Repository, check: Check): Promise<number> {
  if (isTryout(check)) return 1;
  const commits = [check.taskBase?.commit ?? check.snapshot.head, check.snapshot.commit];
  // A snapshot that is gone is for the replay to report.
  const changed = await new ObjectStore(repository)
    .git(['diff-tree', '-r', '-z', '--name-only', ...commits])
    .catch(() => '');
  return entriesOf(changed).some((file) => check.steps.includes(file)) ? 0 : 2;
}

/** Waits before a replay is prepared, since most that have to wait are cancelled before their turn. */
export async function waitForTurn(
  repository: Repository,
  check: Check,
  signal: AbortSignal,
): Promise<Release> {
  return lockInOrder(path.join(repository.stateDir, 'turns'), await rankOf(repository, check), signal);
}
