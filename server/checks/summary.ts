import type { Check } from '../ledger/records';
import type { CheckSummary } from '../protocol/checks';
import type { BaseChoice } from '../protocol/replay';
import { holdsFor, type CodeState } from './code-state';
import { ungrantedAddresses } from './grants';
import { isOrphan } from './queue';

/** A name for a commit that fits in a row, and stays true when HEAD moves. */
function shortName({ commit, label }: Pick<BaseChoice, 'commit' | 'label'>, head: string): string {
  if (commit === head) return 'HEAD';
  return label === 'HEAD' || commit.startsWith(label.split(' ')[0] ?? '') ? commit.slice(0, 7) : 'task start';
}

export function summaryOf(check: Check, now: CodeState, grants: string[]): CheckSummary {
  const { id, at, command, directory, source, passed } = check;
  const base = check.base ?? check.asked?.base;
  const facts = {
    ...{ id, at, command, directory, source, passed },
    snapshot: check.snapshot.commit,
    stale: !holdsFor(check, now),
    hasGold: check.asked?.gold && true,
    base: base && shortName(base, now.snapshot.head),
  };
  if (isOrphan(check)) return { ...facts, state: 'cancelled', reason: 'Its replay was interrupted.' };
  const { state, verdict, reason, counts, reportedAt, lacksBarrier } = check;
  const ungranted = ungrantedAddresses(check, grants);
  const needsAccess = ungranted.length > 0 ? ungranted : undefined;
  return { ...facts, state, verdict, reason, counts, reportedAt, lacksBarrier, needsAccess };
}

/** The check that "the last check" means: the newest that ran the user's tests and can be repeated, if there is one. */
export function lastCheck(checks: Check[]): Check | undefined {
  const repeatable = checks.filter(({ obstacle }) => !obstacle);
  return repeatable.find(({ kind = 'tests', isSubset }) => kind === 'tests' && !isSubset) ?? repeatable[0];
}
