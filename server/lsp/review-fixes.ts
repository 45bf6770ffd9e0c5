import path from 'node:path';
import { CodeActionKind, TextEdit, type CodeAction, type CodeActionParams } from 'vscode-languageserver/node';
import type { TextDocument } from 'vscode-languageserver-textdocument';
import { LANGUAGES } from '../languages';
import { readText } from '../platform/files';
import { readConfig } from '../project/config';
import type { Finding } from '../protocol/findings';
import { SourceParser } from '../change/source/parser';
import { isWaivable, WAIVER_MARK } from '../questions/waivers';
import { diagnosticOf } from './diagnostics';
import type { EditorSession } from './session';
import { pathOf, uriOf } from './uris';

export const SHOW_COMMAND = 'probative.showAddedTest';

const HASH_COMMENTS = /\.(ya?ml|toml|ini|cfg|properties)$|akefile$|^\.(flake8|coveragerc)$/;

/** Nothing for a format without comments, where a commit trailer is the way. */
async function commentMarkOf(file: string): Promise<string | undefined> {
  if (/^[jt]sconfig.*\.json$|\.jsonc$/.test(file)) return '//';
  return HASH_COMMENTS.test(file) ? '#' : (await new SourceParser(LANGUAGES).rulesFor(file))?.lineComment;
}

/** Starts the comment that waives a finding. It counts only once the user has typed a reason. */
async function waiverFix(finding: Finding, document: TextDocument): Promise<CodeAction[]> {
  const mark = await commentMarkOf(path.posix.basename(finding.file));
  if (!mark) return [];
  const ending = document.getText().includes('\r\n') ? '\r\n' : '\n';
  const start = { line: finding.line - 1, character: 0 };
  const indent = /^[ \t]*/.exec(document.getText({ start, end: { line: finding.line, character: 0 } }))?.[0];
  const comment = TextEdit.insert(start, `${indent}${mark} ${WAIVER_MARK} ${finding.kind}: ${ending}`);
  const title = `Waive this ${finding.kind} with a comment (type the reason after it)`;
  return [fixOf(finding, title, document.uri, [comment])];
}

function fixOf(finding: Finding, title: string, uri: string, edits: TextEdit[]): CodeAction {
  return {
    title,
    kind: CodeActionKind.QuickFix,
    diagnostics: [diagnosticOf(finding)],
    edit: { changes: { [uri]: edits } },
  };
}

/** Nothing while the test's file has unsaved edits, since the lines are those of the saved one. */
function offerFix(finding: Finding, root: string, { documents }: EditorSession): CodeAction[] {
  const { test } = finding;
  if (!test) return [];
  const file = path.join(root, test.file);
  const open = documents.all().find(({ uri }) => pathOf(uri) === file);
  if (open && open.getText() !== readText(file)) return [];
  const edits = test.insertions.map(({ line, text }) =>
    TextEdit.insert({ line: line - 1, character: 0 }, text),
  );
  const uri = open?.uri ?? uriOf(file);
  // The edit alone would leave the test unsaved in a tab that is out of sight.
  const command = { title: 'Show the test', command: SHOW_COMMAND, arguments: [uri, edits.at(-1)?.range] };
  return [{ ...fixOf(finding, `Add the offered test to ${test.file}`, uri, edits), command }];
}

/** The quick fixes for the findings about the change on the lines asked about. */
export async function reviewFixes(
  { range, textDocument: { uri } }: CodeActionParams,
  session: EditorSession,
): Promise<CodeAction[]> {
  const { documents, diagnostics } = session;
  const [document, file] = [documents.get(uri), pathOf(uri)];
  if (!document || !file) return [];
  const asked = [
    ...diagnostics.findingsOf('syntax', uri),
    ...diagnostics.findingsOf('execution', uri),
  ].filter(({ line }) => range.start.line <= line - 1 && line - 1 <= range.end.line);
  const [offers, waivers]: [CodeAction[], CodeAction[]] = [[], []];
  for (const finding of new Map(asked.map((each) => [`${each.kind} ${each.line}`, each])).values()) {
    const root = file.slice(0, -finding.file.length);
    offers.push(...offerFix(finding, root, session));
    if (isWaivable(finding.kind, readConfig(root))) waivers.push(...(await waiverFix(finding, document)));
  }
  return [...offers, ...waivers];
}
