import * as vscode from 'vscode';
import type { Hue } from '../../media/looks';
import type { Server } from '../server';
import { decorationsOf, type Decoration } from './decorations';

/** Between keystrokes VS Code moves the marks itself. */
const EDIT_PAUSE_MS = 400;

/** A gutter image can't use theme colours, so these are the defaults of `charts.*`. */
const INKS: Record<Hue, { light: string; dark: string }> = {
  green: { light: '#388a34', dark: '#89d185' },
  blue: { light: '#1a85ff', dark: '#3794ff' },
  purple: { light: '#652d90', dark: '#b180d7' },
  yellow: { light: '#bf8803', dark: '#cca700' },
  red: { light: '#e51400', dark: '#f14c4c' },
  foreground: { light: '#616161', dark: '#cccccc' },
};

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
      : { tests: [], changes: [] };
    if (document.version !== version) return;
    const decorations = decorationsOf(document, marks);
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
