import QuickLRU from 'quick-lru';
import { isWatcher, recognise } from '../checks/runs';
import type { Run } from '../checks/service';
import type { CommandEnd, CommandStart } from '../protocol/messages';
import { shellNamed, toBash } from '../shell/dialects';
import type { Checkers } from './checkers';
import { readEnvironment } from './environment';
import { isInFishHistory } from './fish-history';
import type { Projects } from './projects';
import type { EditorSession } from './session';
import { Terminals, type Surroundings } from './terminals';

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
/** The verbs with which package managers change what is installed. */
const MAY_INSTALL = /\s((un)?install|i|ci|add|remove|sync|get|update|upgrade)(\s|$)/;
const WATCHER_NOTICE =
  'Tests in watch mode never finish, so Probative judges them when you quit the watcher. For a verdict sooner, run "Probative: Replay Last Check".';

/** Follows the commands of terminals and tasks from start to end. */
export function watchCommands(
  session: EditorSession,
  projects: Projects,
  checkers: Checkers,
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
    const findings = await checkers.checkCommand(line, start.directory, env);
    const grave = findings.filter(({ severity }) => severity === 'error' || severity === 'warning');
    const told = [...grave, ...findings.filter(({ kind }) => kind === 'unverified')];
    if (told.length === 0) return;
    const message = told.map((finding) => finding.message).join(' ');
    session.tell('probative/installWarning', { run: start.run, message, unverified: grave.length === 0 });
  }

  async function announce(start: CommandStart, env: NodeJS.ProcessEnv): Promise<void> {
    const run = runOf(start, env);
    for (const { service, repository } of await projects.all()) {
      if (!(await service.started(run))) continue;
      const seen = await recognise(repository.root, run);
      if (seen && isWatcher(seen)) session.showOnce(WATCHER_NOTICE);
      return;
    }
  }

  async function environmentOf(start: CommandStart, ended: AbortSignal): Promise<NodeJS.ProcessEnv> {
    const [read] = await Promise.all([readEnvironment(start, ended), followed]);
    return terminals.environmentOf(start, read, await surroundingsOf(start));
  }

  async function record({ start, since, env, announced }: Running, end: CommandEnd): Promise<void> {
    const duration = performance.now() - since;
    const startedAt = Date.now() - duration;
    await announced;
    const isConfirmedByFish = async (): Promise<boolean> =>
      shellNamed(start.shell) === 'fish' && isInFishHistory(end.line, startedAt, await env);
    const unconfirmed = end.unconfirmed && !(await isConfirmedByFish());
    const doubt = reasonToDoubt({ ...end, unconfirmed });
    const run = {
      ...runOf(start, await env),
      line: end.line,
      source: start.source,
      exitCode: end.exitCode,
      duration,
      doubt,
    };
    let isCheck = false;
    for (const project of await projects.all()) isCheck ||= await project.record(run);
    await terminals.noteEnd(start, unconfirmed ? '' : end.line, isCheck, await surroundingsOf(start));
    // It may have installed packages, or moved HEAD, where no watcher looks.
    if (!isCheck) refresh(MAY_INSTALL.test(end.line));
  }

  session.onNotification('probative/commandStarted', async (start) => {
    // A task's terminal may report the command's start too, but never its end, and replays would wait for that run.
    for (const { start: earlier } of start.source === 'task' ? running.values() : []) {
      if (earlier.source === 'task' || earlier.processId !== start.processId) continue;
      twins.add(earlier);
      running.delete(earlier.run);
    }
    projects.noteDirectory(start.directory);
    const ended = new AbortController();
    const env = environmentOf(start, ended.signal);
    const announced = env
      .then((found) => (twins.has(start) ? undefined : announce(start, found)))
      .catch(session.logFault);
    running.set(start.run, { start, since: performance.now(), ended, env, announced });
    await Promise.all([announced, warnOfInstalls(start, await env)]);
  });

  session.onNotification('probative/commandEnded', (end) => {
    const command = running.get(end.run);
    if (!command) return;
    running.delete(end.run);
    command.ended.abort();
    followed = Promise.all([followed, session.work.track(record(command, end))]).then(() => undefined);
  });
}

function runOf({ line, directory, shell, processId }: CommandStart, env: NodeJS.ProcessEnv): Run {
  return { line, cwd: directory, shell: shellNamed(shell), env, terminal: processId };
}

function reasonToDoubt({ exitCode, unconfirmed }: CommandEnd): string | undefined {
  if (unconfirmed)
    return 'VS Code could not confirm that you typed this command, so it is replayed only on request. Read it first.';
  return exitCode === undefined
    ? 'It was interrupted or gave no exit status, so it is replayed only on request.'
    : undefined;
}
