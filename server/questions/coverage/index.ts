import type { Anchor } from '../../change/hunks/anchors';
import type { Budget } from '../../lab/budget';
import type { TestRun } from '../../lab/results';
import type { ReviewContext } from '../context';
import type { Coverage } from './tool';
import { Tracer } from './tracer';

/** Runs these tests, or all, with marks on the anchors. Returns undefined if that shows nothing. */
export async function measureCoverage(
  { change, control }: ReviewContext,
  budget: Budget,
  anchors: Anchor[],
  only?: TestRun[],
): Promise<Coverage | undefined> {
  const instrument = new Tracer(anchors);
  if (instrument.isEmpty) return undefined;
  const run = await budget.run('Finding the lines that the tests run', change.candidate.files, {
    only,
    instrument,
  });
  const tests = only ?? [...control.tests.values()].filter(({ outcome }) => outcome === 'passed');
  return run && instrument.coverageIn(run, tests);
}
