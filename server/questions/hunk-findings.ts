// The warnings about hunks that no test needs, or runs.
import type { Finding } from '../protocol/findings';
import type { ExaminedHunk, LineRange } from '../protocol/review';
import { counted } from '../protocol/wording';
import type { ReviewContext } from './context';
import { findingOnLines } from './findings';
import { resultOf, type Hunk } from '../change/hunks/hunks';
import { repeatsOf } from '../change/hunks/repeats';
import { routineAmong } from '../change/hunks/routine';

/** `places` are the unproven hunks that make the same edit. The first speaks for all. */
function findingsOf(hunk: ExaminedHunk, places: ExaminedHunk[], text: string): Finding[] {
  const { file, state, reason, name = file } = hunk;
  const unreached = (lines: LineRange, message: string): Finding =>
    findingOnLines('unreached-change', { file, name, message }, lines, text);
  const mock = hunk.mockedAt ? ` ${hunk.mockedAt} replaces it with a mock.` : '';
  if (state === 'unreached') return [unreached(hunk, `${reason}${mock} Add a test that runs it.`)];
  const elsewhere =
    places.length > 1 ? ` The same edit stands in ${counted(places.length - 1, 'more place')}.` : '';
  const advice =
    hunk.kind === 'new-function' ? 'Assert what it returns or does.' : 'Add a test that needs it.';
  const message = `${reason}${elsewhere} ${advice}`;
  return [
    ...(places[0] === hunk ? [findingOnLines('unproven-change', { file, name, message }, hunk, text)] : []),
    ...hunk.unreached.map((lines) =>
      unreached(lines, 'No replayed test runs these changed lines, though tests run those beside them.'),
    ),
  ];
}

export async function findingsOfHunks(
  examined: ExaminedHunk[],
  hunks: Hunk[],
  { parser, change }: ReviewContext,
): Promise<Finding[]> {
  const subjects = hunks.filter((hunk) => !hunk.isWiring && !hunk.passesErrorOn && !hunk.isRename);
  const routine = routineAmong(hunks);
  const findings: Finding[] = [];
  for (const hunk of subjects) {
    const result = resultOf(hunk, examined);
    // A change to data or settings is listed among the hunks, but is often not meant for tests to notice.
    const text = parser.languageOf(hunk.file) && (await change.candidate.read(hunk.file));
    const places = repeatsOf(hunk, subjects)
      .flatMap((each) => resultOf(each, examined) ?? [])
      .filter(({ state }) => state === 'unproven');
    for (const finding of result && text ? findingsOf(result, places, text) : [])
      findings.push(routine.has(hunk) ? { ...finding, isMinor: true } : finding);
  }
  return findings;
}
