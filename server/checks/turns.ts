// The order of the replays that nobody asked for. Each may have a process of its own, and they share one sandbox.
import path from 'node:path';
import type { Check } from '../ledger/records';
import { isAwaitedBefore, lockInOrder, type Release } from '../platform/lock';
import { entriesOf } from '../project/git';
import type { Repository } from '../project/repository';
import { ObjectStore } from '../project/store';
import { isTryout } from './account/scripts';

/** A new or edited test is the likeliest to give evidence, and an old one the least likely. A script lies between. */
const RANKS = { changedTests: 0, script: 1, oldTests: 2 };

async function rankOf(repository: Repository, check: Check): Promise<number> {
  if (isTryout(check)) return RANKS.script;
  const commits = [check.taskBase?.commit ?? check.snapshot.head, check.snapshot.commit];
  // A snapshot that is gone is for the replay to report.
  const changed = await new ObjectStore(repository)
    .git(['diff-tree', '-r', '-z', '--name-only', ...commits])
    .catch(() => '');
  return entriesOf(changed).some((file) => check.steps.includes(file)) ? RANKS.changedTests : RANKS.oldTests;
}

export interface Turn {
  end: Release;
  /** Whether a new or edited test waits for this run of old tests, which may be a whole suite. */
  isInTheWay(): boolean;
}

/** Waits before a replay is prepared, since most that have to wait are cancelled before their turn. */
export async function waitForTurn(repository: Repository, check: Check, signal: AbortSignal): Promise<Turn> {
  const folder = path.join(repository.stateDir, 'turns');
  const rank = await rankOf(repository, check);
  return {
    end: await lockInOrder(folder, rank, signal),
    isInTheWay: () => rank === RANKS.oldTests && isAwaitedBefore(folder, String(RANKS.script)),
  };
}
