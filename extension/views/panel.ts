import * as vscode from 'vscode';
import type { FromPanel, ToPanel } from '../../media/messages';
import type { CheckSummary } from '../../server/protocol/checks';
import type { CheckId } from '../../server/protocol/messages';
import type { Server } from '../server';
import { fileUri } from './check-rows';
import { showDiff } from './snapshot-files';
import { notify } from './text';

const VIEW_TYPE = 'probative.replay';

/** One panel, which opens only when the user asks and shows one check at a time. */
export class ReplayPanel implements vscode.Disposable {
  private panel?: vscode.WebviewPanel;
  private shown?: CheckId;
  private sentVersion?: string;
  private readonly assets: vscode.Uri;
  private readonly subscriptions: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly extensionUri: vscode.Uri,
  ) {
    this.assets = vscode.Uri.joinPath(extensionUri, 'dist', 'media');
    this.subscriptions = vscode.Disposable.from(
      server.onDidChange(() => this.update()),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel, state: CheckId | undefined) => {
          this.shown = state;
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
    this.shown = check;
    if (this.panel) this.panel.reveal();
    else {
      const column =
        vscode.window.visibleTextEditors.length > 0 ? vscode.ViewColumn.Two : vscode.ViewColumn.Active;
      this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, 'Replay', column, { enableFindWidget: true }));
    }
    this.update();
  }

  dispose(): void {
    this.subscriptions.dispose();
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
    const check = shown && this.server.check(shown);
    if (!panel || !check) return;
    const version = reportVersion(check);
    const report =
      version === this.sentVersion ? undefined : await this.server.ask('probative/report', shown);
    const latest = this.server.check(shown);
    if (this.shown !== shown || this.panel !== panel || !latest || reportVersion(latest) !== version) return;
    this.sentVersion = version;
    await panel.webview.postMessage({ root: shown.root, check: latest, report } satisfies ToPanel);
  }

  private async receive(message: FromPanel): Promise<unknown> {
    const check = this.shown;
    if (!check) return this.panel?.dispose();
    switch (message.type) {
      case 'ready':
        this.sentVersion = undefined;
        return this.send();
      case 'command':
        return vscode.commands.executeCommand(`probative.${message.command}`, check);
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

function reportVersion({ id, reportedAt }: CheckSummary): string {
  return `${id} ${reportedAt}`;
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
