// A process of its own that replays one check for a hook, and leaves the result in the agent's mailbox.
import { isThrowaway, isUnaskedScript, saysSomething } from '../../checks/account/scripts';
import { CheckService } from '../../checks/service';
import { shortHash } from '../../platform/text';
import type { Repository } from '../../project/repository';
import type { Assessment, DeclaredRefactor } from '../../protocol/account';
import type { ReplayReport } from '../../protocol/replay';
import { examinationFeedback, offerFeedback, scriptFeedback, testRunFeedback } from '../feedback';
import { Mailbox } from '../mailbox';
import { Conversation } from './conversation';

const OFFER_TOPIC = '3-offer';

export interface ReplayJob {
  repository: Repository;
  id: string;
  /** For Bash, with any secret. */
  line: string;
  refactor?: DeclaredRefactor;
  /** The mailbox's folder. */
  mailbox: string;
  topics: { verdict: string; examination: string };
}

export async function replayForHook(job: ReplayJob): Promise<void> {
  const mailbox = new Mailbox(job.mailbox);
  let isTold = false;

  /** Posts a message about the check's code. It is dropped if the files change before the agent reads it. */
  async function tell(topic: string, compose: (assessment: Assessment) => string): Promise<void> {
    const { ledger, accounts, newStore } = service;
    const check = ledger.check(job.id);
    if (!check) return;
    const { code, taskBase: base } = check;
    const tested = { ...check, snapshot: ledger.snapshotOf(check) };
    const text = compose(await accounts.read(newStore(), tested, { base, task: job }));
    // The agent hears a verdict once for each state of the code, and the same findings only once in all.
    const once = shortHash(topic === job.topics.verdict ? text + code : text);
    const { promptedAt = 0 } = new Conversation(job.repository, check.session ?? '').task;
    // A result that comes after the next prompt is about work that the agent has finished.
    if (text && promptedAt <= check.at)
      mailbox.post(topic, text, { about: { root: job.repository.root, code }, once });
  }

  async function tellVerdict(report: ReplayReport): Promise<void> {
    if (report.tests.some(({ offer }) => offer)) await tell(OFFER_TOPIC, offerFeedback);
    if (isTold) return;
    isTold = true;
    const check = service.ledger.check(job.id);
    // The agent has seen a failure for itself.
    if (!check || check.passed === false || (isUnaskedScript(check) && !saysSomething(report))) return;
    await tell(job.topics.verdict, (assessment) =>
      isUnaskedScript(check)
        ? scriptFeedback(report, assessment, isThrowaway(check, report))
        : testRunFeedback(report, assessment),
    );
  }

  const service = new CheckService(job.repository, { examine: {}, onReport: tellVerdict });
  service.setups.hold(job.id, job.line, process.env);
  service.enqueue(job.id, { isHandedOver: true });
  await service.idle();
  const { isExamined, passed } = service.ledger.check(job.id) ?? {};
  if (isExamined && passed !== false) await tell(job.topics.examination, examinationFeedback);
}
