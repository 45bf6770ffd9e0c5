import type { ReplayReport } from '../../protocol/replay';
import { Definitions } from '../../change/definitions';
import { observe } from '../../lab/observe';
import type { Replay } from '../../lab/prepare';
import { buildReport, judgeTests } from './report';
import { COMMAND_KEY, type RunResult, type TestRun } from '../../lab/results';
import { interpret, type SettledResult } from '../../lab/contrast/settled';
import type { TestFacts } from './judge';

/** The verdict that a run on the base gives if the candidate passes all its tests, as it was seen to. */
export async function provisionalReport(
  replay: Replay,
  base: RunResult,
  known: Map<string, SettledResult>,
  total: number,
): Promise<ReplayReport | undefined> {
  const isUnstarted = base.tests.has(COMMAND_KEY) && replay.plan.kind === 'tests';
  if (isUnstarted || base.loadErrors.length > 0 || base.leaks.length + base.refused.length > 0 || replay.gold)
    return undefined;
  const definitions = new Definitions(replay.change.candidate, replay.request.languages);
  const tests = [...base.tests.values()];
  const seen = observe(tests, base);
  const facts = new Map<TestRun, TestFacts>();
  for (const test of tests) {
    const observed = seen.get(test.key) ?? { outcome: 'missing' };
    const result =
      known.get(test.key) ?? (await interpret(test, observed, { change: replay.change, definitions }));
    facts.set(
      test,
      observed.outcome === 'skipped'
        ? { candidate: observed, baseDoubts: {} }
        : { candidate: { outcome: 'passed' }, base: result, baseDoubts: {} },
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
