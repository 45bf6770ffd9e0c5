import * as vscode from 'vscode';
import {
  groupByStanding,
  HUNK_LOOKS,
  LOOKS,
  STANDING_LABELS,
  type Hue,
  type Standing,
} from '../../media/looks';
import type { ChangeMark, CheckId, FileMarks, TestMark } from '../../server/protocol/messages';
import { HUNK_LABELS } from '../../server/protocol/review';
import { codeBlock, escapeMarkdown, markdown } from './text';

const HOVER_TESTS = 5;
const HOVER_LINES = 12;
const STALE = 'The code has changed since this verdict. Run the tests again to renew it.';

export interface Decoration {
  /** Decorations with the same name have the same image. */
  name: string;
  svg: string;
  hue: Hue;
  stale: boolean;
  options: vscode.DecorationOptions;
}

export function decorationsOf(document: vscode.TextDocument, { tests, changes }: FileMarks): Decoration[] {
  const exists = (line: number): boolean => line <= document.lineCount;
  return [
    ...tests
      .filter(({ line }) => exists(line))
      .flatMap((mark) => testDecoration(textAt(document, mark.line), mark)),
    ...changes.flatMap((mark) =>
      mark.lines.filter(exists).map((line) => changeDecoration(textAt(document, line), mark)),
    ),
  ];
}

function textAt(document: vscode.TextDocument, line: number): vscode.Range {
  const { range, firstNonWhitespaceCharacterIndex: character } = document.lineAt(line - 1);
  return range.with(range.start.with({ character }));
}

function replayLink(check: CheckId): string {
  const query = encodeURIComponent(JSON.stringify([check]))
    .replaceAll('(', '%28')
    .replaceAll(')', '%29');
  return `[Show Replay](command:probative.showReplay?${query})`;
}

function changeDecoration(
  range: vscode.Range,
  { state, reason, backedBy, stale, check }: ChangeMark,
): Decoration {
  const hoverMessage = markdown(
    `**${HUNK_LABELS[state]}** · ${escapeMarkdown(reason)}`,
    backedBy
      .slice(0, HOVER_TESTS)
      .map((name) => `- ${escapeMarkdown(name)}`)
      .join('\n'),
    stale && STALE,
    replayLink(check),
  );
  return { ...HUNK_LOOKS[state], name: state, stale, options: { range, hoverMessage } };
}

function testDecoration(range: vscode.Range, mark: TestMark): Decoration[] {
  const groups = groupByStanding(mark.tests);
  const standing = groups[0]?.[0];
  if (!standing) return [];
  const tally = groups.map(
    ([each, tests]) =>
      (mark.tests.length > 1 ? `${tests.length} × ` : '') + STANDING_LABELS[each].toLowerCase(),
  );
  const caveat = mark.stale ? ' (stale)' : mark.provisional ? ' (provisional)' : '';
  const color = new vscode.ThemeColor(
    mark.stale || standing === 'guard' ? 'editorCodeLens.foreground' : `charts.${LOOKS[standing].hue}`,
  );
  const options = {
    range,
    hoverMessage: testHover(mark, groups),
    // The words also keep the verdict in sight where a breakpoint or the Testing view takes the gutter.
    renderOptions: {
      after: { contentText: tally.join(', ') + caveat, color, fontStyle: 'italic', margin: '0 0 0 3ch' },
    },
  };
  return [{ ...LOOKS[standing], name: standing, stale: mark.stale, options }];
}

function testHover(mark: TestMark, groups: [Standing, TestMark['tests']][]): vscode.MarkdownString {
  const paragraphs = groups
    .flatMap(([standing, tests]) => tests.map((test) => ({ standing, test })))
    .slice(0, HOVER_TESTS)
    .flatMap(({ standing, test }) => {
      const failure = standing === 'failing' ? test.candidate?.message : test.base?.message;
      return [
        `$(${LOOKS[standing].codicon}) **${STANDING_LABELS[standing]}** · ${escapeMarkdown(test.name)}`,
        escapeMarkdown(test.reason),
        failure && codeBlock(failure.split('\n').slice(0, HOVER_LINES).join('\n')),
      ];
    });
  return markdown(
    ...paragraphs,
    mark.stale && STALE,
    mark.provisional && 'Provisional: the confirming runs are still to come.',
    `${replayLink(mark.check)} · against ${escapeMarkdown(mark.base)}`,
  );
}
