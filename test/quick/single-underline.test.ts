import { expect, test, vi } from 'vitest';
import { SingleUnderline } from '../../extension/single-underline';

const editor = vi.hoisted(() => ({
  diagnostics: [] as object[],
  changed: undefined as undefined | ((event: object) => void),
}));
vi.mock('vscode', () => ({
  DiagnosticSeverity: { Error: 0 },
  languages: {
    getDiagnostics: () => editor.diagnostics,
    onDidChangeDiagnostics: (listener: (event: object) => void) => void (editor.changed = listener),
  },
}));

const on = (line: number, source: string, code: string, severity = 0) => ({
  ...{ source, code, severity },
  range: { line, isSingleLine: true, contains: (other: { line: number }) => other.line === line },
});

test("a finding gives way to the editor's own error on the same text, and returns when that goes", () => {
  const own = [
    on(1, 'Probative', 'missing-symbol'),
    on(2, 'Probative', 'missing-package'),
    on(3, 'Probative', 'missing-symbol'),
  ];
  const show = vi.fn();
  const othersShow = (...diagnostics: object[]) => {
    editor.diagnostics = [...own, ...diagnostics];
    editor.changed?.({ uris: ['a.ts'] });
  };
  new SingleUnderline().handleDiagnostics('a.ts' as never, own as never, show);
  othersShow();
  othersShow(on(1, 'ts', '2339'), on(2, 'ts', '2307'), on(3, 'spelling', 'word', 2));
  othersShow();
  expect(show.mock.calls.map(([, shown]) => shown)).toEqual([own, own.slice(1), own]);
});
