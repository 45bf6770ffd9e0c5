import { UserError } from '../platform/errors';
import { runShell, type ShellRun } from '../platform/process';
import { plainText } from '../platform/text';
import { lastLines } from '../replay/results';
import { redactLine, redactorFor } from '../shell/secrets';

const LONGEST_STEP = 60 * 60_000;

/** The end of a command's output, fit for a record. */
export function tailOf(
  output: string,
  { script, env }: Pick<ShellRun, 'script' | 'env'>,
  lines: number,
): string {
  return redactorFor(script, env)(plainText(lastLines(output, lines))).slice(-200 * lines);
}

/** Runs a line of the study's own that has to succeed. */
export async function runStep(run: Omit<ShellRun, 'deadline'>): Promise<void> {
  const { exitCode, timedOut, output } = await runShell({ ...run, deadline: LONGEST_STEP });
  if (exitCode === 0) return;
  const how = timedOut ? 'had not ended after an hour' : `failed with status ${exitCode ?? 'unknown'}`;
  throw new UserError(`"${redactLine(run.script)}" ${how}. ${tailOf(output, run, 10)}`.trim());
}
