import type { ReplayReport } from '../protocol/replay';
import { Definitions } from './definitions';
import { observe } from './observe';
import type { Replay } from './prepare';
import { buildReport, judgeTests } from './report';
import { COMMAND_KEY, type RunResult, type TestRun } from './results';
import { firstStanding, type Standing } from './settle/standing';
import type { TestFacts } from './verdict';

/** The verdict that a run on the base gives if the candidate passes all its tests, as it was seen to. */
export async function provisionalReport(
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
