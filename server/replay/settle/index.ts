import type { RunResult, TestRun } from '../results';
import type { Bench } from './bench';
import { recheckLuckyPasses } from './chance';
import { Confirmation } from './confirmation';
import { Reach } from './reach';
import { firstStanding, type Standings } from './standing';

/** Turns one run on the base, or on a known fix, into a standing for each test that can be relied on. */
export async function settle(bench: Bench, tests: TestRun[], first: RunResult): Promise<Standings> {
  const reach = await new Reach(bench, tests).from(first);
  const standings: Standings = new Map();
  for (const test of tests) {
    standings.set(
      test.key,
      await firstStanding(test, reach.seen.get(test.key) ?? { outcome: 'missing' }, bench),
    );
  }

  // Old tests are rerun apart from new ones, whose failures often drag them down.
  const failing = tests.filter(({ key }) => standings.get(key)?.kind === 'fails');
  const old = new Set<TestRun>();
  for (const test of failing.length > 1 ? failing : []) if (await bench.isUntouched(test)) old.add(test);
  const confirmation = new Confirmation(bench, reach, standings);
  await confirmation.confirm(
    failing.filter((test) => !old.has(test)),
    false,
  );
  await confirmation.confirm([...old], true);
  await recheckLuckyPasses(bench, reach, tests, standings);
  return standings;
}
