import { Range } from 'vscode-languageserver/node';
import type { Finding } from '../protocol/findings';
import type { Checkers } from './checkers';
import type { Dependencies } from './dependencies';
import { ALLOW_COMMAND, allowName, quickFixes } from './quick-fixes';
import type { EditorSession } from './session';
import { reviewFixes, SHOW_COMMAND } from './review-fixes';

export function serveDependencies(
  session: EditorSession,
  checkers: Checkers,
  dependencies: Dependencies,
): void {
  const { connection, documents, diagnostics } = session;

  connection.onHover(async ({ textDocument, position }) => {
    const document = documents.get(textDocument.uri);
    return document && dependencies.hover(document, position).catch(() => undefined);
  });

  connection.onCodeAction(async (params) => [
    ...quickFixes(params, diagnostics.findingsOf('dependencies', params.textDocument.uri)),
    ...(await reviewFixes(params, session)),
  ]);

  connection.onExecuteCommand(async ({ command, arguments: [uri, detail] = [] }) => {
    if (command === SHOW_COMMAND) {
      const selection = Range.is(detail) ? detail : undefined;
      return void (await connection.window.showDocument({ uri: String(uri), takeFocus: true, selection }));
    }
    const document = documents.get(String(uri));
    const checker = document && checkers.folderOf(checkers.fileOf(document))?.checker;
    if (command !== ALLOW_COMMAND || !checker || typeof detail !== 'string') return;
    allowName(checker.configFile, detail);
    await dependencies.refresh();
  });

  session.onRequest('probative/checkWorkspace', async () => {
    const progress = await connection.window.createWorkDoneProgress();
    const abort = new AbortController();
    progress.token.onCancellationRequested(() => abort.abort());
    progress.begin('Checking the workspace', 0, undefined, true);
    let shown = 0;
    const onProgress = (done: number, total: number): void => {
      const percent = Math.floor((100 * done) / total);
      if (percent !== shown) progress.report((shown = percent), `${done} of ${total} files`);
    };
    try {
      return tally(await dependencies.checkWorkspace({ onProgress, signal: abort.signal }));
    } catch (error) {
      if (abort.signal.aborted) return null;
      throw error;
    } finally {
      progress.done();
    }
  });
}

function tally(findings: Finding[]): { errors: number; warnings: number; unverified: number } {
  return {
    errors: findings.filter(({ severity }) => severity === 'error').length,
    warnings: findings.filter(({ severity }) => severity === 'warning').length,
    unverified: findings.filter(({ kind }) => kind === 'unverified').length,
  };
}
