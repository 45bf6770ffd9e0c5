// Whether an agent may stop, and what the user is told. The assessment says what is wrong; this decides on the hold.
import { isNamedLikeTests } from '../../change/sides';
import { changesProduction } from '../../change/split';
import { agedRuns, contradictionsIn, type AgedRun } from '../../checks/claim-record';
import { statementsIn } from '../../checks/claim-wording';
import { currentCode, holdsFor, type CodeState } from '../../checks/code-state';
import { isAutomatic, withheldWithoutBarrier } from '../../checks/settings';
import { keepSummary, summaryLines } from '../../checks/task-summary';
import { availableProtection } from '../../platform/barrier';
import { reasonOf, type Assessment } from '../../protocol/account';
import type { BaseChoice } from '../../protocol/replay';
import { holdReason, SIGNATURE } from '../feedback';
import type { AgentId, Reply, Stop } from '../formats/format';
import type { Conversation } from './conversation';
import { stopLimitOf } from './deadline';
import { completeFacts } from './last-replays';
import { hasEvidence, markOf, newTask, refactorDeclaredIn } from './task';

/** An agent that needs an answer has not finished. One that reports success and offers more has. */
function asksUser(message = ''): boolean {
  const reportsSuccess = /\b(fixed|done|pass(es|ed|ing)?|implemented|complete[d]?|resolved|works)\b/i;
  return /\?[\s*_)]*$/.test(message) && !reportsSuccess.test(message);
}

/** Whether this agent has changed production code, dependencies or, if asked, tests since its last prompt or stop. */
async function hasChangedCode(
  conversation: Conversation,
  { snapshot }: CodeState,
  base?: BaseChoice,
  { withTests = false } = {},
): Promise<boolean> {
  const { commit, head, at } = conversation.task.mark ?? {
    commit: snapshot.head,
    head: snapshot.head,
    at: 0,
  };
  const { store, service } = conversation;
  const since = async (earlier: string): Promise<string[]> => {
    const { files, packageLists } = await service.accounts.changeBetween(store, earlier, snapshot.commit);
    return [
      ...files.filter((file) => changesProduction(file) || (withTests && isNamedLikeTests(file.path))),
      ...packageLists,
    ]
      .map(({ path }) => path)
      .filter((file) => !conversation.isAnothersEdit(file, at));
  };
  const inTurn = await since((await store.resolve(commit)) ?? head);
  // Files that a checkout brought differ from the last prompt's, but not from the base, which moved with them.
  const inTask = inTurn.length > 0 && base ? await since(base.commit) : inTurn;
  return inTurn.some((file) => inTask.includes(file));
}

/** An editor's agent has tools of its own for tests and diagnostics, and a commit may run checks in git's hooks. */
function unseenRuns({ task }: Conversation, now: CodeState, agent: AgentId): AgedRun[] {
  const mayMissAny = agent === 'copilot' || agent === 'cursor' || !task.base || task.elsewhere?.length;
  const run = { command: '', at: 1, isCurrent: true, isRecent: true };
  if (mayMissAny) return [{ ...run, kind: 'unknown' }];
  return task.mark?.head === now.snapshot.head ? [] : [{ ...run, kind: 'indirect' }];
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
  { agent, startedAt }: { agent: AgentId; startedAt: number },
  place?: string,
): Promise<Reply | undefined> {
  const [now, base] = await Promise.all([currentCode(conversation.store), conversation.base()]);
  const refactor = refactorDeclaredIn(stop.lastMessage);
  if (refactor) conversation.updateTask({ refactor });
  const { isHeld, holds = 0, wasAskedForEvidence = false, mark, title } = conversation.task;
  const hasWorked = isHeld === true || (await hasChangedCode(conversation, now, base, { withTests: true }));
  const isOn = isAutomatic(conversation.repository);
  const canHold = !isHeld && stop.continuations <= holds && !asksUser(stop.lastMessage) && isOn;
  const mayHold = canHold && (await hasChangedCode(conversation, now, base));

  if (hasWorked && isOn) await completeFacts(conversation, now, base, startedAt + stopLimitOf(agent) * 1000);
  const assessment = await conversation.assessment(now, base);
  const { account } = assessment;
  const asksEvidence = mayHold && !wasAskedForEvidence && (await owesEvidence(conversation, now, assessment));
  const toFix = (reasonOf(assessment, 'findings')?.findings ?? []).filter(
    ({ file }) => !conversation.isAnothersEdit(file, mark?.at ?? 0),
  );
  // The message may be about any of the work trees, so it is compared only with the first one's record.
  const message = (hasWorked && !place && stop.lastMessage) || '';
  // Ageing the runs parses each earlier version of the change, and most messages claim nothing.
  const runs =
    statementsIn(message).length > 0 ? await agedRuns(conversation.service, now, account.base.commit) : [];
  const claims = contradictionsIn(message, assessment, [...runs, ...unseenRuns(conversation, now, agent)]);
  const mustHold =
    (mayHold && (asksEvidence || toFix.length > 0 || account.state === 'failing')) ||
    (canHold && claims.length > 0);
  const text = mustHold ? holdReason(assessment, { asksEvidence, toFix, claims, place }) : undefined;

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
  if (!hasWorked) return undefined;

  const lines = summaryLines(assessment, claims[0]);
  const [id, prompt] = [`${conversation.id}:${title?.at ?? 0}`, title?.prompt || 'No prompt was recorded'];
  keepSummary(conversation.service.ledger, { id, prompt, agent, at: Date.now(), lines });
  if (text) return { kind: 'hold', text, about: { root: conversation.repository.root, code: now.code } };
  const heading = place ? `${SIGNATURE}: In ${JSON.stringify(place)}` : SIGNATURE;
  return { kind: 'notify', text: `${heading}: ${lines.join('\n')}` };
}
