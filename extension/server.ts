import * as vscode from 'vscode';
import type { LanguageClient } from 'vscode-languageclient/node';
import type { CheckSummary } from '../server/protocol/checks';
import type {
  CheckId,
  ClientNotifications,
  InstallWarning,
  ProjectState,
  Requests,
} from '../server/protocol/messages';

/** The language server, and the last that it said of the open projects. */
export class Server {
  projects: ProjectState[] = [];
  /** It could not start or kept crashing, and waits for the user. */
  stopped = false;

  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changes.event;
  onInstallWarning?: (warning: InstallWarning) => Promise<void>;
  private client: Promise<LanguageClient>;

  constructor(
    readonly cli: string,
    readonly log: vscode.LogOutputChannel,
  ) {
    this.client = this.start();
  }

  async ask<M extends keyof Requests>(method: M, params: Requests[M][0]): Promise<Requests[M][1]> {
    if (this.stopped) throw new Error('The server has stopped. Run "Probative: Restart Server".');
    return (await this.client).sendRequest(method, params);
  }

  tell<M extends keyof ClientNotifications>(method: M, params: ClientNotifications[M]): void {
    if (this.stopped) return;
    this.client.then((client) => client.sendNotification(method, params)).catch(this.logFault);
  }

  check({ root, id }: CheckId): CheckSummary | undefined {
    return this.projects.find((project) => project.root === root)?.checks.find((check) => check.id === id);
  }

  /** The innermost project that holds `uri`. */
  projectOf(uri: vscode.Uri | undefined): ProjectState | undefined {
    return this.projects
      .filter(({ root }) => `${uri?.toString()}/`.startsWith(root.replace(/\/?$/, '/')))
      .sort((a, b) => b.root.length - a.root.length)[0];
  }

  async restart(): Promise<void> {
    this.client = this.stop().then(() => this.start());
    await this.client;
  }

  async stop(): Promise<void> {
    await (await this.client).dispose().catch(this.logFault);
  }

  readonly logFault = (error: unknown): void => this.log.error(String(error));

  private async start(): Promise<LanguageClient> {
    // The client library takes longer to load than all the rest, so it gets a turn of its own.
    await new Promise(setImmediate);
    const { createClient } = await import('./client');
    const client = createClient({
      cli: this.cli,
      log: this.log,
      options: () => ({ trusted: vscode.workspace.isTrusted, replayOnSave: replaysOnSave() }),
      onRunning: () => this.update(this.projects, false),
      onGiveUp: () => this.update([], true),
    });
    client.onNotification('probative/projectsChanged', (sent: { projects: ProjectState[] }) =>
      this.update(sent.projects, false),
    );
    client.onNotification('probative/installWarning', (warning: InstallWarning) =>
      this.onInstallWarning?.(warning),
    );
    await client.start().catch(() => this.update([], true));
    return client;
  }

  private update(projects: ProjectState[], stopped: boolean): void {
    this.projects = projects;
    this.stopped = stopped;
    this.changes.fire();
  }
}

/** The setting `probative.replayOnSave`. */
export const replaysOnSave = (): boolean =>
  vscode.workspace.getConfiguration('probative').get('replayOnSave', false);
