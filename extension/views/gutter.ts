import * as vscode from 'vscode';
import { groupByStanding, LOOKS, STANDING_LABELS, type Hue, type Standing } from '../../media/looks';
import type { TestMark } from '../../server/protocol/messages';
import type { Server } from '../server';
import { codeBlock, escapeMarkdown, markdown } from './text';

/** Between keystrokes VS Code moves the marks itself. */
const EDIT_PAUSE_MS = 400;
const HOVER_TESTS = 5;
const HOVER_LINES = 12;

/** A gutter image can't use theme colours, so these are the defaults of `charts.*`. */
const INKS: Record<Hue, { light: string; dark: string }> = {
  green: { light: '#388a34', dark: '#89d185' },
  blue: { light: '#1a85ff', dark: '#3794ff' },
  purple: { light: '#652d90', dark: '#b180d7' },
  yellow: { light: '#bf8803', dark: '#cca700' },
  red: { light: '#e51400', dark: '#f14c4c' },
  foreground: { light: '#616161', dark: '#cccccc' },
};

interface Decoration {
  /** Decorations with the same name have the same image. */
  name: string;
  svg: string;
  hue: Hue;
  stale: boolean;
  options: vscode.DecorationOptions;
}

export function showGutter(server: Server): vscode.Disposable {
  const types = new Map<string, vscode.TextEditorDecorationType>();
  let pause: NodeJS.Timeout | undefined;

  function typeOf(decoration: Decoration): vscode.TextEditorDecorationType {
    const key = `${decoration.name} ${decoration.stale}`;
    const type = types.get(key) ?? createType(decoration);
    types.set(key, type);
    return type;
  }

  async function decorate(editor: vscode.TextEditor): Promise<void> {
    const { document } = editor;
    const { version } = document;
    if (document.uri.scheme !== 'file') return;
    const judged = server.projects.some(({ checks }) => checks.length > 0);
    const marks = judged
      ? await server.ask('probative/marks', { uri: document.uri.toString() })
      : { tests: [] };
    if (document.version !== version) return;
    const decorations = marks.tests
      .filter(({ line }) => line <= document.lineCount)
      .flatMap((mark) => testDecoration(document, mark));
    const wanted = new Map(decorations.map((each) => [typeOf(each), [] as vscode.DecorationOptions[]]));
    for (const each of decorations) wanted.get(typeOf(each))?.push(each.options);
    for (const type of types.values()) editor.setDecorations(type, wanted.get(type) ?? []);
  }

  function update(): void {
    for (const editor of vscode.window.visibleTextEditors) decorate(editor).catch(server.logFault);
  }

  return vscode.Disposable.from(
    server.onDidChange(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme !== 'file') return;
      clearTimeout(pause);
      pause = setTimeout(update, EDIT_PAUSE_MS);
    }),
    { dispose: () => types.forEach((type) => type.dispose()) },
  );
}

function createType({ name, svg, hue, stale }: Decoration): vscode.TextEditorDecorationType {
  const image = (ink: string): vscode.ThemableDecorationRenderOptions => {
    const inked = svg.replace('<svg ', `<svg id="${name}" color="${ink}" opacity="${stale ? 0.4 : 1}" `);
    return {
      gutterIconPath: vscode.Uri.parse(`data:image/svg+xml;base64,${Buffer.from(inked).toString('base64')}`),
    };
  };
  return vscode.window.createTextEditorDecorationType({
    light: image(INKS[hue].light),
    dark: image(INKS[hue].dark),
    rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
  });
}

function testDecoration(document: vscode.TextDocument, mark: TestMark): Decoration[] {
  const groups = groupByStanding(mark.tests);
  const standing = groups[0]?.[0];
  if (!standing) return [];
  const line = document.lineAt(mark.line - 1);
  const tally = groups.map(
    ([each, tests]) =>
      (mark.tests.length > 1 ? `${tests.length} × ` : '') + STANDING_LABELS[each].toLowerCase(),
  );
  const caveat = mark.stale ? ' (stale)' : mark.provisional ? ' (provisional)' : '';
  const color = new vscode.ThemeColor(
    mark.stale || standing === 'guard' ? 'editorCodeLens.foreground' : `charts.${LOOKS[standing].hue}`,
  );
  const options = {
    range: line.range.with(line.range.start.with({ character: line.firstNonWhitespaceCharacterIndex })),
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
  const link = encodeURIComponent(JSON.stringify([mark.check])).replace(/[()]/g, (bracket) =>
    bracket === '(' ? '%28' : '%29',
  );
  return markdown(
    ...paragraphs,
    mark.stale && 'The code has changed since this verdict. Run the tests again to renew it.',
    mark.provisional && 'Provisional: the confirming runs are still to come.',
    `[Show Replay](command:probative.showReplay?${link}) · on ${escapeMarkdown(mark.base)}`,
  );
}
