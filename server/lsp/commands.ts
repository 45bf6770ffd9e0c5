import type { CommandStart } from '../protocol/messages';
import type { Dependencies } from './dependencies';
import { environmentOf } from './environment';
import type { Session } from './session';

interface Running {
  start: CommandStart;
  since: number;
  ended: AbortController;
  env: Promise<NodeJS.ProcessEnv>;
}

/** A terminal that is closed mid-command never reports the end. */
const MAX_RUNNING = 100;

/** Follows the commands of terminals and tasks from start to end. */
export function watchCommands(session: Session, dependencies: Dependencies, refresh: () => void): void {
  const running = new Map<number, Running>();

  async function warnOfInstalls(
    { run, line, directory }: CommandStart,
    env: NodeJS.ProcessEnv,
  ): Promise<void> {
    const findings = await dependencies.checkCommand(line, directory, env);
    const grave = findings.filter(({ severity }) => severity === 'error' || severity === 'warning');
    if (grave.length > 0)
      session.tell('probative/installWarning', {
        run,
        message: grave.map(({ message }) => message).join(' '),
      });
  }

  session.onNotification('probative/commandStarted', async (start) => {
    const ended = new AbortController();
    const env = environmentOf(start, ended.signal);
    running.set(start.run, { start, since: performance.now(), ended, env });
    for (const run of [...running.keys()].slice(0, -MAX_RUNNING)) running.delete(run);
    await warnOfInstalls(start, await env);
  });

  session.onNotification('probative/commandEnded', ({ run }) => {
    const command = running.get(run);
    running.delete(run);
    command?.ended.abort();
    // It may have installed packages where no watcher looks.
    refresh();
  });
}
