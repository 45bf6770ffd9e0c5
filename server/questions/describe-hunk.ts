// Puts what the runs showed of one hunk into its state and a sentence.
import { functionNameOf, type Hunk } from '../change/hunks/hunks';
import { nameOf, type TestRun } from '../lab/results';
import type { ExaminedHunk } from '../protocol/review';
import { counted } from '../protocol/wording';
import type { HunkCoverage } from './coverage/of-hunk';
import type { UndoResult } from './experiments';

interface HunkRuns {
  reach?: HunkCoverage;
  /** Absent for a hunk that no test runs. */
  outcome?: UndoResult;
  backers: TestRun[];
  /** No test fails without the whole change. */
  isGuardsOnly: boolean;
}

function unreachedReason(hunk: Hunk, reach: HunkCoverage | undefined): string {
  const name = functionNameOf(hunk);
  const deeds: Record<Hunk['kind'], string> = {
    'new-function': `calls ${name}`,
    removal: 'gets to where this code was removed',
    edit: `runs these changed lines${name ? ` of ${name}` : ''}`,
  };
  const untraced = reach?.untraced.length;
  const caveat = untraced ? `, though ${counted(untraced, 'test')} could not be traced` : '';
  return `No replayed test ${deeds[hunk.kind]}${caveat}.`;
}

export function describeHunk(
  hunk: Hunk,
  redact: (text: string) => string,
  { reach, outcome, backers, isGuardsOnly }: HunkRuns,
): ExaminedHunk {
  const { file, kind, line, endLine } = hunk;
  const name = functionNameOf(hunk);
  const facts = {
    ...{ file, kind, name, line, endLine },
    backedBy: backers.map(({ key }) => redact(key)),
    reachedBy: reach?.tests && [...reach.tests].map(redact),
    unreached: reach?.unreached ?? [],
  };
  if (!outcome) return { ...facts, state: 'unreached', reason: unreachedReason(hunk, reach) };
  if ('unknown' in outcome) return { ...facts, state: 'unexamined', reason: outcome.unknown };

  const others = outcome.undone.filter((each) => each !== hunk && !each.isWiring).length;
  const along = others > 0 ? `, along with ${counted(others, 'hunk')} that it needs` : '';
  const altered = outcome.isWrongResult
    ? `when ${name} gives a wrong result`
    : `when the body of ${name} is emptied`;
  const when = isGuardsOnly
    ? 'without the change'
    : kind === 'new-function'
      ? altered
      : `when this is undone${along}`;
  if (backers[0]) {
    const more = backers.length > 1 ? ` and ${counted(backers.length - 1, 'more test')} fail` : ' fails';
    return { ...facts, state: 'backed', reason: `"${redact(nameOf(backers[0]))}"${more} ${when}.` };
  }
  if (outcome.failing.length > 0 || outcome.isMerelyNeeded)
    return {
      ...facts,
      state: 'unproven',
      reason: 'The tests need this to be there, but pass whatever it does.',
    };
  const part = name && kind !== 'new-function' ? ` part of ${name}` : '';
  const reason = reach
    ? `The tests run this${part}, but none fails ${when}.`
    : `No test fails ${when}. Whether any runs it is not known.`;
  return { ...facts, state: 'unproven', reason, reachUnknown: reach ? undefined : true };
}
