// Offers Probative's MCP server to the editor's own agents.
import * as vscode from 'vscode';

/** Cursor has this in place of VS Code's API. */
interface CursorMcp {
  registerServer(config: { name: string; server: { command: string; args: string[]; env: object } }): void;
  unregisterServer(name: string): void;
}

const env = { ELECTRON_RUN_AS_NODE: '1' };

export function offerMcpServer(cli: string, version: string): vscode.Disposable {
  const changes = new vscode.EventEmitter<void>();
  const argumentsNow = (): string[] | undefined => {
    const folder = vscode.workspace.workspaceFolders?.[0]?.uri.fsPath;
    return folder && vscode.workspace.isTrusted ? [cli, 'mcp', folder] : undefined;
  };
  const disposables = [
    vscode.workspace.onDidGrantWorkspaceTrust(() => changes.fire()),
    vscode.workspace.onDidChangeWorkspaceFolders(() => changes.fire()),
  ];
  const cursor = (vscode as { cursor?: { mcp?: CursorMcp } }).cursor?.mcp;
  if (cursor) {
    changes.event(() => {
      const args = argumentsNow();
      cursor.unregisterServer('probative');
      if (args)
        cursor.registerServer({ name: 'probative', server: { command: process.execPath, args, env } });
    });
    changes.fire();
  } else if (typeof vscode.lm?.registerMcpServerDefinitionProvider === 'function') {
    disposables.push(
      vscode.lm.registerMcpServerDefinitionProvider('probative', {
        onDidChangeMcpServerDefinitions: changes.event,
        provideMcpServerDefinitions() {
          const args = argumentsNow();
          return args
            ? [new vscode.McpStdioServerDefinition('Probative', process.execPath, args, env, version)]
            : [];
        },
      }),
    );
  }
  return vscode.Disposable.from(changes, ...disposables);
}
