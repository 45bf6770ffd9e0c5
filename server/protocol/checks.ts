import type { Verdict } from './verdicts';

/** `listed`: seen, and replayed only on request. `failed`: the replay could not start; `reason` says why. */
export type CheckState = 'listed' | 'queued' | 'replaying' | 'done' | 'cancelled' | 'failed';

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
  provisional?: boolean;
  /** Why it has this verdict or, without one, this state. */
  reason?: string;
  counts?: Partial<Record<Verdict | 'skipped', number>>;
  /** When its report was last replaced. */
  reportedAt?: number;
  /** The code has moved on since it ran. */
  stale: boolean;
}

/** The answer to "is this change backed by a test that failed before it?". */
export interface ChangeStatus {
  state: 'no-change' | 'backed' | 'hollow' | 'failing' | 'undecided' | 'replaying' | 'unchecked';
  /** One sentence for a person. */
  text: string;
  /** The check that decides it. */
  checkId?: string;
}
