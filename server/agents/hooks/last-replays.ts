// Completes the facts about the final code before a stop is answered.
import { hasOnlyPassed, isTryout, saysSomething } from '../../checks/account/scripts';
import { holdsFor, type CodeState } from '../../checks/code-state';
import { isPending, isUnderWay } from '../../checks/queue';
import { REPLACED } from '../../checks/triage';
import type { Check } from '../../ledger/records';
import { messageOf } from '../../platform/errors';
import { log } from '../../platform/log';
import type { BaseChoice } from '../../protocol/replay';
import { tellsApart } from '../../protocol/verdicts';
import { Mailbox } from '../mailbox';
import { startReplay } from './commands';
import type { Conversation } from './conversation';
import { waitUntil } from './deadline';

/** Milliseconds of the hook's limit that are kept for what follows the wait. */
const RESERVE = 6000;
/** Milliseconds that the stop waits for anything but a verdict. */
const AFTER_VERDICT = 10_000;
/** The deep look at dependencies gives up sooner, so that the other findings are not lost with it. */
const DEEP_LIMIT_AT_STOP = 8000;
const MOST_RESUMED = 5;
const NEEDLESS = { state: 'cancelled', reason: 'Another script has shown the change.' } as const;

/** The agent may have gone back to code whose replays were cancelled, as by deleting a test that it only tried. */
async function replayFinalCode(conversation: Conversation, now: CodeState): Promise<void> {
  const { service, repository, id } = conversation;
  const own = conversation.checks().filter(({ session }) => session === id);
  const final = own.filter((check) => holdsFor(check, now));
  for (const check of own)
    if (isPending(check) && !final.includes(check)) service.ledger.setProgress(check.id, REPLACED);
  const cancelled = final.filter(
    (check) => check.reason === REPLACED.reason && check === final.find(({ steps }) => steps === check.steps),
  );
  const mailbox = Mailbox.around(repository.root, id);
  for (const check of cancelled.slice(0, MOST_RESUMED)) {
    try {
      if (mailbox) await startReplay(conversation, check, mailbox);
    } catch (error) {
      log('checks', messageOf(error));
    }
  }
}

/**
 * Waits for the verdicts of this code's replays, and then briefly for their examinations and its dependencies.
 * `killedAt` is the time at which the agent would end the hook.
 */
export async function completeFacts(
  conversation: Conversation,
  now: CodeState,
  taskBase: BaseChoice | undefined,
  killedAt: number,
): Promise<void> {
  const { service, store } = conversation;
  await replayFinalCode(conversation, now);
  const base = taskBase ?? (await conversation.assessment(now, undefined)).account.base;
  const options = { since: now.snapshot.head, deepLimit: DEEP_LIMIT_AT_STOP };
  const lookUp = service.lookUpDependencies(now, base, options, store);
  let isLookedUp = false;
  const noteEnd = (): boolean => (isLookedUp = true);
  lookUp.then(noteEnd, noteEnd);

  // A test that the agent has run and deleted served as a script.
  const isScript = (check: Check): boolean => isTryout(check) || now.discarded?.includes(check.id) === true;
  const showsChange = (check: Check): boolean => {
    const report = isScript(check) && check.verdict && tellsApart(check.verdict) && service.report(check.id);
    return report ? report.verdict !== 'new-api' && saysSomething(report) : false;
  };
  const { tests } = await service.accounts.changeBetween(store, base.commit, now.snapshot.commit);
  const awaited = (): Check[] => {
    const all = conversation.checks();
    const checks = all.filter((check) => holdsFor(check, now));
    const underWay = checks.filter(isUnderWay);
    const hasEvidence = checks.some((check) => !isScript(check) && check.verdict === 'evidence');
    if (!hasEvidence && !checks.some(showsChange)) return underWay;
    // Other scripts can't alter the answer now. They go on only while no lasting test has been made.
    for (const check of checks.some(({ offersTest }) => offersTest) ? underWay : [])
      if (isScript(check) && !check.verdict) service.ledger.setProgress(check.id, NEEDLESS);
    // Nor can tests that passed lead to a hold, unless the change edits tests and none is evidence yet.
    const areTestsSettled = hasEvidence || tests.length === 0;
    return underWay.filter(
      (check) => check.verdict ?? !(isScript(check) || (areTestsSettled && hasOnlyPassed(check, all))),
    );
  };
  // The search that follows an examination matters only for guards, where it may offer the missing test.
  const mayAddFacts = ({ id, isExamined, verdict }: Check): boolean =>
    !isExamined || verdict === 'guard' || service.report(id)?.isPartial === true;
  const timeLeft = (): number => killedAt - Date.now() - RESERVE;
  await waitUntil(() => awaited().every(({ verdict }) => verdict), timeLeft());
  await waitUntil(() => isLookedUp && !awaited().some(mayAddFacts), Math.min(AFTER_VERDICT, timeLeft()));
}
