// Which of the project's commands the gate replays, and when it has heard enough.
import { randomUUID } from 'node:crypto';
import { UserError } from '../../platform/errors';
import { log } from '../../platform/log';
import type { Account } from '../../protocol/account';
import type { ReplayReport } from '../../protocol/replay';
import { backsChange } from '../../protocol/verdicts';
import { redactLine } from '../../shell/secrets';
import { checkOfReport } from '../account';
import type { CheckOfCode } from '../account/facts';
import { commandForTestFiles } from '../suggestions';
import { hasWorked } from '../../questions/verdict/old-failures';
import type { GateCommand } from './commands';

export interface GateReplays {
  /** Newest first. */
  checks: CheckOfCode[];
  /** The guesses that ran no test, or failed with and without the change. */
  duds: { command: GateCommand; report: ReplayReport }[];
  /** The last guess that worked. */
  guess?: GateCommand;
}

interface ReplayTools {
  root: string;
  replay(command: GateCommand): Promise<ReplayReport>;
  accountOf(checks: CheckOfCode[]): Account;
}

const filesNotRun = ({ tests }: Account): string[] => [
  ...new Set(
    tests.flatMap(({ checkId, file }) =>
      checkId || !file || tests.some((test) => test.checkId && test.file === file) ? [] : file,
    ),
  ),
];

export async function replayCommands(
  commands: GateCommand[],
  testFiles: string[],
  tools: ReplayTools,
): Promise<GateReplays> {
  const result: GateReplays = { checks: [], duds: [] };
  const account = (): Account => tools.accountOf(result.checks);

  async function attempt(command: GateCommand): Promise<void> {
    const { isSubset = false } = command;
    const shown = redactLine(command.line);
    log('gate', `Trying ${shown}${command.source ? `, from ${command.source}` : ''}`);
    const report = await tools.replay(command).catch((error: unknown) => {
      if (!command.source || !(error instanceof UserError) || !error.message.startsWith('There is no check'))
        throw error;
    });
    if (!report) return;
    // Once a command has worked, another counts only for the evidence that it adds.
    const isWanted = result.checks.every((check) => check.isSubset) || backsChange(report.verdict);
    if (command.source && !(hasWorked(report) && isWanted)) {
      log('gate', `${shown} is set aside. ${report.reason}`);
      result.duds.push({ command, report });
      return;
    }
    result.checks.unshift({ ...checkOfReport(report, randomUUID()), isSubset });
    result.guess = command.source ? command : undefined;
  }

  /** A command that is judged by its exit status may have run any test. */
  const isSettled = (): boolean => {
    const now = account();
    const isBlind = result.checks.some(({ report }) => report?.runners.length === 0);
    const isWhole = result.checks.some((check) => !check.isSubset);
    return (
      now.state === 'failing' ||
      (isWhole && (now.state === 'backed' || isBlind || filesNotRun(now).length === 0))
    );
  };

  for (const command of commands) {
    if (command.narrowed && command.narrowed !== command.line) {
      await attempt({ ...command, line: command.narrowed, isSubset: true });
      const now = account();
      const isEnough = result.checks.length > 0 && (now.state === 'backed' || !now.hasChange);
      if (now.state === 'failing' || (isEnough && now.tests.every(({ checkId }) => checkId))) return result;
    }
    await attempt(command);
    if (!command.source) return result;
    if (isSettled()) break;
  }

  const now = account();
  const isOpen = result.checks.length === 0 || now.state === 'hollow' || now.state === 'undecided';
  const line = isOpen
    ? await commandForTestFiles(tools.root, result.checks.length > 0 ? filesNotRun(now) : testFiles)
    : undefined;
  if (line) await attempt({ line, source: 'the changed test files' });
  return result;
}
