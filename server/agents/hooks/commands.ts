import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { isOrphan, isPending } from '../../checks/queue';
import type { Run } from '../../checks/service';
import { assetPath } from '../../platform/paths';
import { shortHash } from '../../platform/text';
import type { Shell } from '../../protocol/checks';
import type { AfterCommand, AgentId } from '../formats/format';
import type { Mailbox } from '../mailbox';
import type { ReplayJob } from '../workers/hook-replay';
import { waitUntil } from './deadline';
import type { Conversation } from './session';

/** A verdict is waited for only where it is likely to come soon. Otherwise it arrives with a later hook. */
const QUICK_CHECK = 4000;
const LONGEST_WAIT = 10_000;

const startTopic = (line: string): string => `start:${shortHash(line)}`;

/** The folder that a line enters before all else, which may lie in another repository, and the rest of the line. */
export function leadingCd(line: string, cwd: string): { folder: string; rest: string } | undefined {
  const [whole, ...spellings] =
    /^\s*cd\s+(?:'([^']+)'|"([^"$`\\]+)"|([^\s;&|$`\\~]+))\s*(?:&&|;)\s*/.exec(line) ?? [];
  const folder = path.resolve(cwd, spellings.find(Boolean) ?? '');
  return whole && existsSync(folder)
    ? { folder: realpathSync.native(folder), rest: line.slice(whole.length) }
    : undefined;
}

export async function onCommandStart(session: Conversation, run: Run): Promise<void> {
  // An agent whose shell keeps its folder reports afterwards where the line ended, not where it began.
  if (await session.service.started(run)) session.remember(startTopic(run.line), run.cwd);
}

/** The replay outlives the hook. The job goes through a pipe, since the line may hold a secret. */
async function startWorker(session: Conversation, job: ReplayJob): Promise<void> {
  const worker = spawn(process.execPath, [assetPath('hook-replay.js')], {
    cwd: session.repository.root,
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  await once(worker, 'spawn');
  // A stop that comes before the worker is up must find the replay in flight.
  session.service.ledger.setProgress(job.id, { state: 'queued', pid: worker.pid });
  await once(worker.stdin.end(JSON.stringify(job)), 'finish');
  worker.unref();
}

export async function onCommandEnd(
  session: Conversation,
  line: string,
  { exitCode, duration, isRunning }: AfterCommand,
  seen: { cwd: string; shell: Shell; source: AgentId; mailbox: Mailbox },
): Promise<void> {
  const { service, repository } = session;
  const startedIn = session.recall<string>(startTopic(line));
  if (startedIn) session.remember(startTopic(line), undefined);
  const run = { line, cwd: startedIn ?? seen.cwd, shell: seen.shell };
  const taskBase = session.task.base;
  const recorded = await service.record({
    ...run,
    source: seen.source,
    session: session.id,
    exitCode,
    duration,
    taskBase,
  });
  const check = recorded?.wantsReplay ? service.ledger.check(recorded.id) : undefined;
  if (!check) return;
  // The end of a run in the background is never reported, so the replay gives way for as long as such a run may take.
  if (isRunning) await service.started(run);

  const { mailbox } = seen;
  const topic = shortHash(check.steps);
  const topics = { verdict: `${topic}-1`, examination: `${topic}-2` };
  for (const outdated of Object.values(topics)) mailbox.withdraw(outdated);
  await startWorker(session, {
    repository,
    id: check.id,
    line: service.setups.lineOf(check),
    mailbox: mailbox.folder,
    topics,
  });
  if (isRunning || (check.duration ?? 0) > QUICK_CHECK) return;

  const isEnded = (): boolean => {
    const now = service.ledger.check(check.id);
    return !now || isOrphan(now) || (!isPending(now) && now.state !== 'done');
  };
  await waitUntil(() => mailbox.has(topics.verdict) || isEnded(), LONGEST_WAIT);
}
