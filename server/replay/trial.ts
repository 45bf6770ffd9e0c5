import path from 'node:path';
import { log } from '../platform/log';
import { differingPaths, type FileSet } from '../project/store';
import type { ReplayReport } from '../protocol/replay';
import { decideOutput, usesOutput, type OutputDecision } from './build-output';
import { judgeControl, ranNothing } from './control';
import { Definitions } from './definitions';
import { changedSources, DerivedFiles, hiddenEditDoubts, SETTINGS } from './derived';
import { doubtsAbout, factsOf, type SideRuns } from './facts';
import type { Change, Doubt } from './language';
import { recalledRun, type BaseMemory, type BaseRecord } from './memory';
import { splitReplay, type Replay } from './prepare';
import { buildReport, judgeTests } from './report';
import type { RunResult, TestRun } from './results';
import type { Executor } from './executor';
import { recordsReads, wasRead } from './sandbox/read-watch';
import { settle } from './settle';
import type { SettleContext } from './settle/context';
import { interpret, type SettledResults } from './settle/settled';
import { treeOf } from './split';

const SHORTEST_DEADLINE = 10_000;
const LONGEST_CONTROL = 60 * 60_000;

const deadlineAfter = (duration: number, timeout = Infinity): number =>
  Math.min(timeout, Math.max(SHORTEST_DEADLINE, 10 * duration));

/** The order of runs that leads from a check to its verdict. */
export class Trial {
  readonly definitions: Definitions;
  control?: RunResult;
  /** Whether `control` ran with the request's instrument. */
  isControlInstrumented = false;
  private doubts: Doubt[] = [];

  constructor(
    public replay: Replay,
    public executor: Executor,
    private readonly memory: BaseMemory,
    private readonly elapsed: () => number,
  ) {
    this.definitions = new Definitions(replay.change.candidate, replay.request.languages);
  }

  /** Milliseconds after which a run on another state counts as hung. */
  get deadline(): number {
    const { observed, timeout } = this.replay.request;
    return deadlineAfter(this.control?.duration ?? observed?.duration ?? 0, timeout);
  }

  async decide(
    recalled: BaseRecord | undefined,
    onEarlyBase: (run: RunResult) => Promise<void>,
  ): Promise<ReplayReport> {
    let { replay } = this;
    const { observed } = replay.request;
    this.doubts = (
      await Promise.all(
        replay.supports.map(async ({ ignored }) => (await ignored?.doubts?.(replay.change)) ?? []),
      )
    )
      .flat()
      .concat(hiddenEditDoubts(replay));
    for (const { reason } of this.doubts) log('replay', `A doubt, should the base bear it out: ${reason}`);

    // A check seen to pass needs no control for its first verdict, so the base goes first.
    const goesFirst =
      !recalled && observed?.passed && observed.duration !== undefined && replay.change.production.length > 0;
    let early = goesFirst ? await this.runBase() : undefined;
    if (early && (usesOutput(early, replay) || early.timedOut)) early = undefined;
    const readsNewData = early?.read.some((file) => replay.dataFiles.has(file) && !SETTINGS.test(file));
    if (early && !readsNewData && doubtsAbout(early, this.doubts, replay).pass === undefined)
      await onEarlyBase(early);

    const output = await this.runControl();
    const { control } = output;
    const candidates = await judgeControl(replay, control, (only) =>
      this.executor.run(replay.candidate, { only, deadline: this.deadline }),
    );
    const passing = [...candidates].flatMap(([test, { outcome }]) => (outcome === 'passed' ? test : []));
    const isResplit = await this.resplit(control);
    replay = this.replay;

    // Earlier runs on the base count only if nothing that the control showed has changed how the base is run.
    const isProbeBroken =
      replay.plan.kind === 'tests' &&
      control.runners.length === 0 &&
      early !== undefined &&
      early.exitCode !== 0;
    const isReusable =
      !isResplit &&
      !isProbeBroken &&
      !usesOutput(control, replay) &&
      this.executor.policy.withheld.size === 0 &&
      !this.executor.policy.builds.some(({ isFound }) => isFound);
    const hasTests = [...candidates.values()].some(({ outcome }) => outcome !== 'skipped');
    const base = hasTests
      ? await this.settleBase(passing, control, isReusable ? { recalled, early } : undefined)
      : undefined;
    const gold = hasTests ? await this.settleGold(passing) : undefined;

    const protection = this.executor.sandbox.protection.kind;
    const facts = await factsOf(
      { candidates, output, base, gold, doubts: this.doubts, protection, deadline: this.deadline },
      replay,
      this.definitions,
    );
    return buildReport(replay, {
      tests: await judgeTests(replay, this.definitions, facts),
      runners: control.runners,
      protection,
      output: { candidate: control.output, base: base?.first.output, gold: gold?.first.output },
      notes: output.note ? [output.note] : [],
      timing: { total: this.elapsed(), tests: this.executor.timeInTests },
    });
  }

  private runBase(): Promise<RunResult> {
    this.replay.request.onProgress?.('Running the check on the base');
    return this.executor.run(this.replay.change.base.files, {
      deadline: this.deadline,
      watched: this.doubts.flatMap(({ files }) => files),
    });
  }

  private async runControl(): Promise<OutputDecision> {
    const { replay, executor } = this;
    const { observed, timeout, onProgress } = replay.request;
    const deadline =
      timeout ??
      (observed?.duration === undefined ? LONGEST_CONTROL : Math.max(120_000, 20 * observed.duration));
    onProgress?.('Running the check with the change, as a control');
    const instrument = await replay.request.instrumentControl?.(replay);
    const watched = [...changedSources(replay), ...replay.unwatched.edited];
    const instrumented =
      instrument && (await executor.run(replay.candidate, { deadline, watched, instrument }));
    // A failure may be the instrument's doing.
    const first =
      instrumented?.exitCode === 0
        ? instrumented
        : await this.unlessProbesBreakIt(await executor.run(replay.candidate, { deadline, watched }));
    const derived = this.derivedFiles(first);
    const decision =
      replay.change.production.length === 0 && replay.unwatched.oversized.length === 0
        ? { policy: executor.policy, control: first }
        : await decideOutput(replay, derived, executor.policy, first, (policy) => {
            onProgress?.(
              policy.builds.length > 0
                ? 'Rebuilding ignored output'
                : 'Trying the check without ignored output',
            );
            executor.policy = policy;
            return executor.run(replay.candidate, {
              deadline: deadlineAfter(first.duration, timeout),
              watched: [...watched, ...derived.generated],
            });
          });
    const { withheld, builds } = decision.policy;
    log(
      'replay',
      `${withheld.size} ignored files withheld, ${builds.length} build steps. ${decision.doubt ?? ''}`,
    );
    executor.policy = decision.policy;
    this.control = decision.control;
    this.isControlInstrumented = decision.control === instrumented;
    return decision;
  }

  private derivedFiles(control: RunResult): DerivedFiles {
    const { sandbox } = this.executor;
    const canTell = recordsReads(sandbox.freshScratch());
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

  /** A runner configured in its own way may find tests in files that no convention marks. They join the test side. */
  private async resplit(control: RunResult): Promise<boolean> {
    const { replay } = this;
    const testFiles = new Set(
      [...control.tests.values()].flatMap(({ runner, file }) => (runner ? file : [])),
    );
    if (!replay.split.some((file) => file.side === 'production' && testFiles.has(file.path))) return false;
    log('replay', 'The runner found tests in a file taken for production, so the change is split again.');
    this.replay = { ...replay, ...(await splitReplay(replay, { ...replay.rules, testFiles })) };
    this.executor = this.executor.withSplit(this.replay);
    return differingPaths(replay.change.base.files, this.replay.change.base.files).length > 0;
  }

  private async settleBase(
    passing: TestRun[],
    control: RunResult,
    reusable?: { recalled?: BaseRecord; early?: RunResult },
  ): Promise<SideRuns> {
    const { replay } = this;
    if (replay.change.production.length === 0) {
      return {
        first: control,
        results: new Map(passing.map(({ key }) => [key, { kind: 'passes', outcome: 'passed' }])),
      };
    }
    // A remembered failure that was never settled may be an outage's, and a pass now would make it look flaky.
    const remembered = reusable?.recalled && recalledRun(reusable.recalled);
    const settledBefore = new Set(reusable?.recalled?.results.map(([key]) => key));
    const isWhole = passing.every(
      ({ key }) => settledBefore.has(key) || remembered?.tests.get(key)?.outcome === 'passed',
    );
    const recalled = isWhole ? reusable?.recalled : undefined;
    if (recalled) log('replay', "The base's results are remembered from an earlier replay.");
    const known: SettledResults = new Map(recalled?.results);
    this.executor.noteTests(recalled?.run.tests ?? []);
    const first = recalled ? recalledRun(recalled) : (reusable?.early ?? (await this.runBase()));
    // What counts as new depends on the candidate, so a remembered failure is read again against this one.
    const open: TestRun[] = [];
    for (const test of passing) {
      const result = known.get(test.key);
      if (
        !result ||
        (await interpret(test, result, { change: replay.change, definitions: this.definitions })).kind !==
          result.kind
      )
        open.push(test);
    }
    const settled = await settle(this.contextFor(replay.change, 'the base'), open, first);
    const results = new Map([...known, ...settled]);
    if (reusable) this.memory.remember(first, results);
    return { first, results };
  }

  private async settleGold(passing: TestRun[]): Promise<SideRuns | undefined> {
    const { gold, change, store, candidate, request } = this.replay;
    if (!gold) return undefined;
    request.onProgress?.('Running the check on the known fix');
    const first = await this.executor.run(gold.files, { deadline: this.deadline });
    const againstGold = {
      ...change,
      base: treeOf(store, gold.files),
      production: differingPaths(gold.files, candidate),
    };
    return {
      first,
      results: await settle(this.contextFor(againstGold, 'the known fix'), passing, first),
    };
  }

  private contextFor(change: Change, stateName: string): SettleContext {
    const { store, request, base, split, supports } = this.replay;
    return {
      change,
      supports,
      definitions: this.definitions,
      treeOf: (files: FileSet) => treeOf(store, files),
      run: (files, only) => {
        request.onProgress?.(
          `Confirming ${files === change.candidate.files ? 'with the change' : `on ${stateName}`}`,
        );
        return this.executor.run(files, { only, deadline: this.deadline });
      },
      isUntouched: async (test) => {
        if (!split.some((file) => file.path === test.file)) return true;
        const [source, earlier] = [
          await this.definitions.sourceOf(test),
          await store.text(await store.files(base.commit), test.file),
        ];
        return (
          source !== undefined && earlier !== undefined && earlier.replaceAll('\r\n', '\n').includes(source)
        );
      },
    };
  }
}
