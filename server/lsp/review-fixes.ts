import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { CodeActionKind, TextEdit, type CodeAction, type CodeActionParams } from 'vscode-languageserver/node';
import { TextDocument } from 'vscode-languageserver-textdocument';
import { LANGUAGES } from '../languages';
import { UserError } from '../platform/errors';
import { readText } from '../platform/files';
import { readConfig } from '../project/config';
import { offeredTestOf } from '../protocol/account';
import type { Finding, OfferedTest } from '../protocol/findings';
import { SourceParser } from '../change/source/parser';
import { isWaivable, WAIVER_MARK } from '../questions/waivers';
import { diagnosticOf, REVIEW_FINDERS } from './diagnostics';
import { sameText } from './lines';
import type { OpenProject } from './project';
import type { Projects } from './projects';
import type { EditorSession } from './session';
import { pathOf, uriOf } from './uris';

export const ADD_TEST_COMMAND = 'probative.addOfferedTest';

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
  const edit = { changes: { [document.uri]: [comment] } };
  return [{ title, kind: CodeActionKind.QuickFix, diagnostics: [diagnosticOf(finding)], edit }];
}

function offerFix({ uri: root }: OpenProject, test: OfferedTest, about: Finding[]): CodeAction {
  const title = `Add the offered test to ${test.file}`;
  const command = { title, command: ADD_TEST_COMMAND, arguments: [{ root, test }] };
  return { title, kind: CodeActionKind.QuickFix, diagnostics: about.map(diagnosticOf), command };
}

/** Saves the test in its file and shows it. By default it is the test that was made from a script. */
export async function addOfferedTest(
  { connection, unsavedFiles }: EditorSession,
  project: OpenProject,
  test = project.present && offeredTestOf(project.present.account),
): Promise<void> {
  if (!test || !project.present) throw new UserError('The code has changed, so no test is on offer.');
  const file = path.join(project.shownRoot, test.file);
  const [uri, saved] = [uriOf(file), readText(file) ?? ''];
  // The test's place is given by the lines of the file as it was replayed.
  if (unsavedFiles.has(file) || !sameText(saved, await project.textAt(project.present.snapshot, test.file)))
    throw new UserError(
      `${test.file} has changed since the test was offered. Save it and run the tests again.`,
    );
  if (saved && !readFileSync(file).equals(Buffer.from(saved)))
    throw new UserError(`${test.file} is not plain UTF-8. Copy the test from the replay panel.`);
  const edits = test.insertions.map(({ line, text }) =>
    TextEdit.insert({ line: line - 1, character: 0 }, text),
  );
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, TextDocument.applyEdits(TextDocument.create(uri, '', 0, saved), edits));
  await connection.window.showDocument({ uri, takeFocus: true, selection: edits.at(-1)?.range });
}

/** The quick fixes for the findings about the change on the lines asked about, and for a script that a test was made from. */
export async function reviewFixes(
  { range, textDocument: { uri } }: CodeActionParams,
  { documents, diagnostics }: EditorSession,
  projects: Projects,
): Promise<CodeAction[]> {
  const [document, found] = [documents.get(uri), await projects.holding(pathOf(uri))];
  if (!document || !found) return [];
  const { project, inner } = found;
  const asked = diagnostics
    .findingsOf(REVIEW_FINDERS, uri)
    .filter(({ line }) => range.start.line <= line - 1 && line - 1 <= range.end.line);
  const account = project.present?.account;
  const ofScript =
    account && offeredTestOf({ ...account, tests: account.tests.filter(({ file }) => file === inner) });
  const fixes = [ofScript, ...asked.map(({ test }) => test)].flatMap((test) =>
    test ? offerFix(project, test, asked) : [],
  );
  for (const finding of new Map(asked.map((each) => [`${each.kind} ${each.line}`, each])).values()) {
    if (isWaivable(finding.kind, readConfig(project.repository.root)))
      fixes.push(...(await waiverFix(finding, document)));
  }
  return fixes;
}
