import { LANGUAGES } from '../../languages';
import { currentCode, type CodeState } from '../../checks/code-state';
import { changedDependencies } from '../../checks/gate/dependencies';
import { isPending } from '../../checks/queue';
import { isAutomatic } from '../../checks/settings';
import type { Check } from '../../ledger/records';
import { isAlive } from '../../platform/process';
import { readConfig } from '../../project/config';
import type { Finding } from '../../protocol/findings';
import { changesProduction } from '../../replay/split';
import { reviewSyntax } from '../../review';
import { applyWaivers } from '../../review/waivers';
import { holdReason } from '../feedback';
import type { AgentId, Reply, Stop } from '../formats/format';
import { orNothingIfSlow, stopLimitOf, waitUntil } from './deadline';
import { markOf } from './prompt';
import type { Conversation } from './session';

/** Milliseconds of the hook's limit that are kept for what follows the wait. */
const RESERVE = 6000;

/** An agent that needs an answer has not finished. One that reports success and offers more has. */
function asksUser(message = ''): boolean {
  const reportsSuccess = /\b(fixed|done|pass(es|ed|ing)?|implemented|complete[d]?|resolved|works)\b/i;
  return /\?[\s*_)]*$/.test(message) && !reportsSuccess.test(message);
}

/** Whether this agent has changed production code since its last prompt or stop. */
async function hasChangedCode(session: Conversation, { snapshot }: CodeState): Promise<boolean> {
  const { commit, at } = session.task.mark ?? { commit: snapshot.head, at: 0 };
  const changes = await session.changesBetween(commit, snapshot.commit);
  return changes.some((change) => changesProduction(change) && !session.isAnothersEdit(change.path, at));
}

/** Whether a test depends on what the change does is known only once the worker has examined the change. */
function isInFlight(session: Conversation, check: Check): boolean {
  const isExamining =
    (check.verdict === 'new-api' || check.verdict === 'evidence') &&
    check.session === session.id &&
    !session.service.report(check.id)?.examination;
  return (isPending(check) || isExamining) && check.pid !== undefined && isAlive(check.pid);
}

/** What the gate would refuse, whatever the tests say. */
async function errorsIn(session: Conversation, { snapshot }: CodeState): Promise<Finding[]> {
  const { store, repository, task } = session;
  const config = readConfig(repository.root);
  const base = task.base?.commit ?? snapshot.head;
  const change = {
    base,
    candidate: snapshot.commit,
    files: await session.changesBetween(base, snapshot.commit),
  };
  const findings = await Promise.all([
    orNothingIfSlow(changedDependencies(store, change, { config, since: snapshot.head })),
    reviewSyntax(LANGUAGES, store, base, snapshot.commit, config),
  ]);
  return findings
    .flat()
    .filter(
      ({ severity, file }) => severity === 'error' && !session.isAnothersEdit(file, task.mark?.at ?? 0),
    );
}

export async function onStop(session: Conversation, stop: Stop, agent: AgentId): Promise<Reply | undefined> {
  const now = await currentCode(session.store);
  const { isHeld, holds = 0 } = session.task;
  const mayHold =
    !isHeld &&
    stop.continuations <= holds &&
    !asksUser(stop.lastMessage) &&
    isAutomatic(session.repository) &&
    (await hasChangedCode(session, now));

  const isSettled = (): boolean =>
    !session.checks().some((check) => check.code === now.code && isInFlight(session, check));
  const [errors] = mayHold
    ? await Promise.all([
        errorsIn(session, now),
        waitUntil(isSettled, (stopLimitOf(agent) - process.uptime()) * 1000 - RESERVE),
      ])
    : [];
  const account = await session.account(now);
  const text = errors && holdReason(account, applyWaivers(errors, account.waivers).findings);

  session.updateTask({
    mark: markOf(session, now),
    wasBacked: account.state === 'backed' && !text,
    isHeld: Boolean(text),
    holds: holds + (text ? 1 : 0),
  });
  session.shareTask(text ? undefined : now);
  return text ? { kind: 'hold', text } : undefined;
}
