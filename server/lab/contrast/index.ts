// The one rule for "fails there, passes here".
import type { SideResult } from '../../protocol/replay';
import type { Observer } from '../lab';
import { hasFailed } from '../observe';
import type { RunResult, TestRun } from '../results';
import { confirmHere } from './closing-control';
import type { Comparison, Contrast, ContrastContext, Contrasts } from './comparison';
import { Confirmation } from './confirmation';
import { Refusals } from './refusals';
import { TestSearch } from './search';
import { lookAgain } from './second-look';

const asReported = (_test: TestRun, result: SideResult): Contrast =>
  hasFailed(result)
    ? { kind: 'fails', ...result }
    : { kind: 'unfair', ...result, why: 'it was skipped or never reported there' };

/**
 * Gives each test a result that can be relied on. A failure counts only if it comes back in a rerun, was not caused by
 * another test's failure or by a refused service, and the test still passes here afterwards.
 */
export async function contrast(lab: Observer, comparison: Comparison): Promise<Contrasts> {
  const { there, options } = comparison;
  const first = comparison.first ?? (await lab.observe(there, options));
  const results = await contrastFrom(first, lab, comparison);
  // A rerun that contradicts a stored run shows that something outside its key has changed.
  const isContradicted = [...results.values()].some(({ kind }) => kind === 'flaky' || kind === 'unfair');
  return first.isRecalled && isContradicted
    ? contrastFrom(await lab.observe(there, { ...options, fresh: true }), lab, comparison)
    : results;
}

async function contrastFrom(first: RunResult, lab: Observer, comparison: Comparison): Promise<Contrasts> {
  const { tests, here, explain = asReported, isSteady, options } = comparison;
  const refusals = new Refusals(first, lab.bench.acceptsGrants);
  const context: ContrastContext = {
    ...comparison,
    sharesProcess: (runner) => lab.bench.sharesProcess(runner),
    interpret: async (test, { outcome, message }) =>
      outcome === 'passed' ? { kind: 'passes', outcome } : explain(test, { outcome, message }),
    async rerun(files, only, more) {
      const [deadline, mayBeWarm] = [options?.deadline, only !== undefined];
      const progress = `Confirming ${files === here ? 'that the tests still pass' : 'the result'}`;
      const run = await lab.observe(files, {
        only,
        deadline,
        mayBeWarm,
        control: here,
        progress,
        fresh: true,
        ...more,
      });
      refusals.note(files === here ? 'here' : 'there', only ?? [...run.tests.values()], run);
      return run;
    },
  };
  const search = new TestSearch(context, tests, first);
  if (isSteady) search.blameUnreportedForHang();
  else await search.reachAll();
  const results: Contrasts = new Map();
  for (const test of tests)
    results.set(test.key, await context.interpret(test, search.seen.get(test.key) ?? { outcome: 'missing' }));

  const failing = tests.filter(({ key }) => results.get(key)?.kind === 'fails');
  if (isSteady && failing.some(isSteady)) {
    for (const { key } of failing.filter((test) => !isSteady(test))) results.delete(key);
    return results;
  }
  // Old tests are rerun apart from new ones, whose failures often drag them down.
  const old = new Set<TestRun>();
  for (const test of failing.length > 1 ? failing : []) if (await context.isUntouched?.(test)) old.add(test);
  const confirmation = new Confirmation(context, search, results);
  await confirmation.confirm(
    failing.filter((test) => !old.has(test)),
    false,
  );
  await confirmation.confirm([...old], true);
  await lookAgain(context, search.files, tests, results, first.isRecalled === true);
  await confirmHere(context, tests, results);
  refusals.withdrawUnfairFailures(results);
  return results;
}
