import type { SideResult } from '../../protocol/replay';
import { RUNNERS } from '../../languages/replay-list';
import { observe } from '../observe';
import type { RunResult, TestRun } from '../results';

/** What one run showed of a test, and whether an earlier failure of the same run could have caused it. */
export interface Sighting extends SideResult {
  afterFailure: boolean;
}

export type Sightings = Map<string, Sighting>;

/** Tests in the same neighbourhood share a process, and so can drag each other down. */
function neighbourhoodOf(test: TestRun): string {
  return RUNNERS.some(({ name, sharesProcess }) => name === test.runner && sharesProcess) ? '' : test.file;
}

export function isParentOf(parent: TestRun, child: TestRun): boolean {
  return (
    parent.file === child.file &&
    parent.titles.length < child.titles.length &&
    parent.titles.every((title, at) => child.titles[at] === title)
  );
}

export function sightingsIn(run: RunResult, tests: TestRun[]): Sightings {
  const failures = [...run.tests.values()].filter(({ outcome }) => outcome === 'failed');
  const firstFailures = new Map(failures.reverse().map((test) => [neighbourhoodOf(test), test]));
  const seen = observe(tests, run);
  return new Map(
    tests.map((test) => {
      const first = firstFailures.get(neighbourhoodOf(test));
      const afterFailure =
        first !== undefined && first.key !== test.key && !isParentOf(first, test) && !isParentOf(test, first);
      return [test.key, { outcome: 'missing', ...seen.get(test.key), afterFailure }];
    }),
  );
}
