import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { answerClaim } from '../../checks/claims';
import { currentCode } from '../../checks/code-state';
import { formatStatus, statusJson } from '../../checks/listing';
import { findingLines, summaryOf } from '../../checks/sentences';
import { CheckService } from '../../checks/service';
import { DependencyChecker } from '../../deps';
import { LANGUAGES } from '../../languages';
import { UserError } from '../../platform/errors';
import { findRepository, openRepository } from '../../project/repository';
import { countParts, reasonOf } from '../../protocol/account';
import type { Claim } from '../../protocol/review';
import { accessAdvice, dependencyFeedback, replayFeedback } from '../feedback';

/** Words for the model, and the same facts as fields. */
export interface ToolAnswer {
  text: string;
  fields: Record<string, unknown>;
}

/** A suite may have thousands, and an agent's context is dear. */
const MOST_LISTED = 50;
const CHECKS_LISTED = 10;

export function existingPath(from: string, given = '.'): string {
  const file = path.resolve(from, given);
  if (!existsSync(file)) throw new UserError(`There is no file or folder "${given}".`);
  return realpathSync.native(file);
}

export async function replayTool(
  cwd: string,
  { command, base }: { command: string; base?: string },
  signal: AbortSignal,
): Promise<ToolAnswer> {
  const service = new CheckService(await openRepository(cwd), { examine: {} });
  signal.addEventListener('abort', () => void service.dispose());
  signal.throwIfAborted();
  const id = await service.replay({ line: command, cwd }, { base, source: 'mcp' });
  await service.idle();
  const report = service.report(id);
  if (!report) throw new UserError(service.ledger.check(id)?.reason ?? 'The replay was cancelled.');

  const store = service.newStore();
  const shown = await service.accounts.withChangedTests(store, report);
  const tests = shown.tests
    .slice(0, MOST_LISTED)
    .map(({ name, file, line, verdict, reason, change }) => ({ name, file, line, verdict, reason, change }));
  const assessment = await service.accounts.read(store, await currentCode(store), {
    base: base === undefined ? undefined : report.base,
  });
  const { outcome, account } = assessment;
  return {
    text: [replayFeedback(report), summaryOf(assessment), ...findingLines(account.findings)].join('\n'),
    fields: {
      outcome,
      state: account.state,
      counts: countParts(account.parts),
      verdict: report.verdict,
      reason: report.reason,
      base: report.base.commit,
      refusedAddresses: report.refused ?? [],
      tests,
      testCount: report.tests.length,
      findings: account.findings.slice(0, MOST_LISTED),
    },
  };
}

export async function dependencyTool(
  cwd: string,
  { paths, text }: { paths?: string[]; text?: string },
  signal: AbortSignal,
): Promise<ToolAnswer> {
  const root = (await findRepository(cwd))?.root ?? cwd;
  const checker = new DependencyChecker({ languages: LANGUAGES, root, trusted: true, offline: false });
  const files = (paths ?? (text === undefined ? ['.'] : [])).map((given) => existingPath(cwd, given));
  const found = [
    ...(text === undefined ? [] : await checker.checkAnswer(text, cwd)),
    ...(await checker.checkFiles(files, { signal })),
  ];
  const errorsFirst = found.toSorted(
    (a, b) => Number(b.severity === 'error') - Number(a.severity === 'error'),
  );
  return {
    text: dependencyFeedback(errorsFirst),
    fields: { findings: errorsFirst.slice(0, MOST_LISTED), findingCount: found.length },
  };
}

export async function statusTool(cwd: string): Promise<ToolAnswer> {
  const status = await new CheckService(await openRepository(cwd)).overview({ limit: CHECKS_LISTED });
  return {
    text: [formatStatus(status), ...accessAdvice(reasonOf(status, 'unjudged')?.refusedAddresses)].join(''),
    fields: { ...statusJson(status), findings: status.account.findings.slice(0, MOST_LISTED) },
  };
}

interface ClaimInput {
  kind: Claim['kind'];
  tests?: string[];
  lines?: string[];
  command?: string;
}

function claimOf({ kind, tests = [], lines = [] }: ClaimInput): Claim {
  if (kind !== 'runs') return { kind, tests };
  const [test, ...others] = tests;
  if (test === undefined || others.length > 0 || lines.length === 0)
    throw new UserError('A "runs" claim takes exactly one of "tests", and its "lines".');
  return { kind, test, lines };
}

export async function claimTool(cwd: string, input: ClaimInput, signal: AbortSignal): Promise<ToolAnswer> {
  const context = { repository: await openRepository(cwd), cwd, command: input.command, signal };
  const answer = await answerClaim(claimOf(input), context);
  return { text: `${answer.answer}: ${answer.reason}`, fields: { ...answer } };
}
