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
import { logTo } from '../platform/log';
import type { ServerOptions } from '../protocol/messages';
import { serveAgents } from './agent-requests';
import { batched } from './batch';
import { serveChecks } from './check-requests';
import { Checkers } from './checkers';
import { watchCommands } from './commands';
import { Dependencies } from './dependencies';
import { serveDependencies } from './dependency-requests';
import { Projects } from './projects';
import { ALLOW_COMMAND } from './quick-fixes';
import { Review } from './review';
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
  logTo((line) => connection.console.log(line));
  const session = new Session(connection);
  const checkers = new Checkers(session);
  const dependencies = new Dependencies(session, checkers);
  const projects = new Projects(session);
  const review = new Review(session, projects);
  const folders = new Set<string>();
  let client: InitializeParams['capabilities'] = {};
  let opened: { uri: string }[] = [];

  const recheckFiles = batched<string>(
    BURST_MS,
    (files) => dependencies.filesChanged(files),
    session.logFault,
  );
  const recheckAll = batched(BURST_MS, () => dependencies.refresh(), session.logFault);

  const reviewFiles = batched<string>(BURST_MS, (files) => review.filesChanged(files), session.logFault);

  function filesChanged(files: string[]): void {
    projects.filesChanged(files);
    reviewFiles(files);
    const outsideGit = files.filter((file) => !file.split(path.sep).includes('.git'));
    if (outsideGit.length > 0) recheckFiles(outsideGit);
  }

  function refresh(): void {
    projects.filesChanged();
    recheckAll();
    reviewFiles();
  }

  function changeFolders(added: { uri: string }[], removed: { uri: string }[] = []): void {
    for (const folder of pathsOf(removed)) folders.delete(folder);
    for (const folder of pathsOf(added)) folders.add(folder);
    dependencies.setFolders([...folders]);
    projects.setFolders([...folders]);
  }

  connection.onInitialize(({ capabilities, initializationOptions, workspaceFolders, rootUri }) => {
    client = capabilities;
    Object.assign(session.options, initializationOptions as ServerOptions | undefined);
    opened = workspaceFolders ?? (rootUri ? [{ uri: rootUri }] : []);
    return { capabilities: CAPABILITIES, serverInfo: { name: 'Probative', version: manifest.version } };
  });

  connection.onInitialized(() => {
    changeFolders(opened);
    connection.console.info(
      `Probative ${manifest.version} serves ${[...folders].join(', ')} as process ${process.pid}.`,
    );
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
  session.onNotification('probative/refresh', refresh);
  session.onNotification(
    'probative/options',
    ({ replayScripts = false }) => (session.options.replayScripts = replayScripts),
  );
  serveDependencies(session, checkers, dependencies);
  serveChecks(session, projects);
  serveAgents(session, projects);
  watchCommands(session, projects, checkers, refresh);
  connection.onShutdown(async () => {
    await Promise.all((await projects.all()).map(({ service }) => service.dispose()));
  });

  // One bad file must not end the session.
  process.on('unhandledRejection', session.logFault);
  connection.listen();
}

function pathsOf(items: { uri: string }[]): string[] {
  return items.flatMap(({ uri }) => pathOf(uri) ?? []).map((file) => path.resolve(file));
}
