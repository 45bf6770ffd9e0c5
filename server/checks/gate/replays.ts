// Which of the project's commands the gate replays, and when it has heard enough.
import { NoCheckError } from '../../platform/errors';
import { log } from '../../platform/log';
import { neededAccess } from '../../protocol/access';
import type { Account } from '../../protocol/account';
import type { ReplayReport } from '../../protocol/replay';
import { failsWithoutChange } from '../../protocol/verdicts';
import { isAllChecked } from '../../questions/examine';
import { hasWorked } from '../../questions/verdict/old-failures';
import { redactLine } from '../../shell/secrets';
import { commandForTestFiles } from '../suggestions';
import type { GateCommand } from './commands';

export interface GateReplay {
  command: GateCommand;
  report: ReplayReport;
}

interface ReplayTools {
  root: string;
  replay(command: GateCommand): Promise<ReplayReport>;
  /** Records a replay that counts. */
  keep(replay: GateReplay): Promise<void>;
  /** The account of the replays that were kept so far, and of no earlier ones. */
  account(): Promise<Account>;
}

const filesNotRun = ({ tests }: Account): string[] => [
  ...new Set(
    tests.flatMap(({ checkId, file }) =>
      checkId || !file || tests.some((test) => test.checkId && test.file === file) ? [] : file,
    ),
  ),
];

/** `testFiles` hold the tests that the change adds or edits. */
export async function replayCommands(
  commands: GateCommand[],
  testFiles: string[],
  tools: ReplayTools,
): Promise<void> {
  const kept: GateReplay[] = [];
  const setAside: GateReplay[] = [];
  const hasWholeRun = (): boolean => kept.some(({ command }) => !command.isSubset);

  async function attempt(command: GateCommand): Promise<Account> {
    const report = await tools.replay(command).catch((error: unknown) => {
      if (!command.source || !(error instanceof NoCheckError)) throw error;
    });
    // Once a guess has worked, another counts only for the evidence that it adds.
    const counts =
      report &&
      (!command.source || (hasWorked(report) && (!hasWholeRun() || failsWithoutChange(report.verdict))));
    if (counts) {
      kept.push({ command, report });
      await tools.keep({ command, report });
    } else if (report) {
      log('gate', `${redactLine(command.line)} is set aside. ${report.reason}`);
      setAside.push({ command, report });
    }
    return tools.account();
  }

  let account: Account | undefined;
  for (const command of commands) {
    if (command.narrowed && command.narrowed !== command.line) {
      const { state, hasChange, tests } = await attempt({
        ...command,
        line: command.narrowed,
        isSubset: true,
      });
      // The other tests may run, and check, a part that these leave open.
      const last = kept.at(-1)?.report;
      const isEnough = last && (!hasChange || (state === 'backed' && isAllChecked(last)));
      if (state === 'failing' || (isEnough && tests.every(({ checkId }) => checkId))) return;
    }
    account = await attempt(command);
    if (!command.source || account.state === 'failing') return;
    // A command that is judged by its exit status may have run any test.
    const mayHaveRunAll =
      kept.some(({ report }) => report.runners.length === 0) || filesNotRun(account).length === 0;
    if (hasWholeRun() && (account.state === 'backed' || mayHaveRunAll)) break;
  }

  const isOpen = account?.state === 'hollow' || account?.state === 'undecided';
  const files = kept.length === 0 ? testFiles : account && isOpen ? filesNotRun(account) : [];
  const line = await commandForTestFiles(tools.root, files);
  if (line) await attempt({ line, source: 'the changed test files', isSubset: hasWholeRun() || undefined });

  // If no guess has worked, the one that best shows why is kept.
  const telling =
    setAside.find(({ report }) => neededAccess(report).length > 0) ??
    setAside.find(({ report }) => report.verdict !== 'no-tests') ??
    setAside[0];
  if (kept.length === 0 && telling) await tools.keep(telling);
}
