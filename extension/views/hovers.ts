import type * as vscode from 'vscode';
import { groupByResult, labelOfTest, lookOfTest } from '../../media/looks';
import type { AccountTest } from '../../server/protocol/account';
import type { ChangeMark, CheckId, FileMarks, TestMark } from '../../server/protocol/messages';
import { counted } from '../../server/protocol/wording';
import { codeBlock, escapeMarkdown, markdown } from './text';

const HOVER_TESTS = 4;
const HOVER_LINES = 10;
const STALE = 'The code has changed since this verdict. Run the tests again to renew it.';

/** `isUnderlined`: a finding at this place says what the change's mark would. */
export function hoversAt(
  { tests, changes }: FileMarks,
  line: number,
  isUnderlined: boolean,
): vscode.MarkdownString[] {
  const isNew = ({ lines }: ChangeMark): boolean => lines.includes(line) && !isUnderlined;
  return [
    ...tests.filter((mark) => mark.line === line).map(testHover),
    ...changes.filter(isNew).map(changeHover),
  ];
}

function detailOf({
  verdict,
  reason,
  base,
  candidate,
  backsNothingBecause,
}: AccountTest): (string | undefined)[] {
  const failure = (verdict === 'failing' ? candidate : base)?.message
    ?.split('\n')
    .slice(0, HOVER_LINES)
    .join('\n');
  return [
    escapeMarkdown(reason),
    failure && codeBlock(failure),
    backsNothingBecause && escapeMarkdown(backsNothingBecause),
  ];
}

function testHover(mark: TestMark): vscode.MarkdownString {
  const tests = groupByResult(mark.tests).flatMap(([, group]) => group);
  const paragraphs = tests.slice(0, HOVER_TESTS).flatMap((test) => [
    `$(${lookOfTest(test, false).codicon}) **${labelOfTest(test)}** · ${escapeMarkdown(test.name)}`,
    // For a table of cases, one reason and one failure say enough.
    ...(test === tests[0] ? detailOf(test) : []),
  ]);
  return markdown(
    ...paragraphs,
    tests.length > HOVER_TESTS && `And ${counted(tests.length - HOVER_TESTS, 'more test')}.`,
    mark.stale && STALE,
    `${replayLink(mark.check)} · compared with ${escapeMarkdown(mark.base)}`,
  );
}

function changeHover({ label, reason, backedBy, stale, check }: ChangeMark): vscode.MarkdownString {
  const tests = backedBy.slice(0, HOVER_TESTS).map((name) => `- ${escapeMarkdown(name)}`);
  return markdown(
    `**${label}** · ${escapeMarkdown(reason)}`,
    tests.length > 1 && tests.join('\n'),
    stale && STALE,
    replayLink(check),
  );
}

function replayLink(check: CheckId): string {
  const query = encodeURIComponent(JSON.stringify([check]))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  return `[Show Replay](command:probative.showReplay?${query})`;
}
