import path from 'node:path';
import * as vscode from 'vscode';
import type { CheckId, Requests } from '../../server/protocol/messages';
import type { Server } from '../server';

const SCHEME = 'probative';

type FileAt = Requests['probative/fileAt'][0];

/** Read-only documents that show a file as a replay saw it. */
export function serveSnapshotFiles(server: Server): vscode.Disposable {
  return vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
    provideTextDocumentContent: (uri) => server.ask('probative/fileAt', JSON.parse(uri.query) as FileAt),
  });
}

export async function showDiff(check: CheckId, file: string): Promise<void> {
  const uriOf = (side: FileAt['side']): vscode.Uri =>
    vscode.Uri.from({ scheme: SCHEME, path: `/${file}`, query: JSON.stringify({ ...check, file, side }) });
  const title = `${path.posix.basename(file)} (before ↔ with the change)`;
  await vscode.commands.executeCommand('vscode.diff', uriOf('base'), uriOf('candidate'), title, {
    viewColumn: vscode.ViewColumn.One,
  });
}
