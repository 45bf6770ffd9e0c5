import * as vscode from 'vscode';
import { registerAccessCommands } from './commands/access';
import { registerAgentCommands } from './commands/agents';
import { registerReplayCommands } from './commands/replay';
import { registerUpkeepCommands } from './commands/upkeep';
import { Server } from './server';
import { offerAgents } from './views/agent-offer';
import { showContextKeys } from './views/context-keys';
import { askWithoutBarrier, explainFirstReplay } from './views/first-replay';
import { showGutter } from './views/gutter';
import { ReplayPanel } from './views/panel';
import { registerPrompts } from './views/prompts';
import { showSidebar } from './views/sidebar';
import { serveSnapshotFiles } from './views/snapshot-files';
import { showStatusBar } from './views/status-bar';
import { watchTasks } from './watch/tasks';
import { watchTerminals } from './watch/terminals';

let running: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const log = vscode.window.createOutputChannel('Probative', { log: true });
  const server = (running = new Server(context.asAbsolutePath('dist/probative.cjs'), log));
  const panel = new ReplayPanel(server, context.extensionUri);
  context.subscriptions.push(
    panel,
    watchTerminals(server, context.globalState),
    watchTasks(server),
    registerPrompts(),
    showContextKeys(server),
    showSidebar(server),
    showStatusBar(server),
    showGutter(server),
    explainFirstReplay(server, context.globalState),
    askWithoutBarrier(server, context.globalState),
    offerAgents(server, context.globalState),
    serveSnapshotFiles(server),
    registerReplayCommands(server, panel),
    registerAccessCommands(server, panel),
    registerUpkeepCommands(server),
    registerAgentCommands(server, (context.extension.packageJSON as { version: string }).version),
    vscode.workspace.onDidGrantWorkspaceTrust(() => server.restart()),
    vscode.window.onDidChangeWindowState(({ focused }) => focused && server.tell('probative/refresh', {})),
  );
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}
