import { LANGUAGES } from '../languages';
import type { Check } from '../ledger/records';
import { UserError } from '../platform/errors';
import { readConfig } from '../project/config';
import type { ObjectStore } from '../project/store';
import type { ChangeStatus, CheckSummary } from '../protocol/checks';
import type { BaseChoice } from '../protocol/replay';
import { backsChange, isHollow } from '../protocol/verdicts';
import { counted } from '../protocol/wording';
import { defaultBase } from '../replay/base';
import { changesProduction } from '../replay/split';
import type { CodeState } from './code-state';
import { changesToProve } from './gate/substance';
import { isOrphan, isPending } from './queue';

export function summaryOf(check: Check, code: string): CheckSummary {
  const {
    id,
    at,
    command,
    directory,
    source,
    passed,
    state,
    verdict,
    provisional,
    reason,
    counts,
    reportedAt,
  } = check;
  const facts = {
    id,
    at,
    command,
    directory,
    source,
    passed,
    snapshot: check.snapshot.commit,
    stale: check.code !== code,
  };
  if (isOrphan(check)) return { ...facts, state: 'cancelled', reason: 'Its replay was interrupted.' };
  return { ...facts, state, verdict, provisional, reason, counts, reportedAt };
}

/** A later run of the same steps outdates an earlier one, unless it has nothing to say. */
function latestOfEach(checks: Check[]): Check[] {
  const seen = new Set<string>();
  const speaks = (check: Check): boolean => check.state === 'done' || check.passed === false;
  return checks.filter((check) => speaks(check) && !seen.has(check.steps) && seen.add(check.steps));
}

/** What the current checks, newest first, say of a change. */
function statusFrom(current: Check[], hasChange: boolean): ChangeStatus {
  const decided = latestOfEach(current);
  const failing = decided.find(
    ({ passed, verdict }) => verdict === 'failing' || (passed === false && !verdict),
  );
  const backing =
    decided.find(({ verdict }) => verdict === 'evidence') ??
    decided.find(({ verdict }) => verdict && backsChange(verdict));
  const pending = current.find((check) => isPending(check) && !isOrphan(check));
  const undecided = decided.find(({ verdict }) => verdict === 'flaky' || verdict === 'inconclusive');
  const hollow = decided.find(({ verdict }) => verdict && isHollow(verdict));
  const status = (state: ChangeStatus['state'], check: Check | undefined, text: string): ChangeStatus => ({
    state,
    text,
    checkId: check?.id,
  });

  if (failing && (!backing || failing.at > backing.at) && !pending)
    return status('failing', failing, 'Not backed: the last check of this code fails.');
  if (backing?.verdict === 'evidence') {
    return status(
      'backed',
      backing,
      `Backed by ${counted(backing.counts?.evidence ?? 1, 'test')} that failed before this change.`,
    );
  }
  if (backing)
    return status(
      'backed',
      backing,
      `Backed by ${counted(backing.counts?.['new-api'] ?? 1, 'test')} of the new code.`,
    );
  if (pending) return status('replaying', pending, 'Replaying a check on the pre-fix code…');
  if (undecided) return status('undecided', undecided, `Not known: the replay was ${undecided.verdict}.`);
  if (hollow)
    return status(
      'hollow',
      hollow,
      'Not backed: no test failed before this change. Guards are enough for a refactor.',
    );
  if (!hasChange) return status('no-change', undefined, 'No production code has changed.');
  return status(
    'unchecked',
    undefined,
    'Not backed yet: no check has been replayed on the code as it is now.',
  );
}

/**
 * The present change is what differs from `since`, by default HEAD. A verdict against a base that the user picked
 * speaks of another change, unless that is the base we would have picked.
 */
export async function changeStatus(
  store: ObjectStore,
  checks: Check[],
  now: CodeState,
  since?: BaseChoice,
): Promise<ChangeStatus> {
  const rules = { languages: LANGUAGES, config: readConfig(store.repository.root) };
  const changes = await changesToProve(
    store,
    since?.commit ?? now.snapshot.head,
    now.snapshot.commit,
    rules.config,
  );
  const hasChange = changes.some(changesProduction);
  if (since && !hasChange) return statusFrom([], false);

  const current = checks.filter(({ code }) => code === now.code);
  const usualBase = async (): Promise<string | undefined> => {
    try {
      return (since ?? (await defaultBase(store, now.snapshot, rules))).commit;
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  };
  const usual = current.some(({ asked }) => asked?.base) ? await usualBase() : undefined;
  return statusFrom(
    current.filter(({ asked }) => !asked?.base || asked.base.commit === usual),
    hasChange,
  );
}
