import type { FileSet } from '../../project/store';
import { hasFailed, observe } from '../observe';
import type { TestRun } from '../results';
import type { ContrastContext, Contrasts } from './comparison';

const LOOKS_BESIDE_A_FLAKY_TEST = 3;

/**
 * A new test may pass on the old code by chance, as when the bug depends on a hash seed. It runs there again when its
 * pass decides the answer, since no other test tells the states apart, or when that pass comes from an earlier replay.
 */
export async function lookAgain(
  { here, rerun, isUntouched }: ContrastContext,
  files: FileSet,
  tests: TestRun[],
  results: Contrasts,
  isRecalled: boolean,
): Promise<void> {
  const kinds = new Set([...results.values()].map(({ kind }) => kind));
  const isDecisive = !kinds.has('fails') && !kinds.has('new-api');
  const looks = kinds.has('flaky') ? LOOKS_BESIDE_A_FLAKY_TEST : Number(isDecisive || isRecalled);
  if (!isUntouched || !here || looks === 0) return;
  const group: TestRun[] = [];
  for (const test of tests)
    if (results.get(test.key)?.kind === 'passes' && !(await isUntouched(test))) group.push(test);

  const failures: Contrasts = new Map();
  for (let look = 0; look < looks && failures.size < group.length; look += 1) {
    for (const [key, result] of observe(group, await rerun(files, group, { needsNewSeed: true })))
      if (hasFailed(result)) failures.set(key, { kind: 'flaky', ...result });
  }
  if (failures.size === 0) return;
  // A test that runs apart may only be missing the tests before it.
  const control = observe(group, await rerun(here, group));
  for (const [key, result] of failures) if (control.get(key)?.outcome === 'passed') results.set(key, result);
}
