import { changesProduction } from '../change/split';
import { UserError } from '../platform/errors';
import type { Snapshot } from '../project/snapshot';
import type { Finding } from '../protocol/findings';
import type { BaseChoice, ReplayReport } from '../protocol/replay';
import { redactLine } from '../shell/secrets';
import type { CapturedCheck } from './capture/observer';
import type { Checkout } from './checkout';
import type { CheckRecord } from './records';

type Role = Pick<ReplayReport, 'verdict' | 'reason'>;

/** Agents often tidy up at the end, so a scratch file that came or went after the check is no later edit. */
async function ranOnFinalCode(
  checkout: Checkout,
  { request }: CapturedCheck,
  final: Snapshot,
): Promise<boolean> {
  const original = await checkout.store.files(checkout.base.commit);
  const { changes } = await checkout.split(request.snapshot.commit, final.commit);
  return !changes.some(
    (change) => changesProduction(change) && (change.status === 'modified' || original.has(change.path)),
  );
}

/**
 * Gives each passing check its role. The last one of the final code also has that code examined, which gives the
 * findings, provided that nothing else changed after it.
 */
export async function replayChecks(
  checkout: Checkout,
  captured: CapturedCheck[],
  final: Snapshot,
  gold: BaseChoice,
): Promise<{ checks: CheckRecord[]; findings?: Finding[] }> {
  const roles = new Map<string, Role>();
  let findings: Finding[] | undefined;
  const roleOf = async ({ request }: CapturedCheck): Promise<Role> => {
    const key = JSON.stringify([request.command, request.cwd, request.snapshot.tree]);
    const known = roles.get(key);
    if (known) return known;
    const isExamined = !findings && request.snapshot.tree === final.tree;
    try {
      const report = await checkout.replay(
        { ...request, gold },
        { examine: isExamined ? { search: 'off' } : undefined },
      );
      if (report.examination) findings = report.findings;
      const role = { verdict: report.verdict, reason: report.reason };
      roles.set(key, role);
      return role;
    } catch (error) {
      if (error instanceof UserError) return { verdict: 'inconclusive', reason: error.message };
      throw error;
    }
  };

  const checks: CheckRecord[] = [];
  for (const check of captured.toReversed()) {
    const { command, observed } = check.request;
    const role = observed.passed === false ? undefined : await roleOf(check);
    checks.unshift({
      command: redactLine(command),
      passed: observed.passed ?? role?.verdict !== 'failing',
      final: await ranOnFinalCode(checkout, check, final),
      ...role,
      feedback: check.feedback,
    });
  }
  return { checks, findings };
}
