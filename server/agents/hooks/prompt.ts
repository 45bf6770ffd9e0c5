import { currentCode, type CodeState } from '../../checks/code-state';
import { currentBranch } from '../../checks/gate/base';
import type { BaseChoice } from '../../protocol/replay';
import { changesProduction } from '../../replay/split';
import { SIGNATURE } from '../feedback';
import type { Mark, Conversation } from './session';

export function markOf({ store }: Conversation, { snapshot: { commit, head } }: CodeState): Mark {
  return { commit, head, branch: currentBranch(store), at: Date.now() };
}

async function baseAt({ store }: Conversation, { snapshot }: CodeState): Promise<BaseChoice> {
  const isClean = snapshot.tree === (await store.git(['rev-parse', `${snapshot.head}^{tree}`]));
  return {
    commit: isClean ? snapshot.head : snapshot.commit,
    label: 'the start of the task',
    why: "It is the tree as it was when the agent's task began.",
  };
}

/** A task outlives further prompts, such as "now add a test", until its change is backed or the user has moved on. */
async function isTaskOver(session: Conversation, now: CodeState): Promise<boolean> {
  const { base, mark, wasBacked } = session.task;
  if (!base || !mark || wasBacked || mark.branch !== currentBranch(session.store)) return true;
  if (!(await session.store.resolve(base.commit)) || !(await session.store.resolve(mark.commit))) return true;
  // A pull or a rebase brings code that is not the agent's. A mere commit of its work does not.
  const hasPulled =
    mark.head !== now.snapshot.head &&
    (await session.changesBetween(mark.commit, now.snapshot.commit)).some(changesProduction);
  if (hasPulled) return true;
  const { state, hasChange } = await session.account(now);
  return state === 'backed' || !hasChange;
}

export async function onPrompt(session: Conversation, text: string): Promise<void> {
  // Some agents hand the reason for a hold back as a prompt.
  if (session.task.isHeld && text.includes(`${SIGNATURE}: `)) return;
  const now = await currentCode(session.store);
  const base = (await isTaskOver(session, now)) ? await baseAt(session, now) : session.task.base;
  session.updateTask({ base, mark: markOf(session, now), wasBacked: false, isHeld: false });
  session.shareTask();
  session.service.ledger.prune();
}
