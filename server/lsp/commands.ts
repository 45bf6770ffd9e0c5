import type { CommandEnd, CommandStart } from '../protocol/messages';
import type { Checkers } from './checkers';
import { environmentOf } from './environment';
import type { Projects } from './projects';
import type { Session } from './session';

interface Running {
  start: CommandStart;
  since: number;
  ended: AbortController;
  env: Promise<NodeJS.ProcessEnv>;
  /** The end must not be recorded before the start. */
  announced: Promise<unknown>;
}

/** A terminal that is closed mid-command never reports the end. */
const MAX_RUNNING = 100;

/** What shells report for SIGHUP, SIGINT, SIGKILL, SIGTERM and Ctrl+Z. */
const INTERRUPTED = [129, 130, 137, 143, 146, 148];

/** Follows the commands of terminals and tasks from start to end. */
export function watchCommands(
  session: Session,
  projects: Projects,
  checkers: Checkers,
  refresh: () => void,
): void {
  const running = new Map<number, Running>();
  const twins = new WeakSet<CommandStart>();

  async function warnOfInstalls(
    { run, line, directory }: CommandStart,
    env: NodeJS.ProcessEnv,
  ): Promise<void> {
    const findings = await checkers.checkCommand(line, directory, env);
    const grave = findings.filter(({ severity }) => severity === 'error' || severity === 'warning');
    if (grave.length > 0)
      session.tell('probative/installWarning', {
        run,
        message: grave.map(({ message }) => message).join(' '),
      });
  }

  async function announce({ line, directory }: CommandStart, env: NodeJS.ProcessEnv): Promise<void> {
    projects.noteDirectory(directory);
    for (const { service } of await projects.all()) {
      if (await service.started({ line, cwd: directory, env })) return;
    }
  }

  session.onNotification('probative/commandStarted', async (start) => {
    // A task's terminal may report the same command first, and never its end. Replays would go on giving way to it.
    for (const { start: earlier } of start.source === 'task' ? running.values() : []) {
      if (earlier.source === 'task' || earlier.processId !== start.processId) continue;
      twins.add(earlier);
      running.delete(earlier.run);
    }
    const ended = new AbortController();
    const env = environmentOf(start, ended.signal);
    const announced = env
      .then((found) => (twins.has(start) ? undefined : announce(start, found)))
      .catch(session.logFault);
    running.set(start.run, { start, since: performance.now(), ended, env, announced });
    for (const run of [...running.keys()].slice(0, -MAX_RUNNING)) running.delete(run);
    await warnOfInstalls(start, await env);
  });

  session.onNotification('probative/commandEnded', async (end) => {
    const command = running.get(end.run);
    if (!command) return;
    const duration = performance.now() - command.since;
    running.delete(end.run);
    command.ended.abort();
    await command.announced;
    const { directory: cwd, source } = command.start;
    const env = await command.env;
    const exitCode = INTERRUPTED.find((code) => code === end.exitCode) ? undefined : end.exitCode;
    const run = { line: end.line, cwd, env, source, exitCode, duration };
    for (const project of await projects.all()) {
      if (await project.record(run, reasonToDoubt({ ...end, exitCode }))) return;
    }
    // It may have installed packages, or moved HEAD, where no watcher looks.
    refresh();
  });
}

function reasonToDoubt({ exitCode, unconfirmed }: CommandEnd): string | undefined {
  if (unconfirmed)
    return 'The shell did not vouch for this line, so it is replayed only on request. Read it first.';
  return exitCode === undefined
    ? 'It was interrupted or gave no exit status, so it is replayed only on request.'
    : undefined;
}
