/** Lines of one file, from 1, with both ends included. */
export interface LineRange {
  line: number;
  endLine: number;
}

export type HunkState = 'backed' | 'unproven' | 'unreached' | 'unexamined';

export const HUNK_LABELS: Record<HunkState, string> = {
  backed: 'Checked',
  unproven: 'Only run',
  unreached: 'Never run',
  unexamined: 'Not examined',
};

/** One part of the production change. Its lines are the candidate's; a removal has the line that it stood before. */
export interface ExaminedHunk extends LineRange {
  /** From the project's root, with `/`. */
  file: string;
  /** A `new-function` can't be undone, so its body is emptied instead. */
  kind: 'edit' | 'removal' | 'new-function';
  /** The function that it adds or lies in. */
  name?: string;
  state: HunkState;
  /** One sentence for a person. For `unexamined`, why. */
  reason: string;
  /** The keys of the tests that fail without it. */
  backedBy: string[];
  /** The keys of the tests that run it. Absent where coverage could not tell test from test. */
  reachedBy?: string[];
  /** Coverage could not say whether any test runs it. */
  reachUnknown?: true;
  /** For a function that no test runs, the `FILE:LINE` at which a test replaces it with a mock. */
  mockedAt?: string;
  /** Its lines that no test runs. A backed hunk can have some. */
  unreached: LineRange[];
}

export function hunkLabel({ state, reachUnknown }: Pick<ExaminedHunk, 'state' | 'reachUnknown'>): string {
  return state === 'unproven' && reachUnknown ? 'Not checked' : HUNK_LABELS[state];
}

/** What the tests of one check say about each part of the change. */
export interface Examination {
  /** In the order of their files and lines. Changes to comments and formatting are left out. */
  hunks: ExaminedHunk[];
  /** Milliseconds allowed and spent, and the runs made in them. */
  budget: { allowed: number; spent: number; runs: number };
  /** The check's verdict is `new-api`, and its tests pass whatever the new code does. `probative check` then fails. */
  newCodeUnnoticed: boolean;
  /** The command's line picks some tests by file or by name, so it is not the project's own command. */
  picksTests?: boolean;
  /** Why the base's own tests were not all tried on the change. Until they are, the change can't pass. */
  untried?: string;
  /** Comes last, once the search for witnesses and surviving mutants is over. */
  search?: SearchSummary;
}

export interface SearchSummary {
  /** How many made-up inputs gave the same on both sides, where they reached the whole change and none differed. */
  agreed?: number;
  /** The search for a witness did not fit into the time that it gets unasked. */
  isOutOfTime?: boolean;
  /** Milliseconds. */
  spent: number;
  runs: number;
}

/** What an agent says of its tests. A test is named by its full name, its title, or either after `FILE::`. */
export type Claim =
  | { kind: 'triggers'; tests: string[] }
  /** Each of `lines` is `FILE:LINE` or `FILE:FIRST-LAST`. */
  | { kind: 'runs'; test: string; lines: string[] }
  /** Without `tests`, that some check passed. */
  | { kind: 'passes'; tests?: string[] };

export interface ClaimAnswer {
  claim: Claim['kind'];
  /** `undecided`: the facts could not be had, and `reason` says why. */
  answer: 'confirmed' | 'refuted' | 'undecided';
  /** The facts in a few sentences, fit to hand to an agent. */
  reason: string;
  /** Tests that fail without the change: those claimed, those left out, and those claimed wrongly. */
  triggers?: { exact: string[]; omitted: string[]; spurious: string[] };
  /** Lines of the files that the claim names, as `FILE:LINE` or `FILE:FIRST-LAST`. */
  runs?: { precision: number; recall: number; spurious: string[]; omitted: string[] };
  /** The newest run of each check since the last edit. `tests` are those that passed, once a replay has listed them. */
  passes?: { command: string; at: number; passed?: boolean; tests?: string[] }[];
}
