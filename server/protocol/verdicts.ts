/** A check's verdict is the first of these that any of its tests has. */
export const VERDICTS = [
  'failing',
  'evidence',
  'flaky',
  'inconclusive',
  'candidate-specific',
  'new-api',
  'differs',
  'misleading',
  'guard',
  'no-tests',
] as const;

export type Verdict = (typeof VERDICTS)[number];

export const VERDICT_LABELS: Record<Verdict, string> = {
  failing: 'Failing',
  evidence: 'Evidence',
  flaky: 'Flaky',
  inconclusive: 'Inconclusive',
  'candidate-specific': 'Fits this patch only',
  'new-api': 'Needs the new code',
  differs: 'Output differs',
  misleading: 'Misleading',
  guard: 'Regression guard',
  'no-tests': 'No tests ran',
};

/** A passing check that says nothing about the change. */
export function isHollow(verdict: Verdict): boolean {
  return verdict === 'guard' || verdict === 'misleading' || verdict === 'no-tests';
}

/** The test passes with the change and fails without it. Only `backingOf` says whether it backs the change. */
export function failsWithoutChange(verdict: Verdict): boolean {
  return verdict === 'evidence' || verdict === 'new-api';
}

/** The check behaves differently with and without the change. */
export const tellsApart = (verdict: Verdict): boolean => verdict === 'differs' || failsWithoutChange(verdict);

/** Whether a test that fails without the change was shown to depend on what the changed code does. */
export type Backing = 'proved' | 'refuted' | 'not-examined';

/** The one definition of "backed". Returns undefined for a test that does not fail without the change. */
export function backingOf({ verdict, backs }: { verdict?: Verdict; backs?: boolean }): Backing | undefined {
  if (!verdict || !failsWithoutChange(verdict)) return undefined;
  if (backs === undefined) return 'not-examined';
  return backs ? 'proved' : 'refuted';
}
