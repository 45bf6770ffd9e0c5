import { applyEdits, modify } from 'jsonc-parser';
import { CodeActionKind, type CodeAction, type CodeActionParams } from 'vscode-languageserver/node';
import { readText, writeAtomically } from '../platform/files';
import { CONFIG_FILE, parseConfig } from '../project/config';
import type { Finding } from '../protocol/findings';
import { diagnosticOf, rangeOf } from './diagnostics';

export const ALLOW_COMMAND = 'probative.allow';

/** The fixes for those of a document's dependency findings that lie on the lines asked about. */
export function quickFixes(
  { textDocument: { uri }, range }: CodeActionParams,
  findings: Finding[],
): CodeAction[] {
  const onLines = findings.filter(
    ({ line, endLine }) => line - 1 <= range.end.line && range.start.line <= endLine - 1,
  );
  const atCursor = onLines.filter(
    ({ column, endColumn }) => column - 1 <= range.end.character && range.start.character <= endColumn - 1,
  );
  const fixes = (atCursor.length > 0 && range.start.line === range.end.line ? atCursor : onLines).flatMap(
    (finding) => {
      const fix = { kind: CodeActionKind.QuickFix, diagnostics: [diagnosticOf(finding)] };
      const replacements = (finding.suggestions ?? []).map((newText) => ({
        ...fix,
        title: `Change to "${newText}"`,
        edit: { changes: { [uri]: [{ range: rangeOf(finding), newText }] } },
      }));
      const title = `Allow "${finding.name}" in ${CONFIG_FILE}`;
      const allowing = {
        ...fix,
        title,
        command: { title, command: ALLOW_COMMAND, arguments: [uri, finding.name] },
      };
      return finding.kind === 'unreadable-manifest' ? [] : [...replacements, allowing];
    },
  );
  return fixes.filter(({ title }, at) => fixes.findIndex((other) => other.title === title) === at);
}

/** Writes the file itself, since an edit left unsaved in the editor would allow nothing. Comments and layout stay. */
export function allowName(configFile: string, name: string): void {
  const saved = readText(configFile);
  const text = saved?.trim() ? saved : '{}\n';
  const { allow } = parseConfig(text);
  if (allow?.includes(name)) return;
  const formattingOptions = {
    insertSpaces: !text.includes('\n\t'),
    tabSize: /\n( +)"/.exec(text)?.[1]?.length ?? 2,
  };
  const edits = allow
    ? modify(text, ['allow', -1], name, { formattingOptions })
    : modify(text, ['allow'], [name], { formattingOptions });
  writeAtomically(configFile, applyEdits(text, edits), 0o644);
}
