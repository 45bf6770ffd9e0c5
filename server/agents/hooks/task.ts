// When an agent's task begins and ends.
import { currentCode, type CodeState } from '../../checks/code-state';
import { currentBranch } from '../../change/base';
import { taskStartAt } from '../../change/base/task';
import type { Account, DeclaredRefactor } from '../../protocol/account';
import { changesProduction } from '../../change/split';
import { plainLine } from '../../platform/text';
import { redactForms, redactLine } from '../../shell/secrets';
import { SIGNATURE } from '../feedback';
import type { Conversation, Mark, Task } from './conversation';

const ASKS_FOR_REFACTOR =
  /^\s*(please\s+)?refactor\b|(?<!\bthe )\bsame behaviou?r\b(?! as\b)|\b(keep(ing)? the same|without changing( the| its| any)?|(do not|don't) change( the| its| any)?) behaviou?r\b|\bno (behaviou?r(al)?|functional) changes?\b/i;
const ASKS_FOR_BEHAVIOUR = /\b(fix|bug|add|implement|feature|support)\b/i;
const LONGEST_REASON = 200;
const LONGEST_TITLE = 100;

/** Such evidence belongs to this task. If the task went on, it would count for the next change too. */
export const hasEvidence = ({ state }: Account): boolean => ['backed', 'shown', 'unexamined'].includes(state);

export async function markOf(
  { store }: Conversation,
  { snapshot: { commit, head } }: CodeState,
): Promise<Mark> {
  return { commit, head, branch: await currentBranch(store), at: Date.now() };
}

/** A task that begins with the code as it is now. */
export async function newTask(conversation: Conversation, { snapshot }: CodeState): Promise<Task> {
  return {
    ...(await taskStartAt(conversation.store, snapshot)),
    wasAskedForEvidence: false,
    refactor: undefined,
  };
}

/** A task outlives further prompts, such as "now add a test", until its change is backed or the user has moved on. */
async function isTaskOver(conversation: Conversation, now: CodeState, prompt: string): Promise<boolean> {
  const { store, service, task } = conversation;
  const { base, mark, wasBacked, refactor } = task;
  if (!base || !mark || wasBacked || mark.branch !== (await currentBranch(store))) return true;
  if (refactor && ASKS_FOR_BEHAVIOUR.test(prompt)) return true;
  if (!(await store.resolve(base.commit)) || !(await store.resolve(mark.commit))) return true;
  // A pull or a rebase brings code that is not the agent's. A mere commit of its work does not.
  const hasPulled =
    mark.head !== now.snapshot.head &&
    (await service.accounts.changeBetween(store, mark.commit, now.snapshot.commit)).files.some(
      changesProduction,
    );
  if (hasPulled) return true;
  const { account } = await conversation.assessment(now, await conversation.base());
  return hasEvidence(account) || !account.hasChange;
}

/** A refactor or an untested change that the agent declares in its last message, in the words of the commit trailer. */
export function refactorDeclaredIn(message = ''): DeclaredRefactor | undefined {
  const [, kind = '', reason] =
    /^[\s>*`_-]*Probative-(Refactor|Untested):[*`_]*[ \t]*(\w.*?)[*`_\s]*$/im.exec(message) ?? [];
  return reason && reason !== 'REASON'
    ? {
        reason: reason.slice(0, LONGEST_REASON),
        source: 'the agent',
        ...(/untested/i.test(kind) && { isUntested: true }),
      }
    : undefined;
}

export async function onPrompt(conversation: Conversation, text: string): Promise<void> {
  // Some agents hand the reason for a hold back as a prompt.
  if (conversation.task.isHeld && text.includes(`${SIGNATURE}: `)) return;
  const now = await currentCode(conversation.store);
  const begun = (await isTaskOver(conversation, now, text)) ? await newTask(conversation, now) : undefined;
  // A prompt may hold anything, so only the start of its first line is stored, less secrets.
  const prompt = plainLine(redactForms(redactLine(text.trim().split('\n', 1)[0] ?? '')), LONGEST_TITLE);
  const isRefactor = begun && ASKS_FOR_REFACTOR.test(text) && !ASKS_FOR_BEHAVIOUR.test(text);
  conversation.updateTask({
    ...begun,
    ...(begun && { title: { at: Date.now(), prompt } }),
    promptedAt: Date.now(),
    ...(isRefactor && { refactor: { reason: 'The agent was asked to refactor.', source: 'your prompt' } }),
    mark: await markOf(conversation, now),
    wasBacked: false,
    isHeld: false,
    elsewhere: [],
  });
  conversation.shareTask();
}
