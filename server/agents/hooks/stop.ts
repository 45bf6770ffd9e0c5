// Whether an agent may stop. The assessment says what is wrong, and this file only decides when that is worth a hold.
import { changesProduction } from '../../change/split';
import { isUnaskedScript } from '../../checks/account/scripts';
import { currentCode, holdsFor, type CodeState } from '../../checks/code-state';
import { isUnderWay } from '../../checks/queue';
import { isAutomatic, withheldWithoutBarrier } from '../../checks/settings';
import type { Check } from '../../ledger/records';
import { availableProtection } from '../../platform/barrier';
import { countParts, reasonOf, type Assessment } from '../../protocol/account';
import type { BaseChoice } from '../../protocol/replay';
import { holdReason, shownNotice } from '../feedback';
import type { AgentId, Reply, Stop } from '../formats/format';
import type { Conversation } from './conversation';
import { DEEP_LIMIT, orNothingIfSlow, stopLimitOf, waitUntil } from './deadline';
import { hasEvidence, markOf, newTask, refactorDeclaredIn } from './task';

/** Milliseconds of the hook's limit that are kept for what follows the wait. */
const RESERVE = 6000;

/** An agent that needs an answer has not finished. One that reports success and offers more has. */
function asksUser(message = ''): boolean {
  const reportsSuccess = /\b(fixed|done|pass(es|ed|ing)?|implemented|complete[d]?|resolved|works)\b/i;
  return /\?[\s*_)]*$/.test(message) && !reportsSuccess.test(message);
}

/** Whether this agent has changed production code or dependencies since its last prompt or stop. */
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
  const { store, service } = conversation;
  const since = async (earlier: string): Promise<string[]> => {
    const { files, packageLists } = await service.accounts.changeBetween(store, earlier, snapshot.commit);
    return [...files.filter(changesProduction), ...packageLists]
      .map(({ path }) => path)
      .filter((file) => !conversation.isAnothersEdit(file, at));
  };
  const inTurn = await since((await store.resolve(commit)) ?? head);
  // Files that a checkout brought differ from the last prompt's, but not from the base, which moved with them.
  const inTask = inTurn.length > 0 && base ? await since(base.commit) : inTurn;
  return inTurn.some((file) => inTask.includes(file));
}

/** The search that follows an examination matters only for guards, where it may offer the missing test. */
const isWorthWaitingFor = (check: Check): boolean =>
  isUnderWay(check) && (!check.isExamined || check.verdict === 'guard');

/** Waits for this code's replays and looks up its dependencies, so that the assessment has all that the gate's would. */
async function completeFacts(
  conversation: Conversation,
  now: CodeState,
  taskBase: BaseChoice | undefined,
  agent: AgentId,
): Promise<void> {
  const base = taskBase ?? (await conversation.assessment(now, undefined)).account.base;
  const lookUp = conversation.service.lookUpDependencies(now, base, {
    since: now.snapshot.head,
    deepLimit: DEEP_LIMIT,
  });
  const isSettled = (): boolean => {
    const checks = conversation.checks().filter((check) => holdsFor(check, now));
    // Once a check has shown the change, the verdicts of other scratch scripts can't alter the answer.
    const isShown = checks.some(({ verdict, offersTest }) => verdict === 'differs' || offersTest);
    return !checks.some(
      (check) =>
        isWorthWaitingFor(check) && !(isShown && check.scripts && isUnaskedScript(check) && !check.verdict),
    );
  };
  const timeLeft = (): number => (stopLimitOf(agent) - process.uptime()) * 1000 - RESERVE;
  await Promise.all([orNothingIfSlow(lookUp.then(() => [])), waitUntil(isSettled, timeLeft())]);

  // After its first stage a slow check goes on with all the tests. That matters if most of the change may be unrun.
  const isWidening = (): boolean =>
    conversation
      .checks()
      .some(
        (check) =>
          holdsFor(check, now) && isUnderWay(check) && conversation.service.report(check.id)?.isPartial,
      );
  if (!isWidening()) return;
  const { parts } = (await conversation.assessment(now, taskBase)).account;
  if (countParts(parts).notExamined * 2 > parts.length) await waitUntil(() => !isWidening(), timeLeft());
}

/** Whether evidence is missing, and the agent could supply it. It can't make up for a system without a barrier. */
async function owesEvidence(
  conversation: Conversation,
  now: CodeState,
  assessment: Assessment,
): Promise<boolean> {
  if (!assessment.account.hasChange) return false;
  if (reasonOf(assessment, 'mostly-unrun')) return true;
  if (conversation.checks().find((check) => holdsFor(check, now))?.lacksBarrier) return false;
  switch (assessment.account.state) {
    case 'unchecked':
      return !(await withheldWithoutBarrier(conversation.repository, 'tests'));
    case 'unexamined':
      return !reasonOf(assessment, 'unexamined')?.wasTried && (await availableProtection()).canIsolate;
    // If no input shows a difference, there may be no test to write.
    case 'hollow':
      return !reasonOf(assessment, 'inputs-agreed');
    default:
      return assessment.account.state === 'undecided';
  }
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

  if (mayHold) await completeFacts(conversation, now, base, agent);
  const assessment = await conversation.assessment(now, base);
  const { account } = assessment;
  const asksEvidence = mayHold && !wasAskedForEvidence && (await owesEvidence(conversation, now, assessment));
  const toFix = (reasonOf(assessment, 'findings')?.findings ?? []).filter(
    ({ file }) => !conversation.isAnothersEdit(file, mark?.at ?? 0),
  );
  const mustHold = mayHold && (asksEvidence || toFix.length > 0 || account.state === 'failing');
  const text = mustHold ? holdReason(assessment, { asksEvidence, toFix, place }) : undefined;

  const hasArrived = base?.commit !== conversation.task.base?.commit;
  conversation.updateTask({
    // If a verdict is still to come, the next stop judges this change again.
    mark: mayHold && account.state === 'replaying' ? mark : await markOf(conversation, now),
    wasBacked: hasEvidence(account) && !mustHold,
    wasAskedForEvidence:
      (account.state !== 'backed' || reasonOf(assessment, 'mostly-unrun') !== undefined) &&
      (wasAskedForEvidence || asksEvidence),
    isHeld: mustHold,
    holds: holds + (text ? 1 : 0),
    ...(hasArrived && { base, head: (await newTask(conversation, now)).head }),
  });
  conversation.shareTask(text ? undefined : now);
  if (text) return { kind: 'hold', text, about: { root: conversation.repository.root, code: now.code } };
  return (mayHold || isHeld) && account.state === 'shown'
    ? { kind: 'notify', text: shownNotice(assessment) }
    : undefined;
}
