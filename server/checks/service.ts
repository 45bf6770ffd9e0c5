import { mkdirSync, watch, type FSWatcher } from 'node:fs';
import path from 'node:path';
import { isLastChangeOwn } from '../change/base';
import { Ledger } from '../ledger/ledger';
import type { Check, CheckFacts } from '../ledger/records';
import { messageOf } from '../platform/errors';
import { lock } from '../platform/lock';
import { log } from '../platform/log';
import { grantedAddresses } from '../project/access';
import type { Repository } from '../project/repository';
import { ObjectStore } from '../project/store';
import type { Assessment } from '../protocol/account';
import type { CheckSummary } from '../protocol/checks';
import type { BaseChoice, ReplayReport } from '../protocol/replay';
import { presentCode } from './account/base';
import { AccountReader } from './account/reader';
import { isUnaskedScript } from './account/scripts';
import { alikeStates, currentCode, holdsFor, isSameCode, snapshotCode, type CodeState } from './code-state';
import type { LookUpOptions } from './gate/dependencies';
import { otherRunsIn, recordOtherRuns } from './other-runs';
import { isOrphan, isPending, ReplayQueue, type Job } from './queue';
import { requestedCheck, type ReplayChoices } from './requests';
import { RunSetups } from './run-setups';
import { RunningChecks } from './running';
import {
  isAmbiguous,
  isSameRun,
  isWatcher,
  neverStarted,
  mergeReports,
  newFacts,
  passedBy,
  recognise,
  wasInterrupted,
  type EndedRun,
  type Run,
} from './runs';
import { newScriptsOf, runsTestScript } from './scratch-scripts';
import { isAutomatic, withheldWithoutBarrier } from './settings';
import { summaryOf } from './summary';
import { FAILED, INTERRUPTED, REPLACED, unexplainedFailures, withoutReplay } from './triage';
import { warmSandbox } from './warming';

export type { EndedRun, Run } from './runs';

const ORPHANS_RESUMED_WITHIN = 3600_000;

export interface ServiceOptions extends Pick<Job, 'examine' | 'onReport'> {
  /** HEAD when the window opened. A check of that tree is replayed unasked only if its last change was committed here. */
  openedAt?: string;
}

interface RecordedRun {
  id: string;
  /** It should now be given to `enqueue`, in this process or in one that outlives it. */
  wantsReplay: boolean;
  /** It would be replayed, if this system had a barrier. */
  lacksBarrier: boolean;
}

/** The checks of one repository: records what was seen, replays it, and says what it shows. Every front door uses this. */
export class CheckService {
  readonly ledger: Ledger;
  readonly setups: RunSetups;
  readonly accounts: AccountReader;
  private readonly running: RunningChecks;
  private readonly queue: ReplayQueue;
  private listener?: () => void;
  private watcher?: FSWatcher;

  constructor(
    readonly repository: Repository,
    readonly options: ServiceOptions = {},
  ) {
    this.ledger = new Ledger(repository);
    this.setups = new RunSetups(this.ledger);
    this.accounts = new AccountReader(this.ledger);
    this.running = new RunningChecks(repository);
    this.queue = new ReplayQueue(repository, this.ledger, this.setups, this.running, () => this.listener?.());
  }

  // A store remembers all that it has read, so none is kept between operations.
  readonly newStore = (): ObjectStore => new ObjectStore(this.repository);

  /** For a process that stays: reports each change of the ledger, whoever made it, and takes up interrupted replays. */
  watch(listener: () => void): void {
    this.listener = listener;
    mkdirSync(this.ledger.folder, { recursive: true, mode: 0o700 });
    this.watcher = watch(this.ledger.folder, { persistent: false }, listener).on('error', () => undefined);
    const orphans = this.ledger
      .recentChecks()
      .filter((check) => isOrphan(check) && Date.now() - check.at < ORPHANS_RESUMED_WITHIN);
    for (const { id } of orphans.reverse()) this.queue.add({ id, examine: this.options.examine });
  }

  async dispose(): Promise<void> {
    this.watcher?.close();
    this.listener = undefined;
    await this.queue.stop();
  }

  /** Resolves when this process has nothing queued or replaying. */
  idle(): Promise<void> {
    return this.queue.idle();
  }

  /** Whether the line that has just started holds a check of this repository. A test run is marked as running. */
  async started(run: Run, { expectsChange = false } = {}): Promise<boolean> {
    const seen = await recognise(this.repository.root, run);
    if (!seen || seen.plan.kind === 'other') return false;
    const earlier = this.ledger
      .recentChecks()
      .find(({ steps, duration }) => steps === seen.steps && duration);
    if (seen.plan.kind !== 'tests') return true;
    this.running.start(seen.steps, earlier?.duration);
    const { repository } = this;
    const job = {
      repository,
      command: seen.line,
      cwd: path.join(repository.root, seen.directory),
      expectsChange,
    };
    // Whatever stands in the way, the replay will meet it and say so.
    if (isAutomatic(repository))
      await warmSandbox(job, run.env).catch((error: unknown) => log('checks', messageOf(error)));
    return true;
  }

  /** Snapshots the tree and records the run, if it was a check. A type check, a linter or a build is only noted. */
  async record(ended: EndedRun): Promise<RecordedRun | undefined> {
    const recognised = await recognise(this.repository.root, ended);
    const others = await otherRunsIn(this.repository.root, ended);
    const store = this.newStore();
    if (!recognised || recognised.plan.kind === 'other') {
      if (others.length > 0) recordOtherRuns(this.ledger, others, await snapshotCode(store, ended));
      return undefined;
    }
    // A watcher's exit status and length cover many runs, on many versions of the code. An agent's shell has no
    // terminal, and there the same command runs once.
    const wasWatching = isWatcher(recognised) && ended.session === undefined && !neverStarted(ended.exitCode);
    const run = wasWatching ? { ...ended, exitCode: undefined } : ended;
    const { source, session, taskBase, doubt } = run;
    const waited = this.running.end(recognised.steps);
    const state = await snapshotCode(store, { deleted: recognised.deleted, unstaged: run.unstaged });
    recordOtherRuns(this.ledger, others, state);
    const { scripts, newTests } = await newScriptsOf(store, recognised.plan, state.snapshot);
    const now = taskBase ? state : { ...state, ...(await alikeStates(store, state, scripts)) };
    const inherited = taskBase
      ? { base: taskBase, asked: undefined }
      : await this.accounts.inherited(store, now);
    const mayHaveFailed = isAmbiguous(recognised, run) || undefined;
    const seen: CheckFacts = {
      ...newFacts(recognised, now),
      ...{ source, session, doubt, mayHaveFailed, scripts, newTests },
      taskBase: inherited.base,
      asked: inherited.asked,
      passed: mayHaveFailed ? undefined : passedBy(recognised, run.exitCode),
      isInterrupted: wasInterrupted(run.exitCode) || undefined,
      neverStarted: (neverStarted(run.exitCode) && recognised.plan.status.nonZeroMeansFailed) || undefined,
      isTestScript: runsTestScript(recognised.plan, this.repository.root, scripts) || undefined,
      observed: true,
      duration: wasWatching ? undefined : (run.duration ?? waited),
    };

    const unchangedSince = taskBase?.commit ?? this.options.openedAt;
    const checks = this.ledger.recentChecks();
    const isUnchangedBesideScriptsOf = async (runs: CheckFacts[]): Promise<boolean> =>
      unchangedSince !== undefined &&
      isSameCode(
        store,
        unchangedSince,
        now.snapshot.commit,
        runs.flatMap((each) => each.scripts ?? []),
      );
    // For a test run another check's script counts as a change, since the runner may find tests in it.
    const isUnchanged =
      (await isUnchangedBesideScriptsOf([seen, ...(seen.kind === 'script' ? checks : [])])) &&
      (taskBase !== undefined || !(await isLastChangeOwn(presentCode(store, now))));
    if (seen.passed === false && (await isUnchangedBesideScriptsOf([seen, ...checks])))
      seen.failedBeforeChange = true;
    const hasPassedBefore = checks.some(({ steps, passed }) => passed && steps === seen.steps);
    const circumstances = { isUnchanged, hasPassedBefore, isAutomatic: isAutomatic(this.repository) };
    const withheld = withoutReplay(recognised, run, seen, circumstances);
    // Trying the barrier is slow, and a replay tries it anyway. So the agent's last such replay answers for it.
    const alike = checks.filter((each) => session && each.session === session && each.kind === seen.kind);
    const hadBarrier = alike.find(({ pid, lacksBarrier }) => pid ?? lacksBarrier)?.pid !== undefined;
    const progress =
      withheld ??
      (hadBarrier ? undefined : await withheldWithoutBarrier(this.repository, seen.kind, run.env));
    // Finding the alike states searches every file, and of an agent's checks only those that are replayed need them.
    if (taskBase && !progress) Object.assign(seen, await alikeStates(store, state, scripts));
    const lacksBarrier = progress?.lacksBarrier !== undefined;
    log('checks', `Saw "${seen.command}" from ${source}. ${progress?.reason ?? 'It is to be replayed.'}`);
    const release = await lock(path.join(this.repository.stateDir, 'recording'));
    try {
      const twin = this.ledger.checks(5).find((check) => isSameRun(check, seen));
      const facts = twin ? mergeReports(this.ledger.factsOf(twin), seen) : seen;
      this.setups.save(facts.id, recognised, run);
      if (facts.isInterrupted) this.ledger.setProgress(facts.id, INTERRUPTED);
      else if (progress && !twin) this.ledger.setProgress(facts.id, progress);
      this.ledger.addCheck(facts, now.snapshot.unstored);
      const isHandled = twin !== undefined && twin.state !== 'listed' && taskBase === undefined;
      return { id: facts.id, wantsReplay: !progress && !isHandled && !facts.isInterrupted, lacksBarrier };
    } finally {
      release();
      this.listener?.();
    }
  }

  /** Cancels the session's earlier checks that have no verdict yet, but for other commands on the same code. */
  cancelReplacedBy(check: Check): void {
    const earlier = this.ledger.recentChecks().filter((each) => each.id !== check.id && each.at <= check.at);
    for (const other of earlier) {
      // An agent's stop waits for the newest check, so even a replay that has begun gives way to it.
      const isWaiting = check.session === undefined ? other.state === 'queued' : isPending(other);
      const isRival =
        isWaiting && other.observed && other.source !== 'request' && other.session === check.session;
      // An agent may stash its fix only to try a script, so a script leaves the replays of tests alone.
      const isOutdated = !holdsFor(other, check) && (!isUnaskedScript(check) || isUnaskedScript(other));
      if (isRival && (other.steps === check.steps || isOutdated)) this.ledger.setProgress(other.id, REPLACED);
    }
  }

  /** Queues a recorded check. A process that hands one over has already cancelled those that it replaces. */
  enqueue(id: string, { isHandedOver = false } = {}): void {
    const check = this.ledger.check(id);
    if (!check || (isHandedOver && !isPending(check))) return;
    if (!isHandedOver) this.cancelReplacedBy(check);
    this.queue.add({ id, isHandedOver, examine: this.options.examine, onReport: this.options.onReport });
    if (!isUnaskedScript(check) && check.passed !== false) this.explainFailures(check.code);
  }

  /** Queues the commands that failed on this code and have not been replayed. */
  explainFailures(code: string): void {
    for (const failed of unexplainedFailures(code, this.ledger.recentChecks())) {
      log('checks', `"${failed.command}" failed on the same code. It is replayed to learn which tests fail.`);
      this.queue.add({ id: failed.id });
    }
  }

  /** `record`, then `enqueue` if it is due. Gives the check's id. */
  async ended(run: EndedRun): Promise<string | undefined> {
    const recorded = await this.record(run);
    if (recorded?.wantsReplay) this.enqueue(recorded.id);
    return recorded?.id;
  }

  /** Completes a run that was recorded while it still ran. Its replay, which has been waiting, can then start. */
  async endedInBackground(id: string, exitCode: number | undefined): Promise<void> {
    const check = this.ledger.check(id);
    if (!check) return;
    const { root } = this.repository;
    const run = await recognise(root, {
      line: check.command,
      shell: check.shell,
      cwd: path.join(root, check.directory),
    });
    const passed = run && passedBy(run, exitCode);
    const isInterrupted = wasInterrupted(exitCode) || undefined;
    const ending = isInterrupted ? INTERRUPTED : passed === false && FAILED;
    if (ending && isPending(check)) this.ledger.setProgress(id, ending);
    const facts = { ...this.ledger.factsOf(check), passed, isInterrupted };
    this.ledger.addCheck(facts, this.ledger.snapshotOf(check).unstored);
    this.running.end(check.steps);
  }

  /** Queues a replay on request and gives its check's id at once. */
  async replay(target: { id: string; renew?: boolean } | Run, choices: ReplayChoices = {}): Promise<string> {
    const id = await requestedCheck(this, target, choices);
    this.queue.add({ id, isRequested: true, examine: choices.examine ?? this.options.examine });
    return id;
  }

  /** Cancels what is queued or replaying, in any process, and the examination that this process is making. */
  cancel(): void {
    for (const check of this.ledger.recentChecks()) {
      if (isPending(check))
        this.ledger.setProgress(check.id, { state: 'cancelled', reason: 'The replay was cancelled.' });
    }
    this.queue.giveWay();
    this.listener?.();
  }

  /** The newest checks, and the assessment of the present code. It snapshots the tree. */
  async overview({ limit = 50 } = {}): Promise<Assessment & { checks: CheckSummary[]; now: CodeState }> {
    const store = this.newStore();
    const now = await currentCode(store);
    const grants = grantedAddresses(this.repository);
    // A change of the ledger in between is followed by another look.
    const checks = this.ledger.checks(limit).map((check) => summaryOf(check, now, grants));
    return { ...(await this.accounts.read(store, now)), checks, now };
  }

  /** Checks the dependencies on the change's new lines, which may ask registries. Every later assessment holds the findings. */
  async lookUpDependencies(
    now: CodeState,
    base: BaseChoice,
    options: LookUpOptions = {},
    store = this.newStore(),
  ): Promise<void> {
    const { recordDependencies } = await import('./gate/dependencies');
    const { files } = await this.accounts.changeBetween(store, base.commit, now.snapshot.commit);
    await recordDependencies(this.ledger, store, { now, base: base.commit, files }, options);
  }

  /** Returns undefined while the check has no verdict. */
  report(id: string): ReplayReport | undefined {
    return this.ledger.check(id)?.verdict ? this.ledger.report(id) : undefined;
  }

  /** A file's text in a report's base or snapshot. */
  async fileAt(commit: string, file: string): Promise<string | undefined> {
    const store = this.newStore();
    return store.text(await store.files(commit), file);
  }
}
