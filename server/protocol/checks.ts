import { VERDICT_LABELS, type Verdict } from './verdicts';

/** `listed`: seen, and replayed only on request. `failed`: the replay could not start; `reason` says why. */
export type CheckState = 'listed' | 'queued' | 'replaying' | 'done' | 'cancelled' | 'failed';

/** `bash` stands for any POSIX shell. */
export type Shell = 'bash' | 'zsh' | 'fish' | 'powershell' | 'other';

/** One run of a check, as the ledger knows it. The per-test results are fetched apart, by `id`. */
export interface CheckSummary {
  id: string;
  /** When it ended, in milliseconds since the epoch. */
  at: number;
  /** The line, less secrets. */
  command: string;
  /** Where it ran, from the repository's root. */
  directory: string;
  /** `terminal`, `task`, `request`, `cli`, or an agent's name. */
  source: string;
  /** Absent when the exit status is unknown or not to be trusted. */
  passed?: boolean;
  /** The commit, in our own object store, that holds the tree it ran on. */
  snapshot: string;
  state: CheckState;
  verdict?: Verdict;
  /** Why it has this verdict or, without one, this state. */
  reason?: string;
  counts?: Partial<Record<Verdict | 'skipped', number>>;
  /** What its verdict is against, in a word or two: `HEAD`, `a1b2c3d`, `task start`. */
  base?: string;
  /** It was also replayed on a known fix. */
  hasGold?: boolean;
  /** When its report was last replaced. */
  reportedAt?: number;
  /** The addresses that its replay was refused, and that a grant would open to it. */
  needsAccess?: string[];
  /** It was not replayed, because this system has no barrier. The user can allow that for tests, but not for a script. */
  lacksBarrier?: 'tests' | 'script';
  /** The code has moved on since it ran. */
  stale: boolean;
}

export const isBusy = ({ state }: Pick<CheckSummary, 'state'>): boolean =>
  state === 'queued' || state === 'replaying';

/** What became of a check, in a word or two. */
export function resultOf({ verdict, passed, state }: CheckSummary): string {
  if (verdict) return VERDICT_LABELS[verdict];
  return passed === false && state === 'listed' ? 'Failed' : STATE_LABELS[state];
}

const STATE_LABELS: Record<CheckState, string> = {
  listed: 'Not replayed',
  queued: 'Waiting',
  replaying: 'Replaying',
  done: 'Replayed',
  cancelled: 'Cancelled',
  failed: 'Could not replay',
};
