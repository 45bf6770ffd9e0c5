import * as vscode from 'vscode';
import type { FileMarks } from '../../server/protocol/messages';
import type { Server } from '../server';
import { createType, decorationsOf } from './decorations';
import { hoversAt } from './hovers';

/** Between keystrokes VS Code moves the marks itself. */
const EDIT_PAUSE_MS = 400;
const NO_MARKS: FileMarks = { tests: [], changes: [] };

export function showGutter(server: Server): vscode.Disposable {
  const types = new Map<string, vscode.TextEditorDecorationType>();
  const marksOf = new WeakMap<vscode.TextDocument, FileMarks>();
  let pause: NodeJS.Timeout | undefined;

  function draw(editor: vscode.TextEditor, marks: FileMarks): void {
    const { document } = editor;
    const ranges = new Map<string, vscode.Range[]>();
    for (const decoration of decorationsOf(marks)) {
      const key = [decoration.name, decoration.stale, decoration.words].join();
      if (!types.has(key)) types.set(key, createType(decoration));
      const lines = decoration.lines.filter((line) => line <= document.lineCount);
      ranges.set(key, [...(ranges.get(key) ?? []), ...lines.map((line) => document.lineAt(line - 1).range)]);
    }
    for (const [key, type] of types) editor.setDecorations(type, ranges.get(key) ?? []);
  }

  async function decorate(editor: vscode.TextEditor): Promise<void> {
    const { uri, version } = editor.document;
    if (uri.scheme !== 'file') return;
    const isUsed = server.projects.some(({ checks }) => checks.length > 0);
    const marks = isUsed ? await server.ask('probative/marks', { uri: uri.toString() }) : NO_MARKS;
    if (editor.document.version !== version) return;
    marksOf.set(editor.document, marks);
    draw(editor, marks);
  }

  function update(): void {
    for (const editor of vscode.window.visibleTextEditors) decorate(editor).catch(server.logFault);
  }

  function provideHover(document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined {
    const { line } = position;
    const said = vscode.languages
      .getDiagnostics(document.uri)
      .filter(
        ({ code, range }) =>
          /^un(proven|reached)-change$/.test(typeof code === 'string' ? code : '') &&
          range.contains(position),
      );
    const hovers = hoversAt(marksOf.get(document) ?? NO_MARKS, line + 1, said.length > 0);
    const { range, firstNonWhitespaceCharacterIndex: character } = document.lineAt(line);
    return hovers.length > 0
      ? new vscode.Hover(hovers, range.with(range.start.with({ character })))
      : undefined;
  }

  return vscode.Disposable.from(
    server.onDidChange(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (document.uri.scheme !== 'file') return;
      clearTimeout(pause);
      pause = setTimeout(update, EDIT_PAUSE_MS);
    }),
    vscode.languages.registerHoverProvider({ scheme: 'file' }, { provideHover }),
    { dispose: () => types.forEach((type) => type.dispose()) },
  );
}
