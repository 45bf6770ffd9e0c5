// The record of type checks, linters and builds, and of commands that may have run one. It lies in the ledger's notes.
import { runnersOf } from '../lab/language';
import { LANGUAGES } from '../languages';
import type { Ledger } from '../ledger/ledger';
import { relativeInside } from '../platform/paths';
import { plainLine, shortHash } from '../platform/text';
import type { RecordedRun } from '../protocol/account';
import { toBash } from '../shell/dialects';
import { purposesIn } from '../shell/purposes';
import { redactLine } from '../shell/secrets';
import type { CodeState } from './code-state';
import { neverStarted, wasInterrupted, type EndedRun } from './runs';

const PREFIX = 'other-run:';

type SeenRun = Pick<RecordedRun, 'kind' | 'command' | 'passed'>;
export type StoredRun = SeenRun & { at: number; code: string; commit: string };

export async function otherRunsIn(root: string, run: EndedRun): Promise<SeenRun[]> {
  const { cwd, env = process.env, exitCode, session } = run;
  const { line } = await toBash(run.line, run.shell ?? 'bash', cwd);
  const found = await purposesIn(line, { root, cwd, env, runners: await runnersOf(LANGUAGES) });
  const hasEnded = exitCode !== undefined && !wasInterrupted(exitCode) && !neverStarted(exitCode);
  return found.flatMap(({ kind, step, status }): SeenRun[] => {
    // These only keep an agent from being contradicted, so their text is not needed, nor are the user's own.
    if (kind === 'unknown' || kind === 'indirect') return session ? [{ kind, command: '' }] : [];
    if (relativeInside(root, step.projectFolder ?? step.directory ?? cwd) === undefined) return [];
    const isTold = hasEnded && (exitCode === 0 ? status.zeroMeansPassed : status.nonZeroMeansFailed);
    const command = plainLine(redactLine(step.argv.join(' ')), 200);
    return [{ kind, command, passed: isTold ? exitCode === 0 : undefined }];
  });
}

/** A run replaces an earlier one of the same command on the same code. */
export function recordOtherRuns(ledger: Ledger, runs: SeenRun[], { code, snapshot }: CodeState): void {
  for (const run of runs) {
    const stored: StoredRun = { ...run, at: Date.now(), code, commit: snapshot.commit };
    ledger.setNote(PREFIX + shortHash([run.kind, run.command, code].join()), stored);
  }
}

/** Newest first. */
export const storedOtherRuns = (ledger: Ledger): StoredRun[] =>
  ledger.notesUnder<StoredRun>(PREFIX).sort((a, b) => b.at - a.at);
