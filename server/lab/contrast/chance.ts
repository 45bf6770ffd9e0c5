import { languageOf } from '../../change/language';
import { hasFailed, observe } from '../observe';
import type { TestRun } from '../results';
import type { SettleContext } from './context';
import type { TestSearch } from './search';
import type { SettledResults } from './settled';

const MORE_LOOKS = 3;
/** Code that a fix removes when a result depended on a hash seed or a random number. */
const UNSTEADY =
  /\b(frozenset|(?<![.\w])set)\(|\bHash(Map|Set)\b|\bunordered_(map|set)\b|\b(random|shuffle)\w*\(|\brand[.:(]/i;
/** Code that such a fix adds. */
const STEADYING = /\bsort\.\w+\(|\bslices\.Sort|\b(BTree|Tree|LinkedHash|Index)(Map|Set)\b|\bfromkeys\(/;

async function concernsChance({ change, definitions }: SettleContext): Promise<boolean> {
  const { production, base, candidate } = change;
  for (const file of production.filter((each) => languageOf(definitions.languages, each))) {
    const [before, after] = await Promise.all([base.read(file), candidate.read(file)]);
    if (before === undefined || after === undefined) continue;
    const count = (pattern: RegExp, text: string): number =>
      text.split('\n').filter((line) => pattern.test(line)).length;
    if (
      count(UNSTEADY, after) < count(UNSTEADY, before) ||
      count(STEADYING, after) > count(STEADYING, before)
    )
      return true;
  }
  return false;
}

/** Where the base's results may vary, a new test that passed there once is run again before it is called a guard. */
export async function recheckLuckyPasses(
  context: SettleContext,
  { files }: Pick<TestSearch, 'files'>,
  tests: TestRun[],
  results: SettledResults,
): Promise<void> {
  const isFlaky = [...results.values()].some(({ kind }) => kind === 'flaky');
  if (!isFlaky && !(await concernsChance(context))) return;
  const group: TestRun[] = [];
  for (const test of tests)
    if (results.get(test.key)?.kind === 'passes' && !(await context.isUntouched(test))) group.push(test);

  const failures: SettledResults = new Map();
  for (let look = 0; look < MORE_LOOKS && failures.size < group.length; look += 1) {
    for (const [key, result] of observe(group, await context.run(files, group)))
      if (hasFailed(result)) failures.set(key, { kind: 'flaky', ...result });
  }
  if (failures.size === 0) return;
  // Run apart, a test may only be missing the tests before it.
  const control = observe(group, await context.run(context.change.candidate.files, group));
  for (const [key, result] of failures) if (control.get(key)?.outcome === 'passed') results.set(key, result);
}
