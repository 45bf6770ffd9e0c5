// What a change did to an old test that fails with it.
import type { TestRun } from '../../lab/results';
import { isHollow, type Verdict } from '../../protocol/verdicts';
import { shareOfSameCalls } from './assertions';
import type { TestCode } from './versions';

/** A test as the change has it. One that is not part of the check has no verdict. */
export interface PresentTest extends TestRun {
  verdict?: Verdict;
  /** The base has no such test. */
  isNew: boolean;
}

export type Fate =
  /** `successor` fails without the change, and is the same test or makes the same calls. */
  | { kind: 'replaced'; successor: TestRun }
  /** The test still runs, and now passes with and without the change. Another of its file may fail without it. */
  | { kind: 'guard'; successor: TestRun; hasEvidenceBeside: boolean }
  /** `successor` is a test of the same file that fails without the change. */
  | { kind: 'deleted'; successor?: TestRun }
  | { kind: 'skipped' | 'deselected' | 'hidden'; successor?: undefined };

export const mayBeEvidence = ({ outcome, verdict, isNew }: PresentTest): boolean =>
  outcome === 'passed' && (verdict ? !isHollow(verdict) : isNew);

/** Whether the test is still written as it was, and yet nothing runs from there. */
async function isDeselected(
  old: TestRun,
  present: PresentTest[],
  [before, after]: [TestCode, TestCode],
): Promise<boolean> {
  const source = await before.definitions.sourceOf(old);
  if (source === undefined || !(await after.sourcesIn(old.file)).includes(source)) return false;
  for (const test of present.filter(({ file }) => file === old.file))
    if ((await after.definitions.sourceOf(test)) === source) return false;
  return true;
}

/** Returns undefined for a test that still fails, since its own verdict says so. */
export async function fateOf(
  old: TestRun,
  present: PresentTest[],
  versions: [TestCode, TestCode],
): Promise<Fate | undefined> {
  const [before, after] = versions;
  const same =
    present.find(({ key }) => key === old.key) ??
    present.find(({ isNew, titles }) => isNew && titles.at(-1) === old.titles.at(-1));
  if (same?.outcome === 'skipped') return { kind: 'skipped' };
  if (same && same.outcome !== 'passed') return undefined;
  // A second function of the same name hides the first.
  const hasMoved = same !== undefined && same.key !== old.key;
  if (!hasMoved && (await isDeselected(old, present, versions)))
    return { kind: same ? 'hidden' : 'deselected' };
  if (same && !(same.verdict && isHollow(same.verdict))) return { kind: 'replaced', successor: same };

  const code = await before.nodesOf(old);
  const heirs: { test: TestRun; share: number }[] = [];
  for (const test of present.filter(mayBeEvidence))
    heirs.push({ test, share: shareOfSameCalls(code, await after.nodesOf(test)) });
  const distance = ({ line = 0 }: TestRun): number => Math.abs(line - (old.line ?? 0));
  heirs.sort((a, b) => b.share - a.share || distance(a.test) - distance(b.test));
  if (heirs[0] && heirs[0].share > 0.5) return { kind: 'replaced', successor: heirs[0].test };
  const beside = heirs.find(({ test }) => test.file === old.file)?.test;
  if (same) return { kind: 'guard', successor: same, hasEvidenceBeside: beside !== undefined };
  return { kind: 'deleted', successor: beside };
}
