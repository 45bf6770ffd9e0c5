import { plainText } from '../../platform/text';
import type { ChangeStatus, CheckSummary } from '../../protocol/checks';
import { VERDICT_LABELS } from '../../protocol/verdicts';

const STATE_LABELS: Record<CheckSummary['state'], string> = {
  listed: 'Not replayed',
  queued: 'Queued',
  replaying: 'Replaying',
  done: 'Done',
  cancelled: 'Cancelled',
  failed: 'Could not replay',
};
const LONGEST_COMMAND = 80;

function ageOf(milliseconds: number): string {
  const minutes = Math.floor(milliseconds / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 48 * 60
    ? `${Math.floor(minutes / 60)} h ago`
    : `${Math.floor(minutes / (24 * 60))} days ago`;
}

function resultOf({ verdict, provisional, passed, state, stale }: CheckSummary): string {
  const label = verdict ? VERDICT_LABELS[verdict] : passed === false ? 'Failed' : STATE_LABELS[state];
  return `${label}${provisional ? ' (provisional)' : ''}${stale ? ' (stale)' : ''}`;
}

/** The checks in columns, newest first, and then what they say of the present change. */
export function formatStatus(checks: CheckSummary[], status: ChangeStatus, now = Date.now()): string {
  const rows = checks.map((check) => {
    const command = plainText(check.command).replace(/\s+/g, ' ');
    const shown = command.length > LONGEST_COMMAND ? `${command.slice(0, LONGEST_COMMAND)}…` : command;
    return [ageOf(now - check.at), check.source, resultOf(check), shown];
  });
  const widthOf = (column: number): number => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const lines = rows.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widthOf(column)))
      .join('  ')
      .trimEnd(),
  );
  const deciding = checks.find(({ id }) => id === status.checkId);
  const cause = status.state === 'undecided' && deciding?.reason ? ` ${deciding.reason}` : '';
  return [...(lines.length > 0 ? lines : ['No check has been recorded.']), '', status.text + cause, ''].join(
    '\n',
  );
}

/** The fields that scripts and agents depend on, picked one by one. */
export function statusJson(checks: CheckSummary[], status: ChangeStatus): Record<string, unknown> {
  return {
    state: status.state,
    summary: status.text,
    checks: checks.map(
      ({ id, at, command, directory, source, passed, state, verdict, provisional, reason, stale }) => ({
        id,
        at: new Date(at).toISOString(),
        command,
        directory,
        source,
        passed,
        state,
        verdict,
        provisional,
        reason,
        stale,
      }),
    ),
  };
}
