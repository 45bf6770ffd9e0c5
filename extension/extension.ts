import * as vscode from 'vscode';
import { registerAccessCommands } from './commands/access';
import { registerAgentCommands } from './commands/agents';
import { registerReplayCommands } from './commands/replay';
import { registerUpkeepCommands } from './commands/upkeep';
import { replaysOnSave, Server } from './server';
import { showContextKeys } from './views/context-keys';
import { showGutter } from './views/gutter';
import { showNotices } from './views/notices';
import { ReplayPanel } from './views/panel';
import { showSidebar } from './views/sidebar';
import { serveSnapshotFiles } from './views/snapshot-files';
import { showStatusBar } from './views/status-bar';
import { watchTasks } from './watch/tasks';
import { watchTerminals } from './watch/terminals';

let running: Server | undefined;

/** Another extension, such as a test, can await `idle()` to know that Probative has finished all its work. */
export function activate(context: vscode.ExtensionContext): { idle: () => Promise<void> } {
  const log = vscode.window.createOutputChannel('Probative', { log: true });
  const server = (running = new Server(context.asAbsolutePath('dist/probative.cjs'), log));
  const panel = new ReplayPanel(server, context.extensionUri);
  context.subscriptions.push(
    panel.subscriptions,
    watchTerminals(server, context.globalState),
    watchTasks(server),
    showContextKeys(server),
    showSidebar(server),
    showStatusBar(server),
    showGutter(server),
    showNotices(server, context.globalState),
    serveSnapshotFiles(server),
    registerReplayCommands(server, panel),
    registerAccessCommands(server, panel),
    registerUpkeepCommands(server),
    registerAgentCommands(server, (context.extension.packageJSON as { version: string }).version),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && server.tell('probative/refresh', {})),
    vscode.workspace.onDidChangeConfiguration(
      (change) =>
        change.affectsConfiguration('probative') &&
        server.tell('probative/replayOnSave', { isOn: replaysOnSave() }),
    ),
  );
  return { idle: () => server.ask('probative/idle', {}) };
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
