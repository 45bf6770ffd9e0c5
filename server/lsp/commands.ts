import path from 'node:path';
import QuickLRU from 'quick-lru';
import { isWatcher, recognise } from '../checks/runs';
import type { Run } from '../checks/service';
import { findProgram } from '../platform/programs';
import { isInFishHistory, isInPowerShellHistory } from '../platform/shell-history';
import type { CommandEnd, CommandStart } from '../protocol/messages';
import { shellNamed, toBash } from '../shell/dialects';
import type { Checkers } from './checkers';
import { readProcess } from './environment';
import { installFindings, mayInstall } from './installs';
import { realPathOf } from './project';
import type { Projects } from './projects';
import type { ReplaysOnSave } from './saves';
import type { EditorSession } from './session';
import { Terminals, type Surroundings } from './terminals';

type Running = { start: CommandStart; recordEnd: (end: CommandEnd) => Promise<void> };

/** A terminal that is closed mid-command never reports the end. */
const MAX_RUNNING = 100;
const UNCONFIRMED =
  'VS Code could not confirm that you typed this command, so it is replayed only on request. Read it first.';
const NO_STATUS = 'It was interrupted or gave no exit status, so it is replayed only on request.';

/** Under some history settings, VS Code's script for Bash reports only a line's first command, which is often one of these. */
const BUILT_IN = /^\s*(cd|pushd|export|source|\.)(\s|$)/;
const CUT_SHORT =
  "VS Code reported only the first command of a line that ran tests, so they get no verdict. Run the test command on a line of its own. An agent's hooks do not have this problem.";

const aliasNotice = (name: string): string =>
  `"${name}" ran tests, but Probative can't read a shell alias or function, so they get no verdict. Type the test command itself.`;

/** Follows the commands of terminals and tasks from start to end. */
export function watchCommands(
  session: EditorSession,
  projects: Projects,
  checkers: Checkers,
  saves: ReplaysOnSave,
  refresh: (mayHaveInstalled: boolean) => void,
): void {
  const running = new QuickLRU<number, Running>({ maxSize: MAX_RUNNING });
  const twins = new WeakSet<CommandStart>();
  const terminals = new Terminals();
  /** A command may set variables for the next, so the next one's environment is worked out after it is recorded. */
  let followed: Promise<unknown> = Promise.resolve();

  async function surroundingsOf({ directory }: CommandStart): Promise<Surroundings | undefined> {
    const project = (await projects.all()).find((each) => each.inner(directory) !== undefined);
    return (
      project && {
        root: project.shownRoot,
        lastEnvironment: (terminal) => project.service.setups.lastEnvironment(terminal),
      }
    );
  }

  async function warnOfInstalls(start: CommandStart, env: NodeJS.ProcessEnv): Promise<void> {
    const { line } = await toBash(start.line, shellNamed(start.shell), start.directory);
    const root = checkers.folderOf(start.directory)?.root ?? start.directory;
    const { trusted } = session.options;
    const findings = await installFindings(line, start.directory, { root, env, trusted });
    const grave = findings.filter(({ severity }) => severity === 'error' || severity === 'warning');
    const told = [...grave, ...findings.filter(({ kind }) => kind === 'unverified')];
    if (told.length === 0) return;
    const message = told.map((finding) => finding.message).join(' ');
    session.tell('probative/installWarning', { run: start.run, message, unverified: grave.length === 0 });
  }

  /** Tells the user if a line that shows no test started a test runner, as an alias does. */
  async function noteHiddenTests(
    run: Run,
    words: string[] = [],
    why: (name: string) => string,
  ): Promise<void> {
    const name = /^\s*([\w.:-]+)( [^;&|]*)?$/.exec(run.line)?.[1];
    if (!name || !session.options.trusted || (!BUILT_IN.test(name) && findProgram(name, run.env ?? {})))
      return;
    // The runner may stand behind its interpreter, as in `env node /usr/bin/npm test`.
    for (const [at, word] of words.slice(0, 3).entries()) {
      const line = [path.basename(word), ...words.slice(at + 1)].join(' ');
      if ((await recognise(realPathOf(run.cwd), { ...run, line, shell: 'bash' }))?.plan.kind === 'tests')
        return session.showOnce(why(name));
    }
  }

  /** Starts to follow a command. Returns the function that records its end. */
  function follow(start: CommandStart): (end: CommandEnd) => Promise<void> {
    const { line, directory: cwd, shell, processId: terminal, source } = start;
    const [ended, startedAt, since] = [new AbortController(), Date.now(), performance.now()];
    const seen = readProcess(start, ended.signal);
    const known = Promise.all([seen, followed]).then(async ([read]) => {
      const env = await terminals.environmentOf(start, read?.env, await surroundingsOf(start));
      return { line, cwd, shell: shellNamed(shell), env, terminal, source };
    });
    const wasTyped = (typed: string, env: NodeJS.ProcessEnv): boolean =>
      (shellNamed(shell) === 'fish' && isInFishHistory(typed, startedAt, env)) ||
      (shellNamed(shell) === 'powershell' && isInPowerShellHistory(typed, env));
    const doubtOf = (report: CommandEnd, env: NodeJS.ProcessEnv): string | undefined =>
      report.unconfirmed && !wasTyped(report.line, env) ? UNCONFIRMED : undefined;

    async function announce(run: Awaited<typeof known>): Promise<void> {
      if (twins.has(start)) return;
      for (const project of await projects.all()) {
        if (!(await project.service.started(run))) continue;
        const check = await recognise(project.repository.root, run);
        if (check && isWatcher(check))
          saves.follow({ project, run: { ...run, doubt: doubtOf(start, run.env) }, ended: ended.signal });
        return;
      }
      if (!BUILT_IN.test(line)) await noteHiddenTests(run, (await seen)?.words, aliasNotice);
    }
    const announced = session.work.track(known.then(announce));
    void session.work.track(known.then(({ env }) => warnOfInstalls(start, env)));

    return async (end) => {
      const duration = performance.now() - since;
      ended.abort();
      const [started] = await Promise.all([known, announced]);
      const unconfirmed = doubtOf(end, started.env);
      const doubt = unconfirmed ?? (end.exitCode === undefined ? NO_STATUS : undefined);
      // If the reported line has lost its pipe, the status is that of the pipe's last program.
      const { isPiped, words } = (await seen) ?? {};
      const hasLostPipe =
        source === 'terminal' && started.shell === 'bash' && isPiped && !/[|>]/.test(end.line);
      const exitCode = hasLostPipe && end.exitCode === 0 ? undefined : end.exitCode;
      const run = { ...started, line: end.line, exitCode, duration, doubt };
      let isCheck = false;
      for (const project of await projects.all()) isCheck ||= await project.record(run);
      if (!isCheck && BUILT_IN.test(end.line)) await noteHiddenTests(run, words, () => CUT_SHORT);
      await terminals.noteEnd(start, unconfirmed ? '' : end.line, isCheck, await surroundingsOf(start));
      // It may have installed packages, or moved HEAD, where no watcher looks.
      if (!isCheck) refresh(mayInstall(end.line));
    };
  }

  session.onNotification('probative/commandStarted', (start) => {
    // A task's terminal may report the command's start too, but never its end, and replays would wait for that run.
    for (const { start: earlier } of start.source === 'task' ? running.values() : []) {
      if (earlier.source === 'task' || earlier.processId !== start.processId) continue;
      twins.add(earlier);
      running.delete(earlier.run);
    }
    projects.noteDirectory(start.directory);
    running.set(start.run, { start, recordEnd: follow(start) });
  });

  session.onNotification('probative/commandEnded', (end) => {
    const command = running.get(end.run);
    running.delete(end.run);
    if (command)
      followed = Promise.all([followed, session.work.track(command.recordEnd(end))]).then(() => undefined);
  });
}
