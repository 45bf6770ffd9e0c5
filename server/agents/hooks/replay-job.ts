// A process of its own that replays one check for a hook, and leaves the result in the agent's mailbox.
import { isUnaskedScript } from '../../checks/queue';
import { CheckService } from '../../checks/service';
import type { Check } from '../../ledger/records';
import { shortHash } from '../../platform/text';
import type { Repository } from '../../project/repository';
import type { Account, DeclaredRefactor } from '../../protocol/account';
import type { ReplayReport } from '../../protocol/replay';
import { examinationFeedback, unaskedFeedback } from '../feedback';
import { Mailbox } from '../mailbox';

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
  async function tell(
    topic: string,
    compose: (account: Account, check: Check) => string | undefined,
  ): Promise<void> {
    const { ledger, accounts, newStore } = service;
    const check = ledger.check(job.id);
    if (!check) return;
    const { code, taskBase } = check;
    const account = await accounts.read(
      newStore(),
      { snapshot: ledger.snapshotOf(check), code },
      taskBase,
      job.refactor,
    );
    const text = compose(account, check) ?? '';
    // A verdict is news for each state of the code. A finding that stays the same is not.
    const once = shortHash(topic === job.topics.verdict ? text + code : text);
    mailbox.post(topic, text, text ? { about: { root: job.repository.root, code }, once } : {});
  }

  async function tellVerdict(report: ReplayReport | undefined): Promise<void> {
    if (isTold || !report || report.provisional) return;
    isTold = true;
    await tell(job.topics.verdict, (account, check) =>
      unaskedFeedback(report, account, isUnaskedScript(check)),
    );
  }

  const service = new CheckService(job.repository, { examine: {}, onReport: tellVerdict });
  service.setups.hold(job.id, job.line, process.env);
  service.enqueue(job.id, { isHandedOver: true });
  await service.idle();
  const report = service.report(job.id);
  await tellVerdict(report);
  if (report?.examination)
    await tell(job.topics.examination, ({ state, findings, tests }) =>
      examinationFeedback({ findings, tests: state === 'hollow' ? tests : [] }),
    );
}
