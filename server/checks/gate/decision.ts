import type { FAIL_LEVELS } from '../../project/config';
import type { Account } from '../../protocol/account';
import type { ReplayReport } from '../../protocol/replay';
import { counted } from '../../protocol/wording';

export type FailLevel = (typeof FAIL_LEVELS)[number];

export interface GateFacts {
  account: Account;
  /** The replay that says most. Absent when there was nothing to run. */
  replay?: ReplayReport;
  /** Where its command was found, when nobody gave it. */
  guessedFrom?: string;
  /** That guess did not get as far as judging the change. */
  isDud?: boolean;
  failOn?: FailLevel;
}

export interface GateDecision {
  outcome: 'passed' | 'failed' | 'undecided';
  /** For a person: why, and what to do about it. */
  summary: string;
}

export type GateReport = GateFacts & GateDecision;

export const OUTCOME_LABELS: Record<GateDecision['outcome'], string> = {
  passed: 'Passed',
  failed: 'Failed',
  undecided: 'Undecided',
};

const HOW_TO_SET = 'Set "command" in probative.json, or give one after "--".';
const HOW_TO_DECLARE = 'Declare one by the commit trailer "Probative-Refactor: REASON", or --refactor.';

function decideByTests({ account, replay, guessedFrom, isDud }: GateFacts): GateDecision {
  const { state, text, next, refactor } = account;
  const guess = guessedFrom && `The command "${replay?.command}" was guessed from ${guessedFrom}`;
  if (isDud)
    return {
      outcome: 'undecided',
      summary: `${guess}, and says nothing of the change. ${replay?.reason} Check that the project's dependencies are installed. ${HOW_TO_SET}`,
    };
  if (state === 'backed' || state === 'no-change') return { outcome: 'passed', summary: text };
  if (state === 'undecided')
    return { outcome: 'undecided', summary: `${text} ${guess ? `${guess}. ${HOW_TO_SET}` : next?.text}` };
  if (!replay)
    return {
      outcome: 'failed',
      summary: `Production code changed, and no test command was found. Add a test. ${HOW_TO_SET}`,
    };
  const mayDeclare = !refactor && account.refused.length === 0 && next?.text.includes('refactor');
  return {
    outcome: 'failed',
    summary: [text, next?.text, mayDeclare && HOW_TO_DECLARE].filter(Boolean).join(' '),
  };
}

export function decide(facts: GateFacts): GateReport {
  const byTests = decideByTests(facts);
  const severities = facts.failOn === 'warning' ? ['error', 'warning'] : ['error'];
  const counts = severities.flatMap((severity) => {
    const count = facts.account.findings.filter((finding) => finding.severity === severity).length;
    return count > 0 ? counted(count, severity) : [];
  });
  const { outcome, summary }: GateDecision =
    counts.length > 0
      ? { outcome: 'failed', summary: `The change has ${counts.join(' and ')} to fix. ${byTests.summary}` }
      : byTests;
  const isAdvice = facts.failOn === 'never' && outcome !== 'passed';
  return {
    ...facts,
    outcome,
    summary: isAdvice ? `${summary} This is advice only: the gate is set never to fail.` : summary,
  };
}
