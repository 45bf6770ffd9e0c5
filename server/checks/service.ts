import { randomBytes } from 'node:crypto';
import { mkdirSync, realpathSync, watch, type FSWatcher } from 'node:fs';
import path from 'node:path';
import { Ledger } from '../ledger/ledger';
import type { Check, CheckFacts } from '../ledger/records';
import { UserError } from '../platform/errors';
import { lock } from '../platform/lock';
import { relativeInside } from '../platform/paths';
import type { Repository } from '../project/repository';
import { ObjectStore } from '../project/store';
import type { ChangeStatus, CheckSummary } from '../protocol/checks';
import type { BaseChoice, ReplayReport, Side } from '../protocol/replay';
import type { FollowUp } from '../replay';
import { namedCommit } from '../replay/base';
import { planIn } from '../replay/prepare';
import type { CheckPlan } from '../shell/plan';
import { describePlan } from '../shell/render';
import { redactLine } from '../shell/secrets';
import { quote } from '../shell/words';
import { codeOfCommit, currentCode, type CodeState } from './code-state';
import { isOrphan, isPending, ReplayQueue, type PrivateFacts } from './queue';
import { RunningChecks } from './running';
import { isAutomatic } from './settings';
import { changeStatus, summaryOf } from './status';

/** A terminal and a hook report the same run within this time of each other. */
const SAME_RUN_WITHIN = 15_000;
const ORPHANS_RESUMED_WITHIN = 3600_000;
const PRIVATE_FACTS_KEPT = 20;
const CHECKS_CONSIDERED = 200;

export interface Run {
  line: string;
  /** Absolute. */
  cwd: string;
  /** The environment it ran in, where known. It is held in memory only. */
  env?: NodeJS.ProcessEnv;
}

export interface EndedRun extends Run {
  /** `terminal`, `task`, or an agent's name. */
  source: string;
  exitCode?: number;
  /** Milliseconds. By default the time since `started`. */
  duration?: number;
  session?: string;
  taskBase?: BaseChoice;
}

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

  private async planOf({
    line,
    cwd,
    env = process.env,
  }: Run): Promise<{ plan: CheckPlan; steps: string } | undefined> {
    const { root } = this.repository;
    const { plan } = await planIn(root, line, cwd, env);
    return plan && relativeInside(root, plan.directory) !== undefined
      ? { plan, steps: redactLine(describePlan(plan, root)) }
      : undefined;
  }

  /** Whether the line that has just started holds a check of this repository. Replays give way to a test run. */
  async started(run: Run): Promise<boolean> {
    const planned = await this.planOf(run);
    if (!planned || planned.plan.kind === 'other') return false;
    const earlier = this.ledger
      .checks(CHECKS_CONSIDERED)
      .find(({ steps, duration }) => steps === planned.steps && duration);
    if (planned.plan.kind === 'tests') this.running.start(planned.steps, earlier?.duration);
    return true;
  }

  /**
   * Snapshots the tree and records the run, if it was a check. `wantsReplay` says whether it should now be given to
   * `enqueue`, in this process or in one that outlives it.
   */
  async record(run: EndedRun): Promise<{ id: string; wantsReplay: boolean } | undefined> {
    const planned = await this.planOf(run);
    if (!planned || planned.plan.kind === 'other') return undefined;
    const { plan, steps } = planned;
    const store = this.newStore();
    const waited = this.running.end(steps);
    const now = await currentCode(store);
    const { zeroMeansPassed, nonZeroMeansFailed } = plan.status;
    const passed =
      run.exitCode === 0
        ? zeroMeansPassed || undefined
        : run.exitCode !== undefined && nonZeroMeansFailed
          ? false
          : undefined;
    const { source, session, taskBase } = run;
    const seen = {
      ...this.factsOf(run, steps, now),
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
    const reason = this.reasonToWait(plan, passed, isUnchanged);
    const release = await lock(path.join(this.repository.stateDir, 'recording'));
    try {
      const twin = this.ledger.checks(5).find((check) => isSameRun(check, seen));
      // An agent knows more than the terminal does: its name, its session and where its task began.
      const facts = twin ? mergeSightings(twin, seen) : seen;
      this.ledger.addCheck(facts, now.snapshot.unstored);
      this.remember(facts.id, run);
      const isHandled = twin !== undefined && twin.state !== 'listed' && taskBase === undefined;
      if (reason && !twin) this.ledger.setProgress(facts.id, { state: 'listed', reason });
      return { id: facts.id, wantsReplay: !reason && !isHandled };
    } finally {
      release();
      this.listener?.();
    }
  }

  private reasonToWait(
    plan: CheckPlan,
    passed: boolean | undefined,
    isUnchanged: boolean,
  ): string | undefined {
    if (passed === false) return 'It failed, and only passing checks are replayed.';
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
    const choose = (ref: string | undefined): Promise<BaseChoice> | undefined =>
      ref === undefined ? undefined : namedCommit(store, ref, snapshot);
    const keepsChoices = choices.base === undefined && choices.gold === undefined;
    const asked = {
      base: (await choose(choices.base)) ?? facts.asked?.base,
      gold: (await choose(choices.gold)) ?? (keepsChoices ? facts.asked?.gold : undefined),
      sides: { ...facts.asked?.sides, ...choices.sides },
    };
    // A verdict against another base is a check of its own, so that the first one stays.
    const isAnother = 'id' in target && !keepsChoices;
    const id = isAnother ? newId() : facts.id;
    const known = 'id' in target ? this.privateFacts.get(target.id) : target;
    this.ledger.addCheck(
      { ...facts, id, asked, ...(isAnother && { at: Date.now(), source: 'request' }) },
      snapshot.unstored,
    );
    if (known) this.remember(id, known);
    this.queue.add({
      id,
      ...this.privateFacts.get(id),
      isRequested: true,
      followUp: choices.followUp ?? this.options.followUp,
    });
    return id;
  }

  private recordedCheck(id: string): { facts: CheckFacts; snapshot: CodeState['snapshot'] } {
    const check = this.ledger.check(id);
    if (!check) throw new UserError('That check is no longer in the ledger. Run it again.');
    return { facts: factsIn(check), snapshot: this.ledger.snapshotOf(check) };
  }

  private async requestedCheck(
    run: Run,
    store: ObjectStore,
    { source = 'request', session, taskBase }: ReplayChoices,
  ): Promise<{ facts: CheckFacts; snapshot: CodeState['snapshot'] }> {
    const planned = await this.planOf(run);
    if (!planned)
      throw new UserError(
        `There is no check of this repository in "${redactLine(run.line)}". Name a test command.`,
      );
    const now = await currentCode(store);
    return {
      facts: { ...this.factsOf(run, planned.steps, now), source, session, taskBase, observed: false },
      snapshot: now.snapshot,
    };
  }

  private factsOf(
    run: Run,
    steps: string,
    { snapshot: { unstored, ...snapshot }, code }: CodeState,
  ): Omit<CheckFacts, 'source' | 'observed'> {
    const directory = relativeInside(this.repository.root, realpathSync.native(run.cwd));
    return {
      id: newId(),
      at: Date.now(),
      command: redactLine(this.lineFromRoot(run)),
      directory: directory ?? '',
      steps,
      snapshot,
      code,
    };
  }

  /** A line that starts outside the project gets there by its own `cd`, which may be relative. */
  private lineFromRoot({ line, cwd }: Run): string {
    const isInside = relativeInside(this.repository.root, realpathSync.native(cwd)) !== undefined;
    return isInside || /^cd ["']?[/~]/.test(line) ? line : `cd ${quote(cwd)} && ${line}`;
  }

  private remember(id: string, run: Run | PrivateFacts): void {
    const line = 'cwd' in run ? this.lineFromRoot(run) : run.line;
    this.privateFacts.set(id, { line, env: run.env ?? process.env });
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

const newId = (): string => `${Date.now().toString(36)}-${randomBytes(4).toString('hex')}`;

function factsIn({
  state,
  verdict,
  provisional,
  reason,
  counts,
  pid,
  reportedAt,
  ...facts
}: Check): CheckFacts {
  return facts;
}

function isSameRun(earlier: Check, later: CheckFacts): boolean {
  const isOtherWay = earlier.observed && (earlier.session === undefined) !== (later.session === undefined);
  return (
    isOtherWay &&
    earlier.steps === later.steps &&
    earlier.code === later.code &&
    later.at - earlier.at < SAME_RUN_WITHIN
  );
}

function mergeSightings(earlier: Check, later: CheckFacts): CheckFacts {
  const [agent, terminal] =
    later.session === undefined ? [factsIn(earlier), later] : [later, factsIn(earlier)];
  return {
    ...agent,
    id: earlier.id,
    passed: terminal.passed ?? agent.passed,
    duration: terminal.duration ?? agent.duration,
  };
}
