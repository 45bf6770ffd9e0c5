import type { Finding } from '../../protocol/findings';
import type { BaseChoice, ReplayReport } from '../../protocol/replay';
import { backsChange } from '../../protocol/verdicts';
import { counted } from '../../protocol/wording';

export interface GateFacts {
  base: BaseChoice;
  changesProduction: boolean;
  /** The change was declared a refactor, for which guards are enough. */
  isRefactor: boolean;
  /** Absent when there was nothing to run. */
  replay?: ReplayReport;
  findings: Finding[];
}

export interface Decision {
  outcome: 'passed' | 'failed' | 'undecided';
  /** For a person: why, and what to do about it. */
  summary: string;
}

export type GateReport = GateFacts & Decision;

export const OUTCOME_LABELS: Record<Decision['outcome'], string> = {
  passed: 'Passed',
  failed: 'Failed',
  undecided: 'Undecided',
};

const passed = (summary: string): Decision => ({ outcome: 'passed', summary });
const failed = (summary: string): Decision => ({ outcome: 'failed', summary });

function decideByTests({ replay, changesProduction, isRefactor }: GateFacts): Decision {
  const tests = (verdict: string): string =>
    counted(replay?.tests.filter((test) => test.verdict === verdict).length ?? 0, 'test');
  if (replay?.verdict === 'failing') {
    const loadsNowhere = replay.tests.every(
      ({ candidate, base }) => candidate?.outcome === 'unloaded' && base?.outcome !== 'passed',
    );
    return failed(
      loadsNowhere
        ? 'No test loads. Check that the project and its dependencies are installed, or name the command after "--".'
        : `The check fails with the change (${tests('failing')}).`,
    );
  }
  if (!changesProduction)
    return passed(
      'No production code changed in a way that a test could notice, so there is nothing to prove.',
    );
  if (!replay) {
    return failed(
      'Production code changed, and no test command was found. Add a test, or name the command after "--".',
    );
  }
  const { verdict } = replay;
  if (verdict === 'flaky' || verdict === 'inconclusive')
    return {
      outcome: 'undecided',
      summary: `The replay was ${verdict}, so it is not known whether the change is backed.`,
    };
  if (verdict === 'evidence')
    return passed(`The change is backed by ${tests(verdict)} that failed before it.`);
  if (replay.examination?.newCodeUnnoticed && !isRefactor)
    return failed('The tests need the new code to exist, but pass whatever it does. Assert on its results.');
  if (backsChange(verdict)) return passed(`The change is backed by ${tests(verdict)} of the new code.`);
  if (verdict === 'no-tests') return failed('Production code changed, and no test ran.');
  if (verdict === 'guard' && isRefactor)
    return passed(`The change is declared a refactor, and is guarded by ${tests(verdict)}.`);
  return failed(
    'The change is not backed: no test fails without it. Add one that does; for a refactor, guards are enough (--refactor).',
  );
}

export function decide(facts: GateFacts): GateReport {
  const byTests = decideByTests(facts);
  const errors = facts.findings.filter(({ severity }) => severity === 'error').length;
  if (errors === 0) return { ...facts, ...byTests };
  return { ...facts, ...failed(`The change has ${counted(errors, 'error')} to fix. ${byTests.summary}`) };
}
