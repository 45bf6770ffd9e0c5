import type { Change } from '../language';
import { hasFailed, observe } from '../observe';
import type { TestRun } from '../results';
import type { Bench } from './bench';
import type { Reach } from './reach';
import type { Standings } from './standing';

const MORE_LOOKS = 3;
/** What a fix takes out when a result hung on a hash seed or a random number. */
const UNSTEADY =
  /\b(frozenset|(?<![.\w])set)\(|\bHash(Map|Set)\b|\bunordered_(map|set)\b|\b(random|shuffle)\w*\(|\brand[.:(]/i;
/** What it puts in. */
const STEADYING = /\bsort\.\w+\(|\bslices\.Sort|\b(BTree|Tree|LinkedHash|Index)(Map|Set)\b|\bfromkeys\(/;

async function concernsChance({ production, base, candidate }: Change): Promise<boolean> {
  for (const file of production.filter((each) =>
    /\.(py|go|rs|java|kt|c[cp]*|h\w*|[cm]?[jt]sx?)$/.test(each),
  )) {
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
  bench: Bench,
  { files }: Pick<Reach, 'files'>,
  tests: TestRun[],
  standings: Standings,
): Promise<void> {
  const isFlaky = [...standings.values()].some(({ kind }) => kind === 'flaky');
  if (!isFlaky && !(await concernsChance(bench.change))) return;
  const group: TestRun[] = [];
  for (const test of tests)
    if (standings.get(test.key)?.kind === 'passes' && !(await bench.isUntouched(test))) group.push(test);

  const failures: Standings = new Map();
  for (let look = 0; look < MORE_LOOKS && failures.size < group.length; look += 1) {
    for (const [key, result] of observe(group, await bench.run(files, group)))
      if (hasFailed(result)) failures.set(key, { kind: 'flaky', ...result });
  }
  if (failures.size === 0) return;
  // Run apart, a test may only be missing the tests before it.
  const control = observe(group, await bench.run(bench.change.candidate.files, group));
  for (const [key, standing] of failures)
    if (control.get(key)?.outcome === 'passed') standings.set(key, standing);
}
