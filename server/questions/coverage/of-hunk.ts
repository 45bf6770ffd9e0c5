import { joinRanges, type Anchor } from '../../change/hunks/anchors';
import type { Hunk } from '../../change/hunks/hunks';
import type { TestRun } from '../../lab/results';
import type { Span } from '../../protocol/findings';
import type { LineRange } from '../../protocol/review';
import { identityOf, type Coverage, type CoveringTest } from './tool';

export interface HunkCoverage {
  isRun: boolean;
  /** The keys of the tests that run it. Absent when some of it runs outside any test, or tests can't be told apart. */
  tests?: Set<string>;
  /** It runs only as its file loads, which says nothing of who depends on it. */
  atLoad: boolean;
  unreached: LineRange[];
  /** The tests that may run it unseen. */
  untraced: TestRun[];
}

const startsBefore = (a: Span, b: Span): boolean =>
  a.line < b.endLine || (a.line === b.endLine && a.column < b.endColumn);

/** Who ran these lines. Nothing when the tool sees no code there. */
export function testsCovering(
  file: string,
  { evidence }: Anchor,
  { regions }: Coverage,
): CoveringTest[] | undefined {
  const touched = evidence.flatMap((span) => {
    const inside =
      regions.get(file)?.filter((region) => startsBefore(region, span) && startsBefore(span, region)) ?? [];
    const [first] = inside.toSorted((a, b) => a.line - b.line || a.column - b.column);
    return inside.filter(
      ({ isToken, line, column }) => !isToken || (line === first?.line && column === first.column),
    );
  });
  return touched.length > 0 ? [...new Set(touched.flatMap(({ coveredBy }) => coveredBy))] : undefined;
}

function keysOf(coveredBy: CoveringTest[], { tests }: Coverage): Set<string> | undefined {
  const covering = new Set(coveredBy.map(identityOf));
  const named = tests.filter((test) => covering.has(identityOf(test)));
  return new Set(named.map(identityOf)).size === covering.size
    ? new Set(named.map(({ key }) => key))
    : undefined;
}

/** Nothing when coverage has nothing to say about these lines. */
export function coverageOfHunk({ file, anchors, rules }: Hunk, coverage: Coverage): HunkCoverage | undefined {
  // In a compiled language a constant or a macro acts without running.
  if (!rules?.isInterpreted && anchors.some(({ isTopLevel }) => isTopLevel)) return undefined;
  const measured = anchors.flatMap((anchor) => {
    const coveredBy = testsCovering(file, anchor, coverage);
    return coveredBy ? { anchor, coveredBy } : [];
  });
  if (measured.length === 0) return undefined;
  const run = measured.filter(({ coveredBy }) => coveredBy.length > 0);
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
    unreached: joinRanges(unseen.map(({ anchor }) => anchor)),
    untraced,
  };
}
