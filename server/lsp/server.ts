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
import { serveAccess } from './access-requests';
import { serveAgents } from './agent-requests';
import { serveChecks } from './check-requests';
import { Checkers } from './checkers';
import { watchCommands } from './commands';
import { affectsOthers, Dependencies } from './dependencies';
import { serveDependencies } from './dependency-requests';
import type { OpenProject } from './project';
import { Projects } from './projects';
import { ALLOW_COMMAND } from './quick-fixes';
import { Review } from './review';
import { ADD_TEST_COMMAND } from './review-fixes';
import { ReplaysOnSave } from './saves';
import { EditorSession } from './session';
import { LiveChecks } from './typing';
import { watchUnsaved } from './unsaved';
import { filesNamingDeleted, filesToRevisit, flaggedEarlier, noteFlagged, noteHead } from './unseen-changes';
import { pathOf } from './uris';

const BURST_MS = 300;

const CAPABILITIES: ServerCapabilities = {
  textDocumentSync: { openClose: true, change: TextDocumentSyncKind.Incremental, save: true },
  hoverProvider: true,
  codeActionProvider: { codeActionKinds: [CodeActionKind.QuickFix] },
  executeCommandProvider: { commands: [ALLOW_COMMAND, ADD_TEST_COMMAND] },
  workspace: { workspaceFolders: { supported: true, changeNotifications: true } },
};

export function serve(connection: Connection): void {
  logTo((line) => connection.console.log(line));
  const session = new EditorSession(connection);
  const { work } = session;
  const live = new LiveChecks(session);
  const checkers = new Checkers(session);
  const dependencies = new Dependencies(session, checkers, live);
  const projects = new Projects(session);
  const compareWithDisk = watchUnsaved(session, live, () => projects.publish());
  const review = new Review(session, projects, live);
  const saves = new ReplaysOnSave(session, projects);
  const folders = new Set<string>();
  let client: InitializeParams['capabilities'] = {};
  let opened: { uri: string }[] = [];

  const recheckFiles = work.batched<string>(BURST_MS, async (written) => {
    const importers = await fromProjects((project) => filesNamingDeleted(project, written));
    await dependencies.recheck([...written, ...importers], { written });
    if (written.some(affectsOthers)) recheckChange();
    await noteFindings();
  });
  // An install or a new setting can reveal findings in files that had none.
  const recheckChange = work.batched(BURST_MS, () => revisit());
  const recheckFlagged = work.batched(BURST_MS, () => dependencies.recheck());
  const reviewFiles = work.batched<string>(BURST_MS, (files) => {
    compareWithDisk(files);
    return review.filesChanged(files);
  });

  async function fromProjects(list: (project: OpenProject) => Promise<string[]>): Promise<string[]> {
    return (await Promise.all((await projects.all()).map(list))).flat();
  }

  async function noteFindings(): Promise<void> {
    for (const folder of checkers.folders) noteFlagged(folder.root, dependencies.filesWithFindings(folder));
    for (const project of await projects.all()) await noteHead(project);
  }

  /** Checks the changed files, which may have been written while no window was open, and the `flagged` ones. */
  async function revisit(flagged: string[] = []): Promise<void> {
    const files = [...flagged, ...(await fromProjects((project) => filesToRevisit(project, session)))];
    reviewFiles(files);
    dependencies.forgetClean();
    await dependencies.recheck(files, { flagged });
    await noteFindings();
  }

  function filesChanged(files: string[]): void {
    projects.filesChanged(files);
    reviewFiles(files);
    const outsideGit = files.filter((file) => !file.split(path.sep).includes('.git'));
    if (outsideGit.length === 0) return;
    recheckFiles(outsideGit);
    saves.filesChanged();
  }

  function refresh(mayHaveInstalled = false): void {
    (mayHaveInstalled ? recheckChange : recheckFlagged)();
    compareWithDisk();
    projects.filesChanged();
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
    void work.track(revisit([...folders].flatMap(flaggedEarlier)));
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
  session.onNotification('probative/refresh', () => refresh());
  session.onNotification('probative/replayOnSave', ({ isOn }) => {
    session.options.replayOnSave = isOn;
    saves.filesChanged();
  });
  session.onRequest('probative/idle', () =>
    work.done(async () => Promise.all((await projects.all()).map(({ service }) => service.idle()))),
  );
  serveDependencies(session, projects, checkers, dependencies);
  serveChecks(session, projects);
  serveAccess(projects);
  serveAgents(projects);
  watchCommands(session, projects, checkers, saves, refresh);
  connection.onShutdown(async () => {
    await noteFindings().catch(session.logFault);
    await Promise.all((await projects.all()).map(({ service }) => service.dispose()));
  });

  // One bad file must not end the session.
  process.on('unhandledRejection', session.logFault);
  connection.listen();
}

function pathsOf(items: { uri: string }[]): string[] {
  return items.flatMap(({ uri }) => pathOf(uri) ?? []).map((file) => path.resolve(file));
}
