import { codeOf, UserError } from '../platform/errors';
import type { ReplayReport } from '../protocol/replay';
import { redactLine } from '../shell/secrets';
import { Definitions } from './definitions';
import { BaseMemory } from './memory';
import { observe } from './observe';
import { prepareReplay, type Replay, type ReplayRequest } from './prepare';
import { buildReport, judgeTests } from './report';
import { COMMAND_KEY, type RunResult, type TestRun } from './results';
import { Sandbox } from './sandbox/sandbox';
import { Session } from './session';
import { firstStanding } from './settle';
import type { Standing } from './standing';
import { recalledRun, Trial } from './trial';
import type { TestFacts } from './verdict';

export type { ReplayRequest } from './prepare';

/** Goes on from a verdict while the sandbox is still held, and gives the report to keep. */
export type FollowUp = (report: ReplayReport, trial: Trial) => Promise<ReplayReport>;

function obstacleTo({ plan, request }: Replay): string | undefined {
  // A step before the check is in the snapshot if we saw the line run. Otherwise we can't know that it was run.
  const step = plan.treeChange.after ?? (request.observed ? undefined : plan.treeChange.before);
  if (step === undefined) return plan.obstacle && redactLine(plan.obstacle);
  return `The line also changes the working tree ("${redactLine(step)}"), so the tree as it stands may not be what was tested. Run the check on a line of its own.`;
}

/** The verdict that a run on the base gives if the candidate passes all its tests, as it was seen to. */
async function provisionalReport(
  replay: Replay,
  base: RunResult,
  known: Map<string, Standing>,
  total: number,
): Promise<ReplayReport | undefined> {
  const isUnstarted = base.tests.has(COMMAND_KEY) && replay.plan.kind === 'tests';
  if (isUnstarted || base.loadErrors.length > 0 || base.leaks.length > 0 || replay.gold) return undefined;
  const definitions = new Definitions(replay.change.candidate);
  const tests = [...base.tests.values()];
  const seen = observe(tests, base);
  const facts = new Map<TestRun, TestFacts>();
  for (const test of tests) {
    const sight = seen.get(test.key) ?? { outcome: 'missing' };
    const standing =
      known.get(test.key) ?? (await firstStanding(test, sight, { change: replay.change, definitions }));
    facts.set(
      test,
      sight.outcome === 'skipped'
        ? { candidate: sight, baseDoubts: {} }
        : { candidate: { outcome: 'passed' }, base: standing, baseDoubts: {} },
    );
  }
  const timing = { total, tests: known.size > 0 ? 0 : base.duration };
  return buildReport(replay, {
    tests: await judgeTests(replay, definitions, facts),
    provisional: true,
    runners: base.runners,
    output: { base: base.output },
    timing,
  });
}

/** Replays a check on the pre-fix code. Wrong input throws a `UserError`; whatever else goes wrong is a verdict. */
export async function replayCheck(request: ReplayRequest, followUp?: FollowUp): Promise<ReplayReport> {
  const started = performance.now();
  const elapsed = (): number => performance.now() - started;
  const replay = await prepareReplay(request);
  const inconclusive = (reason: string): ReplayReport =>
    buildReport(replay, {
      tests: [],
      judgement: { verdict: 'inconclusive', reason },
      timing: { total: elapsed(), tests: 0 },
    });
  const obstacle = obstacleTo(replay);
  if (obstacle) return inconclusive(obstacle);

  const showProvisional = async (base: RunResult, known = new Map<string, Standing>()): Promise<void> => {
    const report =
      request.onProvisional &&
      request.observed?.passed &&
      (await provisionalReport(replay, base, known, elapsed()));
    if (report) request.onProvisional?.(report);
  };
  let sandbox: Sandbox | undefined;
  try {
    const memory = new BaseMemory(replay);
    const recalled = memory.recall();
    if (recalled) await showProvisional(recalledRun(recalled), new Map(recalled.standings));

    sandbox = await Sandbox.open({ ...replay, signal: request.signal }, () =>
      request.onProgress?.('Waiting for another replay of this project'),
    );
    if (sandbox.isCold) request.onProgress?.('Copying the project into its sandbox');
    const trial = new Trial(replay, new Session(replay, sandbox), memory, elapsed);
    const report = await trial.decide(recalled, showProvisional);
    return (await followUp?.(report, trial)) ?? report;
  } catch (error) {
    if (request.signal?.aborted) throw error;
    if (codeOf(error) === 'ENOSPC')
      return inconclusive(
        'The disk that holds the cache folder is full. Free some space, or clear the sandboxes, and replay.',
      );
    if (sandbox && (codeOf(error) === 'ENOENT' || error instanceof UserError) && !sandbox.isIntact) {
      return inconclusive('The sandbox was removed from the cache folder during the replay. Replay again.');
    }
    throw error;
  } finally {
    await sandbox?.close().catch(() => undefined);
  }
}
