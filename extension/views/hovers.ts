import type * as vscode from 'vscode';
import { groupByStanding, LOOKS, STANDING_LABELS, standingOf } from '../../media/looks';
import type { ChangeMark, CheckId, FileMarks, TestMark } from '../../server/protocol/messages';
import { counted } from '../../server/protocol/wording';
import { codeBlock, escapeMarkdown, markdown } from './text';

const HOVER_TESTS = 4;
const HOVER_LINES = 10;
const STALE = 'The code has changed since this verdict. Run the tests again to renew it.';

export function hoversAt({ tests, changes }: FileMarks, line: number): vscode.MarkdownString[] {
  return [
    ...tests.filter((mark) => mark.line === line).map(testHover),
    ...changes.filter(({ lines }) => lines.includes(line)).map(changeHover),
  ];
}

function testHover(mark: TestMark): vscode.MarkdownString {
  const tests = groupByStanding(mark.tests).flatMap(([, group]) => group);
  const paragraphs = tests.slice(0, HOVER_TESTS).flatMap((test) => {
    const standing = standingOf(test);
    const failure = standing === 'failing' ? test.candidate?.message : test.base?.message;
    // For a table of cases, one reason and one failure say enough.
    const detail =
      test === tests[0]
        ? [
            escapeMarkdown(test.reason),
            failure && codeBlock(failure.split('\n').slice(0, HOVER_LINES).join('\n')),
          ]
        : [];
    return [
      `$(${LOOKS[standing].codicon}) **${STANDING_LABELS[standing]}** · ${escapeMarkdown(test.name)}`,
      ...detail,
    ];
  });
  return markdown(
    ...paragraphs,
    tests.length > HOVER_TESTS && `And ${counted(tests.length - HOVER_TESTS, 'more test')}.`,
    mark.stale && STALE,
    mark.provisional && 'Provisional: the confirming runs are still to come.',
    `${replayLink(mark.check)} · against ${escapeMarkdown(mark.base)}`,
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
