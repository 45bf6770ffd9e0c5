import { LANGUAGES } from '../../languages';
import { currentCode, type CodeState } from '../../checks/code-state';
import { isPending, isUnaskedScript } from '../../checks/queue';
import { isAutomatic, withheldWithoutBarrier } from '../../checks/settings';
import type { Check } from '../../ledger/records';
import { isAlive } from '../../platform/process';
import { readConfig } from '../../project/config';
import type { Account } from '../../protocol/account';
import type { Finding } from '../../protocol/findings';
import type { BaseChoice, ChangedFile } from '../../protocol/replay';
import { backsChange } from '../../protocol/verdicts';
import { changesProduction } from '../../change/split';
import { applyWaivers } from '../../questions/waivers';
import { holdReason, wantsEvidence } from '../feedback';
import type { AgentId, Reply, Stop } from '../formats/format';
import { DEEP_LIMIT, orNothingIfSlow, stopLimitOf, waitUntil } from './deadline';
import { markOf, newTask, refactorDeclaredIn } from './task';
import type { Conversation } from './conversation';

/** Milliseconds of the hook's limit that are kept for what follows the wait. */
const RESERVE = 6000;

/** An agent that needs an answer has not finished. One that reports success and offers more has. */
function asksUser(message = ''): boolean {
  const reportsSuccess = /\b(fixed|done|pass(es|ed|ing)?|implemented|complete[d]?|resolved|works)\b/i;
  return /\?[\s*_)]*$/.test(message) && !reportsSuccess.test(message);
}

/** Whether this agent has changed production code since its last prompt or stop. */
async function hasChangedCode(
  conversation: Conversation,
  { snapshot }: CodeState,
  base?: BaseChoice,
): Promise<boolean> {
  const { commit, head, at } = conversation.task.mark ?? {
    commit: snapshot.head,
    head: snapshot.head,
    at: 0,
  };
  const isOwn = (change: ChangedFile): boolean =>
    changesProduction(change) && !conversation.isAnothersEdit(change.path, at);
  const since = async (earlier: string): Promise<string[]> =>
    (await conversation.changesBetween(earlier, snapshot.commit)).filter(isOwn).map(({ path }) => path);
  const inTurn = await since((await conversation.store.resolve(commit)) ?? head);
  // What a checkout has brought differs from the mark, and not from the base.
  const inTask = inTurn.length > 0 && base ? await since(base.commit) : inTurn;
  return inTurn.some((file) => inTask.includes(file));
}

/** The examination tells whether a test depends on the change, and the search whether guards alone may be enough. */
function isInFlight(conversation: Conversation, check: Check): boolean {
  const isOwn = check.session === conversation.id;
  const examination = isOwn ? conversation.service.report(check.id)?.examination : undefined;
  const awaitsSearch = check.verdict === 'guard' && !isUnaskedScript(check) && !examination?.search;
  const isExamining = isOwn && (awaitsSearch || (!examination && backsChange(check.verdict ?? 'no-tests')));
  return (isPending(check) || isExamining) && check.pid !== undefined && isAlive(check.pid);
}

/** Whether the evidence may be missing only because we replay nothing unasked on a system without a barrier. */
async function isReplayWithheld(
  conversation: Conversation,
  now: CodeState,
  { state }: Account,
): Promise<boolean> {
  const newest = conversation.checks().find((check) => check.code === now.code);
  if (newest?.lacksBarrier) return true;
  return (
    state === 'unchecked' && (await withheldWithoutBarrier(conversation.repository, 'tests')) !== undefined
  );
}

/** What the gate would refuse, whatever the tests say. */
async function errorsIn(
  conversation: Conversation,
  { snapshot }: CodeState,
  base = snapshot.head,
): Promise<Finding[]> {
  const { store, repository, task } = conversation;
  const { changedDependencies } = await import('../../checks/gate/dependencies');
  const { reviewSyntax } = await import('../../questions/syntax');
  const config = readConfig(repository.root);
  const change = {
    base,
    candidate: snapshot.commit,
    files: await conversation.changesBetween(base, snapshot.commit),
  };
  const findings = await Promise.all([
    orNothingIfSlow(
      changedDependencies(store, change, { config, since: snapshot.head, deepLimit: DEEP_LIMIT }),
    ),
    reviewSyntax(LANGUAGES, store, base, snapshot.commit, config),
  ]);
  return findings
    .flat()
    .filter(
      ({ severity, file }) => severity === 'error' && !conversation.isAnothersEdit(file, task.mark?.at ?? 0),
    );
}

/** The stop in one work tree. `place` names it, when it is not the one that the agent was started in. */
export async function onStop(
  conversation: Conversation,
  stop: Stop,
  agent: AgentId,
  place?: string,
): Promise<Reply | undefined> {
  const [now, base] = await Promise.all([currentCode(conversation.store), conversation.base()]);
  const refactor = refactorDeclaredIn(stop.lastMessage);
  if (refactor) conversation.updateTask({ refactor });
  const { isHeld, holds = 0, wasAskedForEvidence = false, mark } = conversation.task;
  const mayHold =
    !isHeld &&
    stop.continuations <= holds &&
    !asksUser(stop.lastMessage) &&
    isAutomatic(conversation.repository) &&
    (await hasChangedCode(conversation, now, base));

  const isSettled = (): boolean =>
    !conversation.checks().some((check) => check.code === now.code && isInFlight(conversation, check));
  const [errors] = mayHold
    ? await Promise.all([
        errorsIn(conversation, now, base?.commit),
        waitUntil(isSettled, (stopLimitOf(agent) - process.uptime()) * 1000 - RESERVE),
      ])
    : [];
  const account = await conversation.account(now, base);
  const asksEvidence =
    wantsEvidence(account) && !wasAskedForEvidence && !(await isReplayWithheld(conversation, now, account));
  const refused = conversation.checks().find(({ id }) => id === account.checkId)?.needsAccess;
  const refuted = account.findings.filter(
    ({ kind, severity }) => kind === 'untested-behaviour' && severity === 'error',
  );
  const text =
    errors &&
    holdReason(account, [...applyWaivers(errors, account.waivers).findings, ...refuted], {
      asksEvidence,
      place,
      refused,
    });

  const hasArrived = base?.commit !== conversation.task.base?.commit;
  conversation.updateTask({
    // A verdict that is still to come is owed at the next stop.
    mark: mayHold && account.state === 'replaying' ? mark : await markOf(conversation, now),
    wasBacked: account.state === 'backed' && !text,
    wasAskedForEvidence:
      account.state !== 'backed' && (wasAskedForEvidence || (asksEvidence && Boolean(text))),
    isHeld: Boolean(text),
    holds: holds + (text ? 1 : 0),
    ...(hasArrived && { base, head: (await newTask(conversation, now)).head }),
  });
  conversation.shareTask(text ? undefined : now);
  return text
    ? { kind: 'hold', text, about: { root: conversation.repository.root, code: now.code } }
    : undefined;
}
