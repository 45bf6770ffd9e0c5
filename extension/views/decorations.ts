import * as vscode from 'vscode';
import { groupByResult, HUNK_LOOKS, labelOfTest, lookOfTest, type Hue } from '../../media/looks';
import { CHANGE_LABELS, isUntouchedGuard } from '../../server/protocol/account';
import type { FileMarks, TestMark } from '../../server/protocol/messages';

/** A gutter image can't use theme colours, so these are the defaults of `charts.*`. */
const INKS: Record<Hue, { light: string; dark: string }> = {
  green: { light: '#388a34', dark: '#89d185' },
  blue: { light: '#0063d3', dark: '#59a4f9' },
  purple: { light: '#652d90', dark: '#b180d7' },
  yellow: { light: '#bf8803', dark: '#cca700' },
  red: { light: '#e51400', dark: '#f14c4c' },
  foreground: { light: '#616161', dark: '#cccccc' },
};

export interface Decoration {
  /** Names the image. */
  name: string;
  svg: string;
  hue: Hue;
  stale: boolean;
  /** Shown after the line. They keep a verdict in sight where a breakpoint or the Testing view takes the gutter. */
  words?: string;
  lines: number[];
}

export function decorationsOf({ tests, changes }: FileMarks): Decoration[] {
  return [
    ...tests.flatMap(testDecoration),
    ...changes.map(({ state, stale, lines }) => ({ ...HUNK_LOOKS[state], name: state, stale, lines })),
  ];
}

function testDecoration({ tests, line, stale }: TestMark): Decoration[] {
  const groups = groupByResult(tests);
  const [name, [first] = []] = groups[0] ?? [];
  if (!name || !first) return [];
  const tally = groups.flatMap(([, [test, ...others]]) =>
    test ? (tests.length > 1 ? `${others.length + 1} × ` : '') + labelOfTest(test).toLowerCase() : [],
  );
  const note = stale ? ' (stale)' : '';
  const words = `${first.change ? `${CHANGE_LABELS[first.change]} · ` : ''}${tally.join(', ')}${note}`;
  const isQuiet = tests.every(isUntouchedGuard);
  return [{ ...lookOfTest(first, false), name, stale, words: isQuiet ? undefined : words, lines: [line] }];
}

export function createType({ name, svg, hue, stale, words }: Decoration): vscode.TextEditorDecorationType {
  const image = (ink: string): vscode.ThemableDecorationRenderOptions => {
    const inked = svg.replace('<svg ', `<svg id="${name}" color="${ink}" opacity="${stale ? 0.4 : 1}" `);
    return {
      gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(inked).toString('base64')}`),
    };
  };
  const color = new vscode.ThemeColor(
    stale || name === 'guard' ? 'editorCodeLens.foreground' : `charts.${hue}`,
  );
  return vscode.window.createTextEditorDecorationType({
    light: image(INKS[hue].light),
    dark: image(INKS[hue].dark),
    after: words ? { contentText: words, color, fontStyle: 'italic', margin: '0 0 0 3ch' } : undefined,
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
}
