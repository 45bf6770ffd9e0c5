import type { RunResult, TestRun } from '../results';
import type { SettleContext } from './context';
import { recheckLuckyPasses } from './chance';
import { confirmCandidate } from './closing-control';
import { Confirmation } from './confirmation';
import { RefusalWatch } from './refusals';
import { TestSearch } from './search';
import { interpret, type SettledResults } from './settled';

/** Turns one run on the base, or on a known fix, into a result for each test that can be relied on. */
export async function settle(
  given: SettleContext,
  tests: TestRun[],
  first: RunResult,
): Promise<SettledResults> {
  const refusals = new RefusalWatch(given, first);
  const { context } = refusals;
  const search = await new TestSearch(context, tests).from(first);
  const results: SettledResults = new Map();
  for (const test of tests) {
    results.set(
      test.key,
      await interpret(test, search.seen.get(test.key) ?? { outcome: 'missing' }, context),
    );
  }

  // Old tests are rerun apart from new ones, whose failures often drag them down.
  const failing = tests.filter(({ key }) => results.get(key)?.kind === 'fails');
  const old = new Set<TestRun>();
  for (const test of failing.length > 1 ? failing : []) if (await context.isUntouched(test)) old.add(test);
  const confirmation = new Confirmation(context, search, results);
  await confirmation.confirm(
    failing.filter((test) => !old.has(test)),
    false,
  );
  await confirmation.confirm([...old], true);
  await recheckLuckyPasses(context, search, tests, results);
  await confirmCandidate(context, tests, results);
  refusals.withdrawUnfairFailures(tests, results);
  return results;
}
