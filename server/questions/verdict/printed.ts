// Compares what a script printed in several runs on two states, and leaves out what varies between runs of one state.
import { diffArrays } from 'diff';
import { VARYING, type OutputDifference } from '../../protocol/replay';

/** Beyond this many differing lines, aligning them is slow and tells a reader nothing. */
const MOST_EDITS = 1000;
const TOKEN = /\w+(?:[.:]\d+)*|\s+|./gu;
/** An object's address, and a line number in a stack trace or a warning. */
const ADDRESS_OR_PLACE =
  /(?<=\bat )0x[\da-f]{6,}|(?<=", line )\d+|(?<=\w\.[a-z]{1,4}:)\d+(:\d+)?(?=[:)]|$)/gi;
const DURATION = /\b\d[\d.]* ?([nµum]?s|secs?|seconds?)\b|\b\d+\.\d{6,}(e-\d+)?/g;

interface Line {
  tokens: string[];
  /** Its last token stands for any number of tokens. */
  isOpenEnded?: boolean;
}

function linesOf(output: string): Line[] {
  const text = output.trimEnd();
  return (text ? text.split('\n') : []).map((line) => ({
    tokens: line.replace(ADDRESS_OR_PLACE, VARYING).match(TOKEN) ?? [],
  }));
}

const textOf = ({ tokens }: Line): string => tokens.join('');

function areAlike(one: Line, other: Line): boolean {
  const [shorter, longer] = one.tokens.length <= other.tokens.length ? [one, other] : [other, one];
  return (
    (shorter.isOpenEnded === true || shorter.tokens.length === longer.tokens.length) &&
    shorter.tokens.every(
      (token, at) => [token, VARYING].includes(longer.tokens[at] ?? '') || token === VARYING,
    )
  );
}

/** What two versions of a line have in common. */
function merged({ tokens, isOpenEnded }: Line, other: Line): Line {
  const common = tokens.map((token, at) => (token === other.tokens[at] ? token : VARYING));
  if (!isOpenEnded && tokens.length === other.tokens.length) return { tokens: common };
  const end = common.includes(VARYING) ? common.indexOf(VARYING) : common.length;
  return { tokens: [...common.slice(0, end), VARYING], isOpenEnded: true };
}

/** Runs of lines that are `kept`, or that only the one or only the other has. */
function aligned(one: Line[], other: Line[]): { kept: Line[]; removed: Line[]; added: Line[] }[] {
  const parts = diffArrays(one, other, { comparator: areAlike, maxEditLength: MOST_EDITS });
  if (!parts) return [{ kept: [], removed: one, added: other }];
  const blocks: ReturnType<typeof aligned> = [];
  let at = 0;
  for (const { added, removed, value } of parts) {
    if (blocks.length === 0 || !(added || removed)) blocks.push({ kept: [], removed: [], added: [] });
    const lines = added ? value : one.slice(at, (at += value.length));
    blocks.at(-1)?.[added ? 'added' : removed ? 'removed' : 'kept'].push(...lines);
  }
  return blocks;
}

/** The lines that every run printed, with their varying parts masked, and the lines that only some runs printed. */
function summarise([first = '', ...others]: string[]): { steady: Line[]; occasional: Line[] } {
  const occasional: Line[] = [];
  let steady = linesOf(first);
  for (const output of others) {
    steady = aligned(steady, linesOf(output)).flatMap(({ kept, removed, added }) => {
      if (removed.length === added.length)
        return [...kept, ...removed.map((line, at) => merged(line, added[at] ?? line))];
      occasional.push(...removed, ...added);
      return kept;
    });
  }
  return { steady, occasional };
}

/** Takes the outputs of the runs on each state. Returns undefined if nothing differs but what also varies between runs. */
export function differenceOf(onBase: string[], onCandidate: string[]): OutputDifference | undefined {
  const [base, candidate] = [summarise(onBase), summarise(onCandidate)];
  const blocks = aligned(base.steady, candidate.steady);
  const own = (lines: Line[], { occasional }: typeof base): string[] =>
    lines.filter((line) => !occasional.some((each) => areAlike(each, line))).map(textOf);
  const before = blocks.flatMap(({ removed }) => own(removed, candidate));
  const after = blocks.flatMap(({ added }) => own(added, base));
  return before.length + after.length > 0 ? { before, after } : undefined;
}

/** Whether only durations or the order differ. Those often repeat by chance, so it takes more runs to believe them. */
export function mayBeChance({ before, after }: OutputDifference): boolean {
  const contentOf = (lines: string[]): string =>
    (lines.join('\n').replace(DURATION, '').match(TOKEN) ?? []).sort().join('');
  return contentOf(before) === contentOf(after);
}
