import { joinRanges, type Anchor } from '../../change/hunks/anchors';
import type { Hunk } from '../../change/hunks/hunks';
import type { TestRun } from '../../lab/results';
import type { LineRange } from '../../protocol/review';
import { keyOfStatement } from './marks';
import { identityOf, type Coverage, type CoveringTest } from './tool';

export interface HunkCoverage {
  isRun: boolean;
  /** The keys of the tests that run it. Absent when some of it runs outside any test, or tests can't be told apart. */
  tests?: Set<string>;
  /** It runs only as its file loads, which says nothing of who depends on it. */
  atLoad: boolean;
  /** Whether each of its statements has a mark. */
  isComplete: boolean;
  unreached: LineRange[];
  /** The tests that may run it unseen. */
  untraced: TestRun[];
}

/** Who ran these lines. Returns undefined if none of their statements has a mark. */
export function testsCovering({ statements }: Anchor, { reached }: Coverage): CoveringTest[] | undefined {
  const marked = statements
    .map((each) => reached.get(keyOfStatement(each)))
    .filter((each) => each !== undefined);
  return marked.length > 0 ? [...new Set(marked.flat())] : undefined;
}

function keysOf(coveredBy: CoveringTest[], { tests }: Coverage): Set<string> | undefined {
  const covering = new Set(coveredBy.map(identityOf));
  const named = tests.filter((test) => covering.has(identityOf(test)));
  return new Set(named.map(identityOf)).size === covering.size
    ? new Set(named.map(({ key }) => key))
    : undefined;
}

/** Returns undefined if coverage has nothing to say about these lines. */
export function coverageOfHunk({ anchors, rules }: Hunk, coverage: Coverage): HunkCoverage | undefined {
  // In a compiled language a constant or a macro acts without running.
  if (!rules?.isInterpreted && anchors.some(({ isTopLevel }) => isTopLevel)) return undefined;
  const measured = anchors.flatMap((anchor) => {
    const coveredBy = testsCovering(anchor, coverage);
    return coveredBy ? { anchor, coveredBy } : [];
  });
  const run = measured.filter(({ coveredBy }) => coveredBy.length > 0);
  // Lines without a mark may be the very ones that ran.
  if (run.length === 0 && (measured.length === 0 || measured.length < anchors.length)) return undefined;
  const atLoad = run.some(({ anchor }) => anchor.isTopLevel);
  const { untraced } = coverage;
  const unseen =
    untraced.length > 0 ? [] : measured.filter((each) => !run.includes(each) && !each.anchor.isRoutine);
  return {
    isRun: run.length > 0,
    tests: atLoad
      ? undefined
      : keysOf(
          run.flatMap(({ coveredBy }) => coveredBy),
          coverage,
        ),
    atLoad,
    isComplete: anchors.every(({ statements }) =>
      statements.every((each) => coverage.reached.has(keyOfStatement(each))),
    ),
    unreached: joinRanges(unseen.map(({ anchor }) => anchor)),
    untraced,
  };
}
