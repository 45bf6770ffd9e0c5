// A process of its own that replays one check for a hook, and leaves the result in the agent's mailbox.
import { json } from 'node:stream/consumers';
import { LANGUAGES } from '../../languages';
import { CheckService } from '../../checks/service';
import type { Repository } from '../../project/repository';
import type { ReplayReport } from '../../protocol/replay';
import { changesProduction } from '../../replay/split';
import { examineChange } from '../../review';
import { examinationFeedback, replayFeedback } from '../feedback';
import { Mailbox } from '../mailbox';

export interface ReplayJob {
  repository: Repository;
  id: string;
  /** For Bash, with any secret. */
  line: string;
  /** The mailbox's folder. */
  mailbox: string;
  topics: { verdict: string; examination: string };
}

const job = (await json(process.stdin)) as ReplayJob;
const mailbox = new Mailbox(job.mailbox);
let isTold = false;

function tellVerdict(report: ReplayReport | undefined): void {
  if (isTold || !report || report.provisional) return;
  isTold = true;
  // Without a change to production code there is nothing to prove, and so nothing to say.
  mailbox.post(job.topics.verdict, report.split.some(changesProduction) ? replayFeedback(report) : '');
}

const service = new CheckService(job.repository, {
  async followUp(report, trial) {
    tellVerdict(report);
    const examined = await examineChange(LANGUAGES)(report, trial);
    const feedback = examinationFeedback(examined);
    if (feedback) mailbox.post(job.topics.examination, feedback);
    return examined;
  },
});
service.setups.hold(job.id, job.line, process.env);
service.enqueue(job.id);
await service.idle();
tellVerdict(service.report(job.id));
