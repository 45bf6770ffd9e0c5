import { mkdirSync, watch, type FSWatcher } from 'node:fs';
import path from 'node:path';
import { Ledger } from '../ledger/ledger';
import type { CheckFacts } from '../ledger/records';
import { UserError } from '../platform/errors';
import { lock } from '../platform/lock';
import type { Repository } from '../project/repository';
import type { Snapshot } from '../project/snapshot';
import { ObjectStore } from '../project/store';
import type { ChangeStatus, CheckSummary } from '../protocol/checks';
import type { BaseChoice, ReplayReport, Side } from '../protocol/replay';
import type { FollowUp } from '../replay';
import { namedCommit } from '../replay/base';
import type { CheckPlan } from '../shell/plan';
import { redactLine } from '../shell/secrets';
import { codeOfCommit, currentCode, type CodeState } from './code-state';
import { isOrphan, isPending, ReplayQueue, type PrivateFacts } from './queue';
import { RunningChecks } from './running';
import { isAutomatic } from './settings';
import {
  factsIn,
  isSameRun,
  mergeSightings,
  neverStarted,
  newFacts,
  newId,
  passedBy,
  sight,
  type EndedRun,
  type Run,
} from './sighting';
import { changeStatus, summaryOf } from './status';

export type { EndedRun, Run } from './sighting';

const ORPHANS_RESUMED_WITHIN = 3600_000;
const PRIVATE_FACTS_KEPT = 20;
const CHECKS_CONSIDERED = 200;

export interface ReplayChoices {
  base?: string;
  gold?: string;
  sides?: Record<string, Side>;
  /** In place of the service's own. */
  followUp?: FollowUp;
  /** For a command; by default `request`. */
  source?: string;
  session?: string;
  taskBase?: BaseChoice;
}

export interface ServiceOptions {
  /** Replay ad-hoc scripts unasked, as test runners are. */
  replayScripts?: boolean;
  /** HEAD when the window opened. A check of that very tree is listed, and replayed only on request. */
  openedAt?: string;
  followUp?: FollowUp;
}

/** The checks of one repository: records what was seen, replays it, and says what it shows. Every front door uses this. */
export class CheckService {
  readonly ledger: Ledger;
  private readonly running: RunningChecks;
  private readonly queue: ReplayQueue;
  private readonly privateFacts = new Map<string, PrivateFacts>();
  private listener?: () => void;
  private watcher?: FSWatcher;

  constructor(
    readonly repository: Repository,
    readonly options: ServiceOptions = {},
  ) {
    this.ledger = new Ledger(repository);
    this.running = new RunningChecks(repository);
    this.queue = new ReplayQueue(repository, this.ledger, this.running, () => this.listener?.());
  }

  // A store remembers all that it has read, so none is kept between operations.
  private newStore = (): ObjectStore => new ObjectStore(this.repository);

  /** For a process that stays: reports each change of the ledger, whoever made it, and takes up interrupted replays. */
  watch(listener: () => void): void {
    this.listener = listener;
    mkdirSync(this.ledger.folder, { recursive: true, mode: 0o700 });
    this.watcher = watch(this.ledger.folder, { persistent: false }, listener).on('error', () => undefined);
    this.ledger.prune();
    const orphans = this.ledger
      .checks(CHECKS_CONSIDERED)
      .filter((check) => isOrphan(check) && Date.now() - check.at < ORPHANS_RESUMED_WITHIN);
    for (const { id } of orphans.reverse()) this.queue.add({ id, followUp: this.options.followUp });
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

  /** Whether the line that has just started holds a check of this repository. Replays give way to a test run. */
  async started(run: Run): Promise<boolean> {
    const seen = await sight(this.repository.root, run);
    if (!seen || seen.plan.kind === 'other') return false;
    const earlier = this.ledger
      .checks(CHECKS_CONSIDERED)
      .find(({ steps, duration }) => steps === seen.steps && duration);
    if (seen.plan.kind === 'tests') this.running.start(seen.steps, earlier?.duration);
    return true;
  }

  /**
   * Snapshots the tree and records the run, if it was a check. `wantsReplay` says whether it should now be given to
   * `enqueue`, in this process or in one that outlives it.
   */
  async record(run: EndedRun): Promise<{ id: string; wantsReplay: boolean } | undefined> {
    const sighting = await sight(this.repository.root, run);
    if (!sighting || sighting.plan.kind === 'other') return undefined;
    const { source, session, taskBase } = run;
    const store = this.newStore();
    const waited = this.running.end(sighting.steps);
    const now = await currentCode(store);
    const passed = passedBy(sighting.plan, run.exitCode);
    const seen = {
      ...newFacts(sighting, now),
      source,
      session,
      taskBase,
      passed,
      observed: true,
      duration: run.duration ?? waited,
    };

    const unchangedSince = taskBase?.commit ?? this.options.openedAt;
    const isUnchanged =
      unchangedSince !== undefined && now.code === (await codeOfCommit(store, unchangedSince));
    const reason = this.reasonToWait(sighting.plan, run, isUnchanged);
    const release = await lock(path.join(this.repository.stateDir, 'recording'));
    try {
      const twin = this.ledger.checks(5).find((check) => isSameRun(check, seen));
      const facts = twin ? mergeSightings(twin, seen) : seen;
      this.ledger.addCheck(facts, now.snapshot.unstored);
      this.remember(facts.id, sighting.line, run.env);
      const isHandled = twin !== undefined && twin.state !== 'listed' && taskBase === undefined;
      if (reason && !twin) this.ledger.setProgress(facts.id, { state: 'listed', reason });
      return { id: facts.id, wantsReplay: !reason && !isHandled };
    } finally {
      release();
      this.listener?.();
    }
  }

  private reasonToWait(plan: CheckPlan, { exitCode }: EndedRun, isUnchanged: boolean): string | undefined {
    if (neverStarted(exitCode) && plan.status.nonZeroMeansFailed)
      return 'A program that it needs was not found, or could not be started.';
    if (passedBy(plan, exitCode) === false) return 'It failed, and only passing checks are replayed.';
    if (!isAutomatic(this.repository)) return 'Automatic replay is off for this repository.';
    if (plan.kind === 'script' && !this.options.replayScripts) return 'A script is replayed only on request.';
    return isUnchanged ? 'No code has changed, so it is replayed only on request.' : undefined;
  }

  /** Queues a recorded check. It replaces the session's queued ones, but for other commands on the very same code. */
  enqueue(id: string, facts: Partial<PrivateFacts> | undefined = this.privateFacts.get(id)): void {
    const check = this.ledger.check(id);
    for (const other of this.ledger.checks(CHECKS_CONSIDERED)) {
      const isRival =
        check &&
        other.id !== id &&
        other.state === 'queued' &&
        other.observed &&
        other.session === check.session &&
        other.at <= check.at;
      if (isRival && (other.steps === check.steps || other.code !== check.code)) {
        this.ledger.setProgress(other.id, { state: 'cancelled', reason: 'A newer check took its place.' });
      }
    }
    this.queue.add({ id, ...facts, followUp: this.options.followUp });
  }

  /** `record`, then `enqueue` if it is due. Gives the check's id. */
  async ended(run: EndedRun): Promise<string | undefined> {
    const recorded = await this.record(run);
    if (recorded?.wantsReplay) this.enqueue(recorded.id);
    return recorded?.id;
  }

  /**
   * Queues a replay on request and gives its check's id at once. A check that was seen is replayed on its own snapshot
   * and keeps the choices made for it before; a command is replayed on the tree as it is now.
   */
  async replay(target: { id: string } | Run, choices: ReplayChoices = {}): Promise<string> {
    const store = this.newStore();
    const { facts, snapshot } =
      'id' in target ? this.recordedCheck(target.id) : await this.requestedCheck(target, store, choices);
    const choose = async (ref: string | undefined): Promise<BaseChoice | undefined> =>
      ref === undefined ? undefined : namedCommit(store, ref, snapshot);
    const keepsChoices = choices.base === undefined && choices.gold === undefined;
    const asked = {
      base: (await choose(choices.base)) ?? facts.asked?.base,
      gold: keepsChoices ? facts.asked?.gold : await choose(choices.gold),
      sides: { ...facts.asked?.sides, ...choices.sides },
    };
    // A verdict against another base is a check of its own, so that the first one stays.
    const another =
      'id' in target && !keepsChoices ? { id: newId(), at: Date.now(), source: 'request' } : undefined;
    const { id } = another ?? facts;
    const known = this.privateFacts.get(facts.id);
    this.ledger.addCheck({ ...facts, ...another, asked }, snapshot.unstored);
    if (known) this.remember(id, known.line, known.env);
    this.queue.add({ id, ...known, isRequested: true, followUp: choices.followUp ?? this.options.followUp });
    return id;
  }

  private recordedCheck(id: string): { facts: CheckFacts; snapshot: Snapshot } {
    const check = this.ledger.check(id);
    if (!check) throw new UserError('That check is no longer in the ledger. Run it again.');
    return { facts: factsIn(check), snapshot: this.ledger.snapshotOf(check) };
  }

  private async requestedCheck(
    run: Run,
    store: ObjectStore,
    choices: ReplayChoices,
  ): Promise<{ facts: CheckFacts; snapshot: Snapshot }> {
    const sighting = await sight(this.repository.root, run);
    if (!sighting)
      throw new UserError(
        `There is no check of this repository in "${redactLine(run.line)}". Name a test command.`,
      );
    const { source = 'request', session, taskBase } = choices;
    const now = await currentCode(store);
    const facts = { ...newFacts(sighting, now), source, session, taskBase, observed: false };
    this.remember(facts.id, sighting.line, run.env);
    return { facts, snapshot: now.snapshot };
  }

  private remember(id: string, line: string, env = process.env): void {
    this.privateFacts.set(id, { line, env });
    for (const old of [...this.privateFacts.keys()].slice(0, -PRIVATE_FACTS_KEPT))
      this.privateFacts.delete(old);
  }

  /** Cancels what is queued or replaying, in any process, and any follow-up under way. */
  cancel(): void {
    for (const check of this.ledger.checks(CHECKS_CONSIDERED)) {
      if (isPending(check))
        this.ledger.setProgress(check.id, { state: 'cancelled', reason: 'The replay was cancelled.' });
    }
    this.queue.giveWay();
    this.listener?.();
  }

  /** The newest checks, and what they say of the change since `since` (by default HEAD). It snapshots the tree. */
  async overview({ since, limit = 50 }: { since?: BaseChoice; limit?: number } = {}): Promise<{
    checks: CheckSummary[];
    status: ChangeStatus;
    now: CodeState;
  }> {
    const store = this.newStore();
    const now = await currentCode(store);
    const checks = this.ledger.checks(Math.max(limit, CHECKS_CONSIDERED));
    return {
      checks: checks.slice(0, limit).map((check) => summaryOf(check, now.code)),
      status: await changeStatus(store, checks, now, since),
      now,
    };
  }

  /** Nothing while a check has no verdict, provisional or final. */
  report(id: string): ReplayReport | undefined {
    return this.ledger.check(id)?.verdict ? this.ledger.report(id) : undefined;
  }

  /** A file's text in a report's base or snapshot. */
  async fileAt(commit: string, file: string): Promise<string | undefined> {
    const store = this.newStore();
    return store.text(await store.files(commit), file);
  }
}
