import type { Account, AccountTest } from '../protocol/account';
import type { ChangeMark, FileMarks, TestMark } from '../protocol/messages';
import { HUNK_LABELS, hunkLabel, type LineRange } from '../protocol/review';
import { lineMapper } from './lines';
import type { OpenProject } from './project';

/** An account, and the snapshot that its line numbers refer to. */
export interface PlacedAccount {
  account: Account;
  snapshot: string;
}

interface MarkSource {
  account: Account;
  stale: boolean;
  /** Maps a line of the judged file to its line in the open document. */
  lineNow: ReturnType<typeof lineMapper>;
}

function linesOf({ line, endLine }: LineRange): number[] {
  return Array.from({ length: endLine - line + 1 }, (_, index) => line + index);
}

function testMarks(root: string, file: string, { account, stale, lineNow }: MarkSource): TestMark[] {
  const marks = new Map<number, TestMark>();
  for (const test of account.tests) {
    const line = test.file === file && test.verdict && test.line && lineNow(test.line);
    if (!line || !test.checkId) continue;
    const check = { root, id: test.checkId };
    const mark = marks.get(line) ?? {
      check,
      line,
      tests: [] as AccountTest[],
      base: account.base.label,
      stale,
    };
    mark.tests.push(test);
    marks.set(line, mark);
  }
  return [...marks.values()];
}

function changeMarks(root: string, file: string, { account, stale, lineNow }: MarkSource): ChangeMark[] {
  const hunks = account.hunks.filter((hunk) => hunk.file === file && hunk.state !== 'unexamined');
  const names = new Map(hunks.length > 0 ? account.tests.map(({ key, name }) => [key, name]) : []);
  const place = (lines: number[]): number[] => lines.flatMap((line) => lineNow(line) ?? []);
  return hunks.flatMap((hunk): ChangeMark[] => {
    const { state, reason, backedBy } = hunk;
    const origin = { check: { root, id: hunk.checkId }, stale };
    const neverRun = new Set(state === 'unreached' ? [] : hunk.unreached.flatMap(linesOf));
    return [
      {
        ...origin,
        state,
        label: hunkLabel(hunk),
        reason,
        lines: place(linesOf(hunk).filter((line) => !neverRun.has(line))),
        backedBy: backedBy.flatMap((key) => names.get(key) ?? []),
      },
      {
        ...origin,
        state: 'unreached',
        label: HUNK_LABELS.unreached,
        reason: 'No test runs this line.',
        lines: place([...neverRun]),
        backedBy: [],
      },
    ];
  });
}

/** What the account says of each line of a document. Lines that it has not judged get the previous account's marks, as stale. */
export async function marksOf(project: OpenProject, file: string, text: string): Promise<FileMarks> {
  const sourceOf = async (placed: PlacedAccount | undefined, stale: boolean): Promise<MarkSource[]> => {
    const { tests = [], hunks = [] } = placed?.account ?? {};
    if (!placed || ![...tests, ...hunks].some((each) => each.file === file)) return [];
    const judged = await project.textAt(placed.snapshot, file);
    return [{ account: placed.account, stale, lineNow: lineMapper(judged, text) }];
  };
  const { present, uri } = project;
  const current = await sourceOf(present, project.hasUnsavedCode);
  const earlier = await sourceOf(await project.earlierAccount(), true);
  const tests = [...current, ...earlier].flatMap((source) => testMarks(uri, file, source));
  return {
    tests: [...new Map(tests.toReversed().map((mark) => [mark.line, mark])).values()].sort(
      (a, b) => a.line - b.line,
    ),
    changes: (present?.account.hunks.length ? current : earlier).flatMap((source) =>
      changeMarks(uri, file, source),
    ),
  };
}
