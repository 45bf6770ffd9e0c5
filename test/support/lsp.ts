import { spawn } from 'node:child_process';
import { once } from 'node:events';
import path from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { createMessageConnection, type Diagnostic, type Range } from 'vscode-languageserver/node';
import { URI } from 'vscode-uri';
import { CLI, scratchFolder } from './scratch';

/** For what `idle` can't wait for: the work of another process, or a state that passes. */
export const soon = <T>(look: () => Promise<T> | T) =>
  expect.poll(look, { timeout: process.env.CI ? 120_000 : 40_000, interval: 50 });

/** An editor that talks to `probative lsp` over standard input and output until the test ends. */
export async function startLanguageServer(roots: string[], env: NodeJS.ProcessEnv, options?: object) {
  // A server that starts points the user's connected agents at itself.
  const own = { ...env, XDG_DATA_HOME: scratchFolder() };
  const child = spawn(process.execPath, [CLI, 'lsp', '--stdio'], {
    env: own,
    stdio: ['pipe', 'pipe', 'inherit'],
  });
  const exited = once(child, 'exit');
  const connection = createMessageConnection(child.stdout, child.stdin);
  const published = new Map<string, Diagnostic[]>();
  const heard: Record<string, any[]> = {}; // eslint-disable-line @typescript-eslint/no-explicit-any
  connection.onNotification((method, params) => void (heard[method] ??= []).push(params));
  connection.onNotification(
    'textDocument/publishDiagnostics',
    ({ uri, diagnostics }) => void published.set(uri, diagnostics),
  );
  connection.onRequest(() => null);
  connection.listen();
  onTestFinished(async () => {
    child.stdin.end();
    await exited;
    connection.dispose();
  });

  const uriOf = (file: string) =>
    /^(untitled|vscode-notebook-cell):/.test(file) ? file : URI.file(path.resolve(roots[0], file)).toString();
  const workspaceFolders = roots.map((root) => ({ uri: uriOf(root), name: path.basename(root) }));
  await connection.sendRequest('initialize', {
    processId: null,
    capabilities: {},
    workspaceFolders,
    initializationOptions: options,
  });
  await connection.sendNotification('initialized', {});
  let version = 0;
  let runs = 0;
  const tell = (method: string, params: object) => connection.sendNotification(method, params);

  return {
    /** Resolves when the server has finished all its work, and has published the results. */
    idle: () => connection.sendRequest('probative/idle', {}),
    child,
    exited,
    uriOf,
    tell,
    ask: (method: string, params: object = {}): Promise<any> => connection.sendRequest(method, params), // eslint-disable-line @typescript-eslint/no-explicit-any
    heard: (method: string) => heard[method] ?? [],
    diagnostics: (file: string) => published.get(uriOf(file)),
    /** Each as `line:kind`, with lines from 1. Nothing until the server has spoken of the file. */
    findings: (file: string) =>
      published.get(uriOf(file))?.map(({ range, code }) => `${range.start.line + 1}:${code}`),
    open: (file: string, text: string, languageId = 'javascript') =>
      tell('textDocument/didOpen', {
        textDocument: { uri: uriOf(file), languageId, version: ++version, text },
      }),
    edit: (file: string, text: string, range?: Range) =>
      tell('textDocument/didChange', {
        textDocument: { uri: uriOf(file), version: ++version },
        contentChanges: [{ range, text }],
      }),
    close: (file: string) => tell('textDocument/didClose', { textDocument: { uri: uriOf(file) } }),
    written: (...files: string[]) =>
      tell('workspace/didChangeWatchedFiles', {
        changes: files.map((file) => ({ uri: uriOf(file), type: 2 })),
      }),
    /** Reports a command as the extension does for a terminal. Gives the function that reports its end. */
    async startCommand(line: string, { directory = roots[0], variables = {}, shell = 'bash' } = {}) {
      const run = ++runs;
      await tell('probative/commandStarted', { run, source: 'terminal', line, directory, variables, shell });
      return (exitCode?: number, unconfirmed = false) =>
        tell('probative/commandEnded', { run, line, exitCode, unconfirmed });
    },
  };
}
