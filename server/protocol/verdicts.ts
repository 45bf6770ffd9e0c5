/** A check's verdict is the first of these that any of its tests has. */
export const VERDICTS = [
  'failing',
  'evidence',
  'flaky',
  'inconclusive',
  'candidate-specific',
  'new-api',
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
  misleading: 'Misleading',
  guard: 'Regression guard',
  'no-tests': 'No tests ran',
};

/** A passing check that says nothing about the change. */
export function isHollow(verdict: Verdict): boolean {
  return verdict === 'guard' || verdict === 'misleading' || verdict === 'no-tests';
}

export function backsChange(verdict: Verdict): boolean {
  return verdict === 'evidence' || verdict === 'new-api';
}

/** The test fails without the change, and was not found to ignore what the change does. */
export function testBacksChange({ verdict, backs }: { verdict?: Verdict; backs?: boolean }): boolean {
  return verdict !== undefined && backsChange(verdict) && backs !== false;
}
