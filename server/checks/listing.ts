import { plainLine } from '../platform/text';
import {
  CHANGE_LABELS,
  countParts,
  isNotable,
  isUntouchedGuard,
  offeredTestOf,
  type Account,
  type Assessment,
  type TaskSummary,
} from '../protocol/account';
import { resultOf, type CheckSummary } from '../protocol/checks';
import { offeredCode } from '../protocol/findings';
import { VERDICT_LABELS } from '../protocol/verdicts';
import { counted } from '../protocol/wording';
import { findingLines, nextStepOf, offerLines, summaryOf } from './sentences';

type Status = Assessment & { checks: CheckSummary[]; tasks?: TaskSummary[] };

const TESTS_LISTED = 20;
const LONGEST_COMMAND = 80;

export function ageOf(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${Math.floor(minutes / (24 * 60))} days ago`;
}

function columns(rows: string[][]): string[] {
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  return rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('  ')
      .trimEnd(),
  );
}

function checkCells(check: CheckSummary, now: number): string[] {
  const command = plainLine(check.command);
  return [
    ageOf(now - check.at),
    check.source,
    `${resultOf(check)}${check.stale ? ' (stale)' : ''}`,
    check.base ? `at ${check.base}` : '',
    command.length > LONGEST_COMMAND ? `${command.slice(0, LONGEST_COMMAND)}…` : command,
  ];
}

function testLines({ tests }: Account): string[] {
  const notable = tests.filter(isNotable);
  const guards = tests.filter(isUntouchedGuard).length;
  const rows = notable
    .slice(0, TESTS_LISTED)
    .map(({ verdict, checkId, change, name, file, line }) => [
      verdict ? VERDICT_LABELS[verdict] : checkId ? 'Skipped' : 'Not replayed',
      change ? CHANGE_LABELS[change] : '',
      plainLine(`${name}${file ? ` (${file}${line ? `:${line}` : ''})` : ''}`),
    ]);
  return [
    ...columns(rows),
    ...(notable.length > rows.length ? [`… and ${notable.length - rows.length} more`] : []),
    ...(guards > 0 ? [counted(guards, 'untouched regression guard')] : []),
  ].map((line) => `  ${line}`);
}

/** The agents' tasks and the checks, newest first, and then the assessment of the present change. */
export function formatStatus({ checks, tasks = [], ...assessment }: Status, now = Date.now()): string {
  const { account } = assessment;
  const next = nextStepOf(assessment);
  return [
    ...tasks.map(
      ({ prompt, agent, at, lines }) =>
        `Task: ${prompt} (${agent}, ${ageOf(now - at)})\n  ${lines.join('\n  ')}\n`,
    ),
    ...(checks.length > 0
      ? columns(checks.map((check) => checkCells(check, now)))
      : ['No check has been recorded.']),
    '',
    plainLine(summaryOf(assessment)),
    ...testLines(account),
    ...findingLines(account.findings),
    ...offerLines(offeredTestOf(account)),
    `Compared with: ${account.base.label}. ${account.base.why}`,
    ...(next ? [`Next: ${plainLine(next)}`] : []),
    '',
  ].join('\n');
}

/** The fields that scripts and agents depend on, picked one by one. */
export function statusJson({ checks, tasks, ...assessment }: Status): Record<string, unknown> {
  const { outcome, account } = assessment;
  const offer = offeredTestOf(account);
  return {
    outcome,
    state: account.state,
    summary: summaryOf(assessment),
    next: nextStepOf(assessment),
    base: account.base.commit,
    tests: account.tests
      .filter(isNotable)
      .map(({ name, file, line, verdict, reason, change, difference }) => ({
        name,
        file,
        line,
        verdict,
        reason,
        change,
        difference,
      })),
    counts: countParts(account.parts),
    parts: account.parts,
    otherChecks: account.otherChecks.map((run) => ({ ...run, at: new Date(run.at).toISOString() })),
    tasks: tasks?.map((task) => ({ ...task, at: new Date(task.at).toISOString() })),
    findings: account.findings,
    offeredTest: offer && { file: offer.file, code: `${offeredCode(offer)}\n` },
    waived: account.waived,
    refactor: account.refactor,
    untested: account.untested,
    untouchedGuards: account.tests.filter(isUntouchedGuard).length,
    checks: checks.map(({ id, at, command, directory, source, passed, state, verdict, reason, stale }) => ({
      id,
      at: new Date(at).toISOString(),
      command,
      directory,
      source,
      passed,
      state,
      verdict,
      provisional: false,
      reason,
      stale,
    })),
  };
}
