import { mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { findBarrier } from '../platform/barrier';
import { Confinement } from '../platform/barrier/confinement';
import { inPlace, NO_SERVICES } from '../platform/barrier/rules';
import { remove } from '../platform/files';
import { UserError } from '../platform/errors';
import { runShell, type ShellResult, type ShellRun } from '../platform/process';
import { plainText } from '../platform/text';
import { lastLines } from '../lab/results';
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

/**
 * Runs an agent's line or code. Where the system has a barrier, it can write only to the folder that it starts in.
 * Runs that are given one `temporary` folder find each other's temporary files.
 */
export async function runIsolated(run: ShellRun, temporary?: string): Promise<ShellResult> {
  const barrier = await findBarrier(run.env);
  const scratch = realpathSync.native(mkdtempSync(path.join(tmpdir(), 'probative-run-')));
  const mounts = [realpathSync.native(run.cwd), scratch].map((folder) => inPlace(folder, 'write'));
  const env = { ...run.env };
  try {
    const confinement =
      barrier &&
      new Confinement(barrier, { mounts, scratch, services: NO_SERVICES }, env, {
        temporary: temporary ?? scratch,
        caches: temporary ?? scratch,
      });
    return await runShell({ ...run, env, confinement });
  } finally {
    remove(scratch);
  }
}
