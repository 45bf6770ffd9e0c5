import type { CommandStart } from '../protocol/messages';
import type { Dependencies } from './dependencies';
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

/** Follows the commands of terminals and tasks from start to end. */
export function watchCommands(
  session: Session,
  projects: Projects,
  dependencies: Dependencies,
  refresh: () => void,
): void {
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

  async function announce({ line, directory }: CommandStart, env: NodeJS.ProcessEnv): Promise<void> {
    projects.noteDirectory(directory);
    for (const { service } of await projects.all()) {
      if (await service.started({ line, cwd: directory, env })) return;
    }
  }

  session.onNotification('probative/commandStarted', async (start) => {
    const ended = new AbortController();
    const env = environmentOf(start, ended.signal);
    const announced = env.then((found) => announce(start, found)).catch(session.logFault);
    running.set(start.run, { start, since: performance.now(), ended, env, announced });
    for (const run of [...running.keys()].slice(0, -MAX_RUNNING)) running.delete(run);
    await warnOfInstalls(start, await env);
  });

  session.onNotification('probative/commandEnded', async ({ run, line, exitCode }) => {
    const command = running.get(run);
    if (!command) return;
    const duration = performance.now() - command.since;
    running.delete(run);
    command.ended.abort();
    await command.announced;
    const { directory: cwd, source } = command.start;
    const env = await command.env;
    for (const project of await projects.all()) {
      if (await project.service.ended({ line, cwd, env, source, exitCode, duration })) {
        project.env = env;
        return;
      }
    }
    // It may have installed packages, or moved HEAD, where no watcher looks.
    refresh();
  });
}
