import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ReplayRequest } from '../lab/prepare';
import { mayCollide } from '../lab/services';
import { LANGUAGES } from '../languages';
import type { Ledger } from '../ledger/ledger';
import type { Check, CheckProgress } from '../ledger/records';
import { messageOf } from '../platform/errors';
import { isStillRunning } from '../platform/process';
import { grantedAddresses } from '../project/access';
import type { Repository } from '../project/repository';
import { ObjectStore } from '../project/store';
import { neededAccess } from '../protocol/access';
import type { ReplayReport } from '../protocol/replay';
import { failsWithoutChange, tellsApart } from '../protocol/verdicts';
import type { ExamineOptions } from '../questions/examine';
import { isWorthExamining } from './account/scripts';
import { holdsFor } from './code-state';
import type { RunSetups } from './run-setups';
import { POLL_INTERVAL, type RunningChecks } from './running';
import { scratchFilesOf } from './scratch-scripts';
import { withheldWithoutBarrier } from './settings';
import { waitForTurn, type Turn } from './turns';

export interface Job {
  id: string;
  /** A person or an agent asked for it and is waiting, so it goes first. */
  isRequested?: boolean;
  /** It was stopped for one of the user's runs, and waits for that run to end. */
  hasGivenWay?: boolean;
  /** Another process has queued it in this one's name. It may have been withdrawn since. */
  isHandedOver?: boolean;
  /** The examination follows the recorded verdict. */
  examine?: ExamineOptions;
  /** Called after each report has been recorded. */
  onReport?(report: ReplayReport): Promise<void>;
}

export const isPending = ({ state }: Pick<Check, 'state'>): boolean =>
  state === 'queued' || state === 'replaying';

const hasWorker = ({ pid, claim, at }: Check): boolean =>
  pid !== undefined && isStillRunning(pid, claim?.at ?? at, claim?.processStart);

/** Queued or replaying in a process that has since died. */
export const isOrphan = (check: Check): boolean => isPending(check) && !hasWorker(check);

/** A living process has queued it, or is replaying or examining it. */
export const isUnderWay = (check: Check): boolean =>
  (isPending(check) || check.isExamining === true) && hasWorker(check);

export function progressOf(report: ReplayReport): CheckProgress {
  const counts: CheckProgress['counts'] = {};
  for (const test of report.tests) {
    const verdict = test.verdict ?? 'skipped';
    counts[verdict] = (counts[verdict] ?? 0) + 1;
  }
  const { verdict, reason, examination } = report;
  const needed = neededAccess(report);
  return {
    state: 'done',
    verdict,
    reason,
    isExamined: examination && true,
    offersTest: report.tests.some(({ offer }) => offer) || undefined,
    counts,
    needsAccess: needed.length > 0 ? needed : undefined,
    base: { commit: report.base.commit, label: report.base.label },
    reportedAt: Date.now(),
    pid: process.pid,
  };
}

/** This process's replays for one repository, one at a time. The ledger is how other processes cancel or take over. */
export class ReplayQueue {
  private readonly jobs: Job[] = [];
  private draining?: Promise<void>;
  private currentId?: string;
  private current?: AbortController;
  private readonly stopping = new AbortController();

  constructor(
    private readonly repository: Repository,
    private readonly ledger: Ledger,
    private readonly setups: RunSetups,
    private readonly running: RunningChecks,
    private readonly onChange: () => void,
  ) {}

  add(job: Job): void {
    if (!job.isHandedOver) this.setProgress(job.id, { state: 'queued', pid: process.pid });
    if (this.currentId === job.id) this.giveWay();
    if (job.isRequested) this.jobs.unshift(job);
    else this.jobs.push(job);
    this.draining ??= this.drain();
  }

  /** Resolves when nothing is queued or replaying in this process. */
  async idle(): Promise<void> {
    await this.draining;
  }

  /** Ends the run under way. A check that is still queued in the ledger is tried again. */
  giveWay(): void {
    this.current?.abort();
  }

  /** Ends the tests under way. Their checks stay queued in the ledger, for the next process to take up. */
  async stop(): Promise<void> {
    this.stopping.abort();
    await this.draining;
  }

  private setProgress(id: string, progress: CheckProgress): void {
    this.ledger.setProgress(id, progress);
    this.onChange();
  }

  private ownCheck(id: string): Check | undefined {
    const check = this.ledger.check(id);
    return check && isPending(check) && check.pid === process.pid && !this.stopping.signal.aborted
      ? check
      : undefined;
  }

  /** An isolated replay can't disturb the user's runs, so it waits only for the outcome of its own run. */
  private mustWait({ id, isRequested, hasGivenWay }: Job, collides: boolean): boolean {
    // A run in watch mode would hold up a request, which is worth it only to protect a granted service.
    if (isRequested && !hasGivenWay)
      return grantedAddresses(this.repository).length > 0 && this.running.anyStartedSince(0);
    if (collides) return this.running.anyStartedSince(0);
    const check = this.ledger.check(id);
    return check !== undefined && check.passed === undefined && this.running.has(check.steps);
  }

  private async drain(): Promise<void> {
    await Promise.resolve();
    for (let job = this.jobs[0]; job; job = this.jobs[0]) {
      const collides = await mayCollide(this.repository, this.setups.environmentOf(job.id));
      // A request may have gone to the front meanwhile.
      if (job !== this.jobs[0]) continue;
      // The marks are read before the check, because a run that fails is withdrawn before its mark is removed.
      const mustWait = this.mustWait(job, collides);
      const check = this.ownCheck(job.id);
      if (check && mustWait) {
        await sleep(POLL_INTERVAL);
        continue;
      }
      this.jobs.shift();
      // With the disk full not even the failure can be recorded; the check then shows as interrupted.
      this.currentId = job.id;
      if (check) await this.replay(job, check, collides).catch(() => undefined);
      this.currentId = undefined;
    }
    this.draining = undefined;
  }

  /** The files of the tests that failed, on the base or on the code of that time, in the last replay before this. */
  private filesThatFailed({ id }: Check): string[] {
    const last = this.ledger.checks(20).find((other) => other.id !== id && other.verdict);
    const tests = (last && this.ledger.report(last.id)?.tests) ?? [];
    const failed = tests.filter(
      ({ verdict }) => verdict && (verdict === 'failing' || failsWithoutChange(verdict)),
    );
    return [...new Set(failed.flatMap(({ file }) => file ?? []))];
  }

  private earlierRuns({ id, steps }: Check): ReplayRequest['earlierRuns'] {
    return this.ledger
      .checks(50)
      .filter((other) => other.id !== id && other.observed && other.steps === steps)
      .map(({ id, snapshot, passed }) => ({
        tree: snapshot.tree,
        passed,
        printed: this.ledger.setup(id)?.printed,
      }));
  }

  /** The scripts that recent checks have run, and that no code uses. A file that a runner was given is a test anyway. */
  private scratchScripts(check: Check): Promise<string[]> {
    const scripts = new Set(this.ledger.checks(50).flatMap((other) => other.scripts ?? []));
    return scratchFilesOf(new ObjectStore(this.repository), check, [...scripts]);
  }

  /**
   * Whether the work after this check's verdict should stop for a waiting check. An examination of evidence goes on,
   * and so does any examination while only older checks wait. A check of other code, or a new run of the same
   * command, always stops it.
   */
  private isOvertaken(check: Check, { verdict, isExamined }: CheckProgress): boolean {
    const isOfEvidence = verdict !== undefined && tellsApart(verdict);
    const finishesBefore = (other: Check): boolean => !isExamined && (isOfEvidence || other.at < check.at);
    const takesItsPlace = (other: Check): boolean =>
      !(holdsFor(check, other) || holdsFor(other, check)) ||
      (other.steps === check.steps && other.source !== 'request' && other.observed);
    return this.ledger
      .checks(20)
      .some(
        (other) => isPending(other) && !isOrphan(other) && (!finishesBefore(other) || takesItsPlace(other)),
      );
  }

  /** With `collides`, the replay shares ports or services with the user's runs, and so stops when one starts. */
  private async replay(job: Job, check: Check, collides: boolean): Promise<void> {
    const started = Date.now();
    const giveWay = (this.current = new AbortController());
    let decided: CheckProgress | undefined;
    let turn: Turn | undefined;
    let reason = 'It gave way to a test run that may use the same ports or services.';
    const watch = setInterval(() => {
      const isOver = decided ? this.isOvertaken(check, decided) : !this.ownCheck(job.id);
      if (isOver || (collides && this.running.anyStartedSince(started))) giveWay.abort();
      else if (!decided && turn?.isInTheWay()) {
        reason = 'It gave way to the replay of a new or edited test.';
        giveWay.abort();
      }
    }, POLL_INTERVAL);
    const signal = AbortSignal.any([giveWay.signal, this.stopping.signal]);
    const record = (report: ReplayReport): void => {
      if (signal.aborted || (!decided && !this.ownCheck(job.id)))
        throw new Error('The replay has given way.');
      this.ledger.saveReport(job.id, report);
      decided = progressOf(report);
      this.setProgress(job.id, { ...decided, isExamining: job.examine && true });
    };

    try {
      if (!job.isRequested) turn = await waitForTurn(this.repository, check, signal);
      if (!this.ownCheck(job.id)) return;
      this.setProgress(job.id, { state: 'replaying', pid: process.pid });
      const env = this.setups.environmentOf(check.id);
      // A check that another process left in the queue has not been through this test.
      const withheld = !job.isRequested && (await withheldWithoutBarrier(this.repository, check.kind, env));
      if (withheld) return this.setProgress(job.id, withheld);
      // Most hooks only record, and never pay for loading the engine.
      const { investigate } = await import('../questions');
      const request = {
        languages: LANGUAGES,
        repository: this.repository,
        command: this.setups.lineOf(check),
        cwd: path.join(this.repository.root, check.directory),
        env,
        snapshot: this.ledger.snapshotOf(check),
        observed: check.observed ? { passed: check.passed, duration: check.duration } : undefined,
        earlierRuns: this.earlierRuns(check),
        scratchScripts: await this.scratchScripts(check),
        isUnasked: !job.isRequested,
        likelyFiles: job.isRequested ? undefined : this.filesThatFailed(check),
        ...check.asked,
        base: check.asked?.base ?? check.taskBase,
      };
      const { examine, isRequested } = job;
      for await (const report of investigate(
        { ...request, lowPriority: !isRequested, signal },
        {
          examine,
          wantsTest: () =>
            examine !== undefined &&
            !this.ledger.checks(50).some((other) => other.offersTest && holdsFor(other, check)),
          wantsExamination: (report) => isWorthExamining(check, report),
        },
      )) {
        record(report);
        await job.onReport?.(report);
      }
    } catch (error) {
      if (decided || !this.ownCheck(job.id) || this.jobs.some(({ id }) => id === job.id)) return;
      if (!signal.aborted) return this.setProgress(job.id, { state: 'failed', reason: messageOf(error) });
      this.setProgress(job.id, { state: 'queued', pid: process.pid, reason });
      this.jobs.push({ ...job, hasGivenWay: true });
    } finally {
      turn?.end();
      clearInterval(watch);
      if (decided && this.ledger.check(job.id)?.isExamining) this.setProgress(job.id, decided);
    }
  }
}
