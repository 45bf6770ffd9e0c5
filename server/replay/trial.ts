import { differingPaths, type FileSet } from '../project/store';
import type { ReplayReport } from '../protocol/replay';
import { decideOutput, usesOutput, type OutputDecision } from './build-output';
import { candidateDoubt, judgeControl, ranNothing, wholeCommand, type CandidateResults } from './control';
import { Definitions } from './definitions';
import { LANGUAGES } from './languages';
import type { Change, Doubt } from './languages/language';
import type { BaseMemory, BaseRecord } from './memory';
import { observe } from './observe';
import { splitReplay, type Replay } from './prepare';
import { buildReport, judgeTests } from './report';
import { COMMAND_KEY, headline, lastLines, type RunResult, type TestRun } from './results';
import type { Session } from './session';
import { firstStanding, Settlement, type Bench } from './settle';
import { treeOf } from './split';
import type { Standings } from './standing';
import type { TestFacts } from './verdict';

const SHORTEST_DEADLINE = 10_000;
const LONGEST_CONTROL = 60 * 60_000;

/** A run on another state than the candidate, and what came of its reruns. */
interface SideRuns {
  first: RunResult;
  standings: Standings;
}

export const deadlineAfter = (duration: number, timeout = Infinity): number =>
  Math.min(timeout, Math.max(SHORTEST_DEADLINE, 10 * duration));

export function recalledRun({ run }: BaseRecord): RunResult {
  return { ...run, tests: new Map(run.tests.map((test) => [test.key, test])) };
}

/** The order of runs that leads from a check to its verdict. */
export class Trial {
  readonly definitions: Definitions;
  control?: RunResult;
  private doubts: Doubt[] = [];

  constructor(
    readonly replay: Replay,
    readonly session: Session,
    private readonly memory: BaseMemory,
    private readonly elapsed: () => number,
  ) {
    this.definitions = new Definitions(replay.change.candidate);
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
    const { replay } = this;
    const { observed } = replay.request;
    this.doubts = (
      await Promise.all(LANGUAGES.map(async (language) => (await language.doubts?.(replay.change)) ?? []))
    ).flat();

    // A check seen to pass needs no control for its first verdict, so the base goes first.
    const goesFirst =
      !recalled && observed?.passed && observed.duration !== undefined && replay.change.production.length > 0;
    let early = goesFirst ? await this.runBase() : undefined;
    if (early && (usesOutput(early, replay) || early.timedOut)) early = undefined;
    if (early && this.doubtsOf(early).pass === undefined) await onEarlyBase(early);

    const output = await this.runControl();
    const { control } = output;
    const candidates = await judgeControl(replay, control, (only) =>
      this.session.run(replay.candidate, { only, deadline: this.deadline }),
    );
    const passing = [...candidates].flatMap(([test, { outcome }]) => (outcome === 'passed' ? test : []));
    const isResplit = await this.resplit(control);

    const isReusable =
      !isResplit &&
      (early?.exitCode === 0 || !early || control.runners.length > 0 || replay.plan.kind !== 'tests') &&
      !usesOutput(control, replay) &&
      this.session.policy.withheld.size === 0;
    const hasTests = [...candidates.values()].some(({ outcome }) => outcome !== 'skipped');
    const base = hasTests
      ? await this.settleBase(passing, control, isReusable ? { recalled, early } : undefined)
      : undefined;
    const gold = hasTests ? await this.settleGold(passing) : undefined;

    const facts = await this.factsOf(candidates, output, base, gold);
    return buildReport(replay, {
      tests: await judgeTests(replay, this.definitions, facts),
      runners: control.runners,
      output: { candidate: control.output, base: base?.first.output, gold: gold?.first.output },
      notes: output.note ? [output.note] : [],
      timing: { total: this.elapsed(), tests: this.session.timeInTests },
    });
  }

  private runBase(): Promise<RunResult> {
    this.replay.request.onProgress?.('Running the check on the base');
    return this.session.run(this.replay.change.base.files, {
      deadline: this.deadline,
      watched: this.doubts.flatMap(({ files }) => files),
    });
  }

  private async runControl(): Promise<OutputDecision> {
    const { replay, session } = this;
    const { observed, timeout, onProgress } = replay.request;
    const deadline =
      timeout ??
      (observed?.duration === undefined ? LONGEST_CONTROL : Math.max(120_000, 20 * observed.duration));
    onProgress?.('Running the check with the change, as a control');
    const first = await this.unlessProbesBreakIt(await session.run(replay.candidate, { deadline }));
    const decision =
      replay.change.production.length === 0
        ? { policy: session.policy, control: first }
        : await decideOutput(replay, session.policy, first, (policy) => {
            onProgress?.(
              policy.builds.length > 0
                ? 'Rebuilding ignored output'
                : 'Trying the check without ignored output',
            );
            session.policy = policy;
            return session.run(replay.candidate, {
              deadline: policy.builds.length > 0 ? deadline : deadlineAfter(first.duration, timeout),
            });
          });
    session.policy = decision.policy;
    this.control = decision.control;
    return decision;
  }

  /** A runner that fails before it reports may be a release that our probe doesn't fit. A bare run tells. */
  private async unlessProbesBreakIt(control: RunResult): Promise<RunResult> {
    const { replay, session } = this;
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
    const resumeProbing = session.stopProbing();
    const bare = await session.run(replay.candidate, { deadline: control.deadline });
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
    if (!replay.split.some(({ path, side }) => side === 'production' && testFiles.has(path))) return false;
    const before = replay.change.base.files;
    Object.assign(replay, await splitReplay(replay, { ...replay.rules, testFiles }));
    return differingPaths(before, replay.change.base.files).length > 0;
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
        standings: new Map(passing.map(({ key }) => [key, { kind: 'passes', outcome: 'passed' }])),
      };
    }
    const recalled = reusable?.recalled;
    const known: Standings = new Map(recalled?.standings);
    this.session.noteTests(recalled?.run.tests ?? []);
    const first = recalled ? recalledRun(recalled) : (reusable?.early ?? (await this.runBase()));
    // What counts as new depends on the candidate, so a remembered failure is read again against this one.
    const open: TestRun[] = [];
    for (const test of passing) {
      const standing = known.get(test.key);
      if (
        !standing ||
        (await firstStanding(test, standing, { change: replay.change, definitions: this.definitions }))
          .kind !== standing.kind
      )
        open.push(test);
    }
    const settled = await new Settlement(this.benchFor(replay.change, 'the base'), open).settle(first);
    const standings = new Map([...known, ...settled]);
    if (reusable) this.memory.remember(first, standings);
    return { first, standings };
  }

  private async settleGold(passing: TestRun[]): Promise<SideRuns | undefined> {
    const { gold, change, store, candidate, request } = this.replay;
    if (!gold) return undefined;
    request.onProgress?.('Running the check on the known fix');
    const first = await this.session.run(gold.files, { deadline: this.deadline });
    const againstGold = {
      ...change,
      base: treeOf(store, gold.files),
      production: differingPaths(gold.files, candidate),
    };
    return {
      first,
      standings: await new Settlement(this.benchFor(againstGold, 'the known fix'), passing).settle(first),
    };
  }

  private benchFor(change: Change, stateName: string): Bench {
    const { store, request, base, split } = this.replay;
    return {
      change,
      definitions: this.definitions,
      treeOf: (files: FileSet) => treeOf(store, files),
      run: (files, only) => {
        request.onProgress?.(`Confirming on ${stateName}`);
        return this.session.run(files, { only, deadline: this.deadline });
      },
      isUntouched: async (test) => {
        if (!split.some(({ path }) => path === test.file)) return true;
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

  private doubtsOf(base: RunResult): TestFacts['baseDoubts'] {
    const { production } = this.replay.change;
    if (production.length === 0) return {};
    const applying = this.doubts.filter(
      ({ files }) => files.length === 0 || files.some((file) => base.read.includes(file)),
    );
    const leaked = base.leaks.find(
      (file) => production.includes(file) || this.replay.borrowed.outputs.has(file),
    );
    const leak =
      leaked &&
      `it loaded ${leaked} from your working tree, where the fix is. Make the path that leads there relative, and replay.`;
    return {
      pass: leak ?? applying[0]?.reason,
      failure: applying.find(({ spoils }) => spoils === 'all')?.reason,
    };
  }

  private async factsOf(
    candidates: CandidateResults,
    output: OutputDecision,
    base?: SideRuns,
    gold?: SideRuns,
  ): Promise<Map<TestRun, TestFacts>> {
    const { replay } = this;
    const { control } = output;
    const doubts = base ? this.doubtsOf(base.first) : {};
    const baseDoubts = { ...doubts, pass: doubts.pass ?? output.doubt };
    const isRoomy = control.duration * 3 <= this.deadline;
    const tight = 'the time limit is too close to what the check needs anyway. Allow more with --timeout.';
    const firstSight = base && observe([...candidates.keys()], base.first);

    const facts = new Map<TestRun, TestFacts>();
    for (const [test, candidate] of candidates) {
      const sight =
        candidate.outcome === 'skipped' || base?.first === control ? undefined : firstSight?.get(test.key);
      const standing =
        candidate.outcome === 'passed'
          ? base?.standings.get(test.key)
          : sight &&
            (await firstStanding(test, sight, { change: replay.change, definitions: this.definitions }));
      facts.set(test, {
        candidate,
        base: standing,
        gold: gold?.standings.get(test.key),
        candidateDoubt: candidateDoubt(replay, control),
        baseDoubts: standing?.outcome === 'hung' && !isRoomy ? { ...baseDoubts, failure: tight } : baseDoubts,
      });
    }

    const failsOutsideTests =
      base && control.exitCode === 0 && base.first.exitCode !== 0 && !base.first.tests.has(COMMAND_KEY);
    const allPassed = [...facts.values()].every(
      (each) => !each.base || (each.base.kind === 'passes' && !each.base.dragged),
    );
    if (
      failsOutsideTests &&
      allPassed &&
      base.first.loadErrors.length === 0 &&
      ![...base.first.tests.values()].some(({ outcome }) => outcome === 'failed') &&
      !/coverage/i.test(lastLines(base.first.output, 15))
    ) {
      const why = `every test passes there, yet the command ${base.first.timedOut ? 'does not end' : `fails (${headline(lastLines(base.first.output, 40))})`}. Make a test assert that`;
      facts.set(wholeCommand(replay, control), {
        candidate: { outcome: 'passed' },
        base: { kind: 'unfair', outcome: 'failed', message: lastLines(base.first.output, 40), why },
        baseDoubts,
      });
    }
    return facts;
  }
}
