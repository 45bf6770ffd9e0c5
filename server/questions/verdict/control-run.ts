// The run on the candidate, which also shows how every other state must be run.
import path from 'node:path';
import { decideOutput, NeededBuilds, type OutputDecision } from '../../lab/build-output';
import { changedSources, DerivedFiles, uncertainFiles } from '../../lab/derived';
import type { Executor } from '../../lab/executor';
import { deadlineAfter } from '../../lab/lab';
import type { Replay } from '../../lab/prepare';
import type { Instrument, RunResult } from '../../lab/results';
import { wasRead } from '../../lab/sandbox/read-watch';
import { log } from '../../platform/log';
import { ranNothing } from './control';

const LONGEST_CONTROL = 60 * 60_000;

export class ControlRun {
  /** The run that carried the instrument. */
  instrumented?: RunResult;
  /** Its failing tests, run again without the instrument. */
  rerun?: RunResult;
  private readonly watched: string[];

  constructor(
    private readonly replay: Replay,
    private readonly executor: Executor,
    private readonly needed: NeededBuilds,
  ) {
    this.watched = [...changedSources(replay), ...uncertainFiles(replay), ...replay.unwatched.edited];
  }

  /** Leaves the executor with the policy that it has found. */
  async run(instrument: Instrument | undefined): Promise<OutputDecision> {
    const { replay, executor } = this;
    replay.request.onProgress?.('Running the check with the change');
    const decision = (await this.asLastTime(instrument)) ?? (await this.decide(await this.first(instrument)));
    this.needed.remember(decision);
    const { withheld, builds } = decision.policy;
    log(
      'replay',
      `${withheld.size} ignored files withheld, ${builds.length} build steps. ${decision.doubt ?? ''}`,
    );
    executor.policy = decision.policy;
    return decision;
  }

  /** Spares the runs that would show once more that the output must be rebuilt. */
  private async asLastTime(instrument: Instrument | undefined): Promise<OutputDecision | undefined> {
    const { executor } = this;
    const { policy } = executor;
    const last = await this.needed.recall();
    if (!last) return undefined;
    executor.policy = { ...policy, builds: last.builds };
    const first = await this.first(instrument);
    const decision = first.exitCode === 0 ? await this.decide(first) : undefined;
    if (decision && !decision.doubt) return { ...decision, rebuilt: last.rebuilt };
    executor.policy = policy;
    return undefined;
  }

  private async first(instrument: Instrument | undefined): Promise<RunResult> {
    const { replay, executor, watched } = this;
    const { observed, timeout } = replay.request;
    const deadline =
      timeout ??
      (observed?.duration === undefined ? LONGEST_CONTROL : Math.max(120_000, 20 * observed.duration));
    this.instrumented =
      instrument && (await executor.run(replay.candidate, { deadline, watched, instrument }));
    if (this.instrumented && (await this.failsWithoutInstrumentToo(this.instrumented)))
      return this.instrumented;
    return this.unlessProbesBreakIt(
      await executor.run(replay.candidate, { deadline, watched, mayBeWarm: true }),
    );
  }

  /** Whether none of the run's failures is the instrument's doing. */
  private async failsWithoutInstrumentToo({
    exitCode,
    tests,
    loadErrors,
    deadline,
  }: RunResult): Promise<boolean> {
    if (exitCode === 0) return true;
    const only = [...tests.values()].filter(({ outcome, runner }) => runner && outcome === 'failed');
    if (only.length === 0 || exitCode === undefined || loadErrors.length > 0) return false;
    const bare = (this.rerun = await this.executor.run(this.replay.candidate, { only, deadline }));
    return only.every(({ key }) => bare.tests.get(key)?.outcome === 'failed');
  }

  private async decide(first: RunResult): Promise<OutputDecision> {
    const { replay, executor } = this;
    if (replay.change.production.length === 0 && replay.unwatched.oversized.length === 0)
      return { policy: executor.policy, control: first };
    const derived = this.derivedFiles(first);
    return decideOutput(replay, derived, executor.policy, first, (policy) => {
      replay.request.onProgress?.(
        policy.builds.length > 0 ? 'Rebuilding ignored output' : 'Trying the check without ignored output',
      );
      executor.policy = policy;
      return executor.run(replay.candidate, {
        deadline: deadlineAfter(first.duration, replay.request.timeout),
        watched: [...this.watched, ...derived.generated],
      });
    });
  }

  private derivedFiles(control: RunResult): DerivedFiles {
    const { sandbox } = this.executor;
    const canTell = sandbox.recordsReads;
    const unread = changedSources(this.replay).filter((file) => !canTell || !control.read.includes(file));
    const recent = unread.length > 0 ? [...sandbox.recentDependencies] : [];
    const read = recent.filter(([file]) => !canTell || wasRead(path.join(sandbox.root, file)));
    return new DerivedFiles(this.replay, unread, new Map(read));
  }

  /** A runner that fails before it reports may be a release that our probe doesn't fit. A bare run tells. */
  private async unlessProbesBreakIt(control: RunResult): Promise<RunResult> {
    const { replay, executor } = this;
    const isSilent =
      control.runners.length === 0 || (control.tests.size === 0 && control.loadErrors.length === 0);
    if (
      replay.plan.kind !== 'tests' ||
      !isSilent ||
      control.exitCode === 0 ||
      control.timedOut ||
      ranNothing(control, replay)
    )
      return control;
    log('replay', 'No runner reported, so the check is tried without probes.');
    const resumeProbing = executor.stopProbing();
    const bare = await executor.run(replay.candidate, { deadline: control.deadline, watched: control.read });
    if (bare.exitCode === 0) return bare;
    resumeProbing();
    return control;
  }
}
