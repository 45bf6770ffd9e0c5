import { existsSync, realpathSync } from 'node:fs';
import path from 'node:path';
import type { EndedRun, Run } from '../../checks/service';
import { systemPath } from '../../platform/paths';
import { startWorker } from '../../platform/process';
import type { Check } from '../../ledger/records';
import { shortHash } from '../../platform/text';
import type { Shell } from '../../protocol/checks';
import { launcherPath, thisHost } from '../../platform/launcher-script';
import { noBarrierAdvice } from '../feedback';
import type { AfterCommand, Notice } from '../formats/format';
import type { Mailbox } from '../mailbox';
import type { Conversation } from './conversation';
import { LastingShell } from './lasting-shell';
import type { ReplayJob } from './replay-job';

const backgroundTopic = (id: string): string => `background:${id}`;
const startTopic = (line: string): string => `start:${shortHash(line)}`;

/** The folder that a line enters before all else, which may lie in another repository, and the rest of the line. */
export function leadingCd(line: string, cwd: string): { folder: string; rest: string } | undefined {
  const [whole, ...spellings] =
    /^\s*cd\s+(?:'([^']+)'|"([^"$`\\]+)"|([^\s;&|$`\\~]+))\s*(?:&&|;)\s*/.exec(line) ?? [];
  const folder = path.resolve(cwd, systemPath(spellings.find(Boolean) ?? ''));
  return whole && existsSync(folder)
    ? { folder: realpathSync.native(folder), rest: line.slice(whole.length) }
    : undefined;
}

export async function onCommandStart(conversation: Conversation, run: Run): Promise<void> {
  // An agent whose shell keeps its folder reports afterwards where the line ended, not where it began.
  if (await conversation.service.started(run, { expectsChange: true }))
    conversation.remember(startTopic(run.line), run.cwd);
}

/** Starts a process that replays the check, and posts what it finds in place of earlier messages on the same topics. */
export function startReplay(
  { repository, service, task }: Conversation,
  check: Check,
  mailbox: Mailbox,
): Promise<void> {
  // A message about an examination covers all checks of that code.
  const topics = { verdict: `1-${shortHash(check.steps + check.code)}`, examination: '2-examination' };
  for (const topic of Object.values(topics)) mailbox.withdraw(topic);
  const line = service.setups.lineOf(check);
  const job: ReplayJob = {
    repository,
    id: check.id,
    line,
    refactor: task.refactor,
    mailbox: mailbox.folder,
    topics,
  };
  // A stop that comes before the worker is up must find the replay in flight.
  const onSpawn = (pid?: number): void => service.ledger.setProgress(job.id, { state: 'queued', pid });
  return startWorker('replay', repository.root, job, { onSpawn });
}

/** Returns the check that the line held, if any. */
export async function onCommandEnd(
  conversation: Conversation,
  line: string,
  { exitCode, duration, isRunning, backgroundId, lastingShell, output }: AfterCommand,
  seen: Pick<EndedRun, 'cwd' | 'source' | 'unstaged'> & {
    shell: Shell;
    mailbox: Mailbox;
    home: Conversation;
  },
): Promise<Check | undefined> {
  const { service } = conversation;
  const { mailbox, source, shell, unstaged } = seen;
  const startedIn = conversation.recall<string>(startTopic(line));
  if (startedIn) conversation.remember(startTopic(line), undefined);
  // One shell serves all the work trees that the agent enters.
  const ownShell = lastingShell === undefined ? undefined : new LastingShell(seen.home, lastingShell);
  const run = { line, cwd: startedIn ?? seen.cwd, shell, carried: ownShell?.steps() };
  await ownShell?.follow(run, Boolean(exitCode));
  const ending = { source, exitCode, duration, isRunning, output, unstaged };
  const recorded = await service.record({
    ...run,
    ...ending,
    session: conversation.id,
    taskBase: await conversation.base(),
  });
  const check = recorded && service.ledger.check(recorded.id);
  if (!check) return undefined;
  // In a work tree that has seen no prompt, a later commit must not hide the change from the stop.
  const { head } = check.snapshot;
  if (!conversation.task.mark) conversation.updateTask({ mark: { commit: head, head, branch: '', at: 0 } });
  if (recorded.lacksBarrier && check.passed !== false)
    mailbox.post('no-barrier', noBarrierAdvice(launcherPath(thisHost())), { once: 'no-barrier' });
  if (!recorded.wantsReplay) return check;
  // The end of a run in the background may never be reported, so the replay gives way for as long as such a run may take.
  if (isRunning) await service.started(run);
  if (backgroundId) conversation.remember(backgroundTopic(backgroundId), { id: check.id });
  service.cancelReplacedBy(check);
  await startReplay(conversation, check, mailbox);
  return check;
}

export async function onBackgroundEnd(
  conversation: Conversation,
  { backgroundId, exitCode }: Notice['ended'][number],
): Promise<void> {
  const check = conversation.recall<{ id: string }>(backgroundTopic(backgroundId));
  if (!check) return;
  conversation.remember(backgroundTopic(backgroundId), undefined);
  await conversation.service.endedInBackground(check.id, exitCode);
}
