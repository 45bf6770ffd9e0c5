import path from 'node:path';
import {
  CodeActionKind,
  DidChangeWatchedFilesNotification,
  TextDocumentSyncKind,
  type Connection,
  type InitializeParams,
  type ServerCapabilities,
} from 'vscode-languageserver/node';
import manifest from '../../package.json';
import type { ServerOptions } from '../protocol/messages';
import { batched } from './batch';
import { watchCommands } from './commands';
import { Dependencies } from './dependencies';
import { serveDependencies } from './dependency-requests';
import { ALLOW_COMMAND } from './quick-fixes';
import { Session } from './session';
import { pathOf } from './uris';

const BURST_MS = 300;

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  executeCommandProvider: { commands: [ALLOW_COMMAND] },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

export function serve(connection: Connection): void {
  const session = new Session(connection);
  const dependencies = new Dependencies(session);
  const folders = new Set<string>();
  let client: InitializeParams['capabilities'] = {};

  const filesChanged = batched<string>(
    BURST_MS,
    (files) => dependencies.filesChanged(files),
    session.logFault,
  );
  const refresh = batched(BURST_MS, () => dependencies.refresh(), session.logFault);

  function changeFolders(added: { uri: string }[], removed: { uri: string }[] = []): void {
    for (const folder of pathsOf(removed)) folders.delete(folder);
    for (const folder of pathsOf(added)) folders.add(folder);
    dependencies.setFolders([...folders]);
  }

  connection.onInitialize(({ capabilities, initializationOptions, workspaceFolders, rootUri }) => {
    client = capabilities;
    Object.assign(session.options, initializationOptions as ServerOptions | undefined);
    changeFolders(workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []));
    return { capabilities: CAPABILITIES, serverInfo: { name: 'Probative', version: manifest.version } };
  });

  connection.onInitialized(() => {
    if (client.workspace?.workspaceFolders) {
      connection.workspace.onDidChangeWorkspaceFolders(({ added, removed }) => changeFolders(added, removed));
    }
    if (client.workspace?.didChangeWatchedFiles?.dynamicRegistration) {
      connection.client
        .register(DidChangeWatchedFilesNotification.type, { watchers: [{ globPattern: '**/*' }] })
        .catch(session.logFault);
    }
  });

  connection.onDidChangeWatchedFiles(({ changes }) => filesChanged(pathsOf(changes)));
  // For editors that watch no files.
  session.documents.onDidSave(({ document }) => filesChanged(pathsOf([document])));
  session.onNotification('probative/refresh', () => refresh());
  session.onNotification(
    'probative/options',
    ({ replayScripts = false }) => (session.options.replayScripts = replayScripts),
  );
  serveDependencies(session, dependencies);
  watchCommands(session, dependencies, refresh);

  // One bad file must not end the session.
  process.on('unhandledRejection', session.logFault);
  connection.listen();
}

function pathsOf(items: { uri: string }[]): string[] {
  return items.flatMap(({ uri }) => pathOf(uri) ?? []).map((file) => path.resolve(file));
}
