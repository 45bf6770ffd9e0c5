import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { CloseAction, LanguageClient, RevealOutputChannelOn, State } from 'vscode-languageclient/node';
import type { ServerOptions } from '../server/protocol/messages';
import { SingleUnderline } from './single-underline';

export interface Launch {
  cli: string;
  log: vscode.LogOutputChannel;
  options: () => ServerOptions;
  onRunning: () => void;
  onGiveUp: () => void;
}

const MAX_RESTARTS = 4;

/** The server runs on VS Code's own Node.js, so the user needs none. */
export function createClient({ cli, log, options, onRunning, onGiveUp }: Launch): LanguageClient {
  const proxy = vscode.workspace.getConfiguration('http').get<string>('proxy');
  const underline = new SingleUnderline();
  const client: LanguageClient = new LanguageClient(
    'probative',
    'Probative',
    {
      command: process.execPath,
      args: [cli, 'lsp'],
      // Outside the project, which Windows could otherwise not rename or delete.
      options: { cwd: homedir(), env: { ...process.env, PROBATIVE_PROXY: proxy, ELECTRON_RUN_AS_NODE: '1' } },
    },
    {
      documentSelector: [
        { scheme: 'file' },
        { scheme: 'untitled' },
        { scheme: 'vscode-notebook-cell', language: 'python' },
      ],
      diagnosticCollectionName: 'probative',
      initializationOptions: options,
      middleware: { handleDiagnostics: underline.handleDiagnostics },
      outputChannel: log,
      revealOutputChannelOn: RevealOutputChannelOn.Never,
      errorHandler: {
        error: (...args) => defaults.error(...args),
        closed: async () => {
          const decision = await defaults.closed();
          if (decision.action === CloseAction.DoNotRestart) onGiveUp();
          return { ...decision, handled: true };
        },
      },
    },
  );
  const defaults = client.createDefaultErrorHandler(MAX_RESTARTS);
  client.onDidChangeState(({ newState }) => (newState === State.Running ? onRunning() : underline.forget()));
  return client;
}
