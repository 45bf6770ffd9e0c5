import type { OfferedTest } from '../protocol/findings';
import type { Checkers } from './checkers';
import type { Dependencies } from './dependencies';
import { DEPENDENCY_FINDERS } from './diagnostics';
import type { Projects } from './projects';
import { ALLOW_COMMAND, allowName, quickFixes } from './quick-fixes';
import type { EditorSession } from './session';
import { ADD_TEST_COMMAND, addOfferedTest, reviewFixes } from './review-fixes';

export function serveDependencies(
  session: EditorSession,
  projects: Projects,
  checkers: Checkers,
  dependencies: Dependencies,
): void {
  const { connection, documents, diagnostics } = session;

  connection.onHover(async ({ textDocument, position }) => {
    const document = documents.get(textDocument.uri);
    return document && dependencies.hover(document, position).catch(() => undefined);
  });

  connection.onCodeAction(async (params) => [
    ...quickFixes(params, diagnostics.findingsOf(DEPENDENCY_FINDERS, params.textDocument.uri)),
    ...(await reviewFixes(params, session, projects)),
  ]);

  connection.onExecuteCommand(async ({ command, arguments: [subject, detail] = [] }) => {
    if (command === ADD_TEST_COMMAND) {
      const { root, test } = subject as { root: string; test?: OfferedTest };
      const add = async (): Promise<void> => addOfferedTest(session, await projects.at(root), test);
      return add().catch((error: Error) => connection.window.showErrorMessage(error.message));
    }
    const document = documents.get(String(subject));
    const checker = document && checkers.folderOf(checkers.fileOf(document))?.checker;
    if (command !== ALLOW_COMMAND || !checker || typeof detail !== 'string') return;
    allowName(checker.configFile, detail);
    await dependencies.recheck();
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
      const found = await dependencies.checkWorkspace({ onProgress, signal: abort.signal });
      const count = (what: string): number =>
        found.filter(({ severity, kind }) => severity === what || kind === what).length;
      return { errors: count('error'), warnings: count('warning'), unverified: count('unverified') };
    } catch (error) {
      if (abort.signal.aborted) return null;
      throw error;
    } finally {
      progress.done();
    }
  });
}
