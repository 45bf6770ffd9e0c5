import { Definitions } from '../../change/definitions';
import { type Change, treeOf } from '../../change/tree';
import { noteOn, usesOutput, type NeededBuilds } from '../../lab/build-output';
import { settle } from '../../lab/contrast';
import type { SettleContext } from '../../lab/contrast/context';
import { interpret } from '../../lab/contrast/settled';
import { hiddenEditDoubts, SETTINGS } from '../../lab/derived';
import type { Executor } from '../../lab/executor';
import type { Doubt, ReplayLanguage } from '../../lab/language';
import { refreshed, type BaseMemory, type RecalledBase } from '../../lab/memory';
import { splitReplay, type Replay } from '../../lab/prepare';
import type { RunResult, TestRun } from '../../lab/results';
import type { Stage } from '../../lab/runners/runner';
import { refusalAdvice } from '../../lab/services';
import { log } from '../../platform/log';
import { differingPaths, type FileSet } from '../../project/store';
import type { ReplayReport } from '../../protocol/replay';
import { judgeControl } from './control';
import { ControlRun, deadlineAfter } from './control-run';
import { doubtsAbout, factsOf, type SideRuns } from './facts';
import { buildReport, judgeTests } from './report';

/** What is known of the base before the control has run. */
interface EarlyBase extends RecalledBase {
  /** The files whose part of `run` is new. Left out, all of it is. */
  fresh?: string[];
}

/** The order of runs that leads from a check to its verdict. */
export class Trial {
  readonly definitions: Definitions<ReplayLanguage>;
  control?: RunResult;
  /** Whether `control` ran with the request's instrument. */
  isControlInstrumented = false;
  private doubts: Doubt[] = [];

  constructor(
    public replay: Replay,
    public executor: Executor,
    private readonly memory: BaseMemory,
    private readonly needed: NeededBuilds,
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
    recalled: RecalledBase | undefined,
    onEarlyBase: (base: RecalledBase) => Promise<void>,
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
      observed?.passed &&
      observed.duration !== undefined &&
      replay.change.production.length > 0 &&
      !(await this.needed.recall());
    const early = goesFirst ? await this.earlyBase(recalled, onEarlyBase) : undefined;

    const controlRun = new ControlRun(replay, this.executor, this.needed);
    const output = await controlRun.run();
    const { control } = output;
    this.control = control;
    this.isControlInstrumented = control === controlRun.instrumented;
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
      early.fresh === undefined &&
      early.run.exitCode !== 0;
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
      refused: [...this.executor.refused],
      output: { candidate: control.output, base: base?.first.output, gold: gold?.first.output },
      notes: noteOn(output),
      timing: { total: this.elapsed(), tests: this.executor.timeInTests },
    });
  }

  private runBase(stage?: Stage): Promise<RunResult> {
    this.replay.request.onProgress?.('Running the check on the base');
    return this.executor.run(this.replay.change.base.files, {
      deadline: this.deadline,
      watched: this.doubts.flatMap(({ files }) => files),
      stage,
    });
  }

  /** Runs on the base whatever is not remembered of it. */
  private async completeBase(recalled?: RecalledBase): Promise<EarlyBase> {
    const { outdated } = recalled ?? {};
    if (recalled)
      log('replay', `The base's results are remembered, but for ${outdated?.files.join(', ') ?? 'none'}.`);
    this.executor.noteTests(recalled?.run.tests.values() ?? []);
    const known = recalled && outdated ? refreshed(recalled, await this.runBase(outdated)) : recalled;
    return known
      ? { ...known, fresh: outdated?.files ?? [] }
      : { run: await this.runBase(), results: new Map() };
  }

  private async earlyBase(
    recalled: RecalledBase | undefined,
    show: (base: RecalledBase) => Promise<void>,
  ): Promise<EarlyBase | undefined> {
    const { replay } = this;
    const early = await this.completeBase(recalled);
    const { run, fresh } = early;
    if (fresh?.length === 0) return early;
    if (usesOutput(run, replay) || run.timedOut) return undefined;
    const readsNewData = run.read.some((file) => replay.dataFiles.has(file) && !SETTINGS.test(file));
    if (!readsNewData && doubtsAbout(run, this.doubts, replay).pass === undefined) await show(early);
    return early;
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
    reusable?: { recalled?: RecalledBase; early?: EarlyBase },
  ): Promise<SideRuns> {
    const { replay } = this;
    if (replay.change.production.length === 0) {
      return {
        first: control,
        results: new Map(passing.map(({ key }) => [key, { kind: 'passes', outcome: 'passed' }])),
      };
    }
    const base = reusable?.early ?? (await this.completeBase(reusable?.recalled));
    // A remembered failure that was never settled may be an outage's, and a pass now would make it look flaky.
    const isWhole = passing.every(
      ({ key, file }) =>
        (base.fresh?.includes(file) ?? true) ||
        base.results.has(key) ||
        base.run.tests.get(key)?.outcome === 'passed',
    );
    const { run: first, results: known } = isWhole ? base : await this.completeBase();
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
    if (reusable) await this.memory.remember(first, results);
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
    const { store, request, base, split, supports, grants } = this.replay;
    return {
      change,
      supports,
      definitions: this.definitions,
      treeOf: (files: FileSet) => treeOf(store, files),
      run: (files, only) => {
        request.onProgress?.(
          `Confirming ${files === change.candidate.files ? 'with the change' : `on ${stateName}`}`,
        );
        return this.executor.run(files, { only, deadline: this.deadline, mayBeWarm: only !== undefined });
      },
      refusalAdvice: (addresses) => refusalAdvice(addresses, grants !== undefined),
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
