import * as vscode from 'vscode';
import type { FromPanel, ToPanel } from '../../media/messages';
import type { CheckId, ProjectState } from '../../server/protocol/messages';
import type { Server } from '../server';
import { fileUri } from './test-rows';
import { showDiff } from './snapshot-files';
import { notify } from './text';

const VIEW_TYPE = 'probative.replay';

/** One panel, which opens only when the user asks and shows one check at a time. */
export class ReplayPanel {
  private panel?: vscode.WebviewPanel;
  private shown?: CheckId;
  /** It comes from an earlier window. A check that was just asked for is not listed yet either, but will be. */
  private isRestored = false;
  private sentVersion?: string;
  private readonly assets: vscode.Uri;
  readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly extensionUri: vscode.Uri,
  ) {
    this.assets = vscode.Uri.joinPath(extensionUri, 'dist', 'media');
    this.subscriptions = vscode.Disposable.from(
      server.onDidChange(() => this.update()),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel, state: CheckId | undefined) => {
          [this.shown, this.isRestored] = [state, true];
          return Promise.resolve(this.adopt(panel));
        },
      }),
    );
  }

  /** The check that the user is looking at, if the panel is the active editor. */
  get focused(): CheckId | undefined {
    return this.panel?.active ? this.shown : undefined;
  }

  show(check: CheckId): void {
    [this.shown, this.isRestored] = [check, false];
    if (this.panel) this.panel.reveal();
    else {
      const column =
        vscode.window.visibleTextEditors.length > 0 ? vscode.ViewColumn.Two : vscode.ViewColumn.Active;
      this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, 'Replay', column, { enableFindWidget: true }));
    }
    this.update();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    panel.iconPath = vscode.Uri.joinPath(this.extensionUri, 'media', 'icon.png');
    panel.webview.options = { enableScripts: true, localResourceRoots: [this.assets] };
    panel.webview.html = pageOf(panel.webview, this.assets);
    panel.webview.onDidReceiveMessage((message: FromPanel) =>
      this.receive(message).catch((error: Error) => notify('error', error.message)),
    );
    panel.onDidDispose(() => (this.panel = undefined));
  }

  private update(): void {
    this.send().catch(this.server.logFault);
  }

  private async send(): Promise<void> {
    const { panel, shown } = this;
    if (!panel || !shown) return;
    const projectOf = (): ProjectState | undefined =>
      this.server.projects.find(({ root }) => root === shown.root);
    const version = reportVersion(shown, projectOf());
    const isListed = this.server.check(shown) !== undefined;
    const report =
      version === this.sentVersion || !isListed
        ? undefined
        : await this.server.ask('probative/report', shown);
    const [project, check] = [projectOf(), this.server.check(shown)];
    if (this.shown !== shown || this.panel !== panel || reportVersion(shown, project) !== version) return;
    if (!project || !check) {
      if (this.isRestored && project?.account) await panel.webview.postMessage('gone' satisfies ToPanel);
      return;
    }
    this.sentVersion = version;
    const { root, name, account, unsaved = false } = project;
    const isCounted = (account?.checkIds.includes(check.id) ?? false) && !check.hasGold;
    await panel.webview.postMessage({
      root,
      name,
      check,
      account,
      isCounted,
      unsaved,
      report,
    } satisfies ToPanel);
  }

  private async receive(message: FromPanel): Promise<unknown> {
    const check = this.shown;
    if (!check) return this.panel?.dispose();
    switch (message.type) {
      case 'ready':
        this.sentVersion = undefined;
        return this.send();
      case 'command':
        return vscode.commands.executeCommand(
          `probative.${message.command}`,
          ['replayLast', 'chooseChange'].includes(message.command) ? { root: check.root } : check,
        );
      case 'resplit':
        return this.show(
          await this.server.ask('probative/replay', {
            root: check.root,
            target: { id: check.id },
            sides: message.sides,
          }),
        );
      case 'diff':
        return showDiff(check, message.file);
      case 'open': {
        const place = new vscode.Position((message.line ?? 1) - 1, 0);
        const options = { selection: new vscode.Range(place, place), viewColumn: vscode.ViewColumn.One };
        return vscode.window.showTextDocument(fileUri(check.root, message.file), options);
      }
    }
  }
}

/** A report may be shown with the account's tests, so any check can change it. */
function reportVersion({ id }: CheckId, project: ProjectState | undefined): string {
  const { base, checkIds } = project?.account ?? {};
  return JSON.stringify([id, base, checkIds, project?.checks.map((check) => [check.reportedAt, check.base])]);
}

function pageOf(webview: vscode.Webview, assets: vscode.Uri): string {
  const asset = (name: string): string => webview.asWebviewUri(vscode.Uri.joinPath(assets, name)).toString();
  const nonce = crypto.randomUUID();
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src ${webview.cspSource}; script-src 'nonce-${nonce}'; base-uri 'none'; form-action 'none'">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Replay</title>
    <link rel="stylesheet" href="${asset('panel.css')}">
  </head>
  <body><script nonce="${nonce}" src="${asset('panel.js')}"></script></body>
</html>`;
}
