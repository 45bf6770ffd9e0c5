import path from 'node:path';
import { CodeActionKind, TextEdit, type CodeAction, type CodeActionParams } from 'vscode-languageserver/node';
import { LANGUAGES } from '../languages';
import { readConfig } from '../project/config';
import type { Finding } from '../protocol/findings';
import { SourceParser } from '../review/source/parser';
import { isWaivable, WAIVER_MARK } from '../review/waivers';
import { diagnosticOf } from './diagnostics';
import type { EditorSession } from './session';
import { pathOf } from './uris';

const HASH_COMMENTS = /\.(ya?ml|toml|ini|cfg|properties)$|akefile$|^\.(flake8|coveragerc)$/;

/** Nothing for a format without comments, where a commit trailer is the way. */
async function commentMarkOf(file: string): Promise<string | undefined> {
  if (/^[jt]sconfig.*\.json$|\.jsonc$/.test(file)) return '//';
  return HASH_COMMENTS.test(file) ? '#' : (await new SourceParser(LANGUAGES).rulesFor(file))?.lineComment;
}

/** Starts the comment that waives a finding. It counts only once the user has typed a reason. */
export async function waiverFixes(
  { range, textDocument: { uri } }: CodeActionParams,
  { documents, diagnostics }: EditorSession,
): Promise<CodeAction[]> {
  const [document, file] = [documents.get(uri), pathOf(uri)];
  if (!document || !file) return [];
  const rootOf = (finding: Finding): string => file.slice(0, -finding.file.length);
  const asked = [...diagnostics.findingsOf('syntax', uri), ...diagnostics.findingsOf('execution', uri)]
    .filter(({ line }) => range.start.line <= line - 1 && line - 1 <= range.end.line)
    .filter((finding) => isWaivable(finding.kind, readConfig(rootOf(finding))));
  const mark = asked[0] && (await commentMarkOf(path.posix.basename(asked[0].file)));
  if (!mark) return [];
  const ending = document.getText().includes('\r\n') ? '\r\n' : '\n';
  return [...new Map(asked.map((finding) => [`${finding.kind} ${finding.line}`, finding])).values()].map(
    (finding) => {
      const start = { line: finding.line - 1, character: 0 };
      const indent = /^[ \t]*/.exec(
        document.getText({ start, end: { line: finding.line, character: 0 } }),
      )?.[0];
      const comment = TextEdit.insert(start, `${indent}${mark} ${WAIVER_MARK} ${finding.kind}: ${ending}`);
      return {
        title: `Waive this ${finding.kind} with a comment (type the reason after it)`,
        kind: CodeActionKind.QuickFix,
        diagnostics: [diagnosticOf(finding)],
        edit: { changes: { [document.uri]: [comment] } },
      };
    },
  );
}
