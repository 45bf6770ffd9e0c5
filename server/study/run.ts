import { codeOf, messageOf, UserError } from '../platform/errors';
import { plainText } from '../platform/text';
import { failsWithoutChange } from '../protocol/verdicts';
import { ProjectCache } from '../lab/sandbox/project-cache';
import { failedSetUp, runAttempt } from './attempt';
import { rootIn, type Site } from './checkout';
import type { Study } from './definition';
import { replayFix, unreplayedFix } from './fix';
import { inJobs, inShard, progressMeter, withResults, type StudyOptions } from './jobs';
import { RECORD_VERSION, type FixRecord, type StudyRecord } from './records';
import type { Results } from './results';
import { schedule, type Assignment, type Slot } from './schedule';

/** What goes wrong with one bug is its result. What would go wrong with all of them ends the run, and is not recorded. */
async function measured<T>(
  signal: AbortSignal,
  work: () => Promise<T>,
  failure: (reason: string) => T,
): Promise<T & { seconds: number }> {
  const started = performance.now();
  const result = await work().catch((error: unknown) => {
    if (codeOf(error) === 'ENOSPC')
      throw new UserError('The disk is full. Free some space, and run this again.');
    return failure(plainText(messageOf(error)));
  });
  signal.throwIfAborted();
  return { ...result, seconds: Math.round((performance.now() - started) / 100) / 10 };
}

class StudyRun {
  constructor(
    private readonly study: Study,
    private readonly results: Results,
    private readonly advance: () => void,
  ) {}

  async complete(
    { set, bug, setup, ...slots }: Assignment,
    folder: string,
    signal: AbortSignal,
  ): Promise<void> {
    const { study } = this;
    const site: Site = { bug, setup, folder, signal, timeout: study.timeout * 1000 };
    const subject = { schema: RECORD_VERSION, set, bug: bug.id } as const;
    const fix =
      (this.recordIn(slots.fix) as FixRecord | undefined) ??
      this.add<FixRecord>({
        ...subject,
        kind: 'fix',
        title: bug.title ?? '',
        conditions: slots.fix.conditions,
        ...(await measured(signal, () => replayFix(site), unreplayedFix)),
      });

    for (const { agent, arm, conditions } of slots.attempts.filter((slot) => !this.recordIn(slot))) {
      const attempt = async (): ReturnType<typeof runAttempt> =>
        failsWithoutChange(fix.verdict)
          ? runAttempt(site, { study, agent, arm, fix })
          : failedSetUp(`The gold tests can't tell a patch from the bug. ${fix.reason}`);
      this.add({
        ...subject,
        kind: 'attempt',
        agent: agent.name,
        scripted: agent.scripted ?? false,
        arm,
        conditions,
        ...(await measured(signal, attempt, failedSetUp)),
      });
    }
  }

  private recordIn({ key, conditions }: Slot): StudyRecord | undefined {
    return this.results.find(key, conditions);
  }

  private add<T extends StudyRecord>(record: T): T {
    this.results.add(record);
    this.advance();
    return record;
  }
}

/** Makes the records that the folder still lacks. */
export async function runStudy(study: Study, options: StudyOptions): Promise<void> {
  await withResults(options, async (results, scratch) => {
    results.expectKind([{ kind: 'fix' }]);
    const { plan, assignments } = await schedule(study, scratch, options.signal);
    const own = inShard(assignments, options);
    const slots = own.flatMap(({ fix, attempts }) => [fix, ...attempts]);
    const resumed = slots.filter(({ key, conditions }) => results.find(key, conditions)).length;
    results.plan = plan;
    const run = new StudyRun(study, results, progressMeter(slots.length, resumed, options));
    await inJobs(
      own,
      scratch,
      options,
      (...job) => run.complete(...job),
      (folder) => ProjectCache.of(rootIn(folder)).clear(),
    );
  });
}
