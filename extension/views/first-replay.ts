import type * as vscode from 'vscode';
import { isBusy, type Server } from '../server';
import { notify } from './text';

/** Says once for each repository what is happening, since its tests are being run again unasked. */
export function explainFirstReplay(server: Server, memory: vscode.Memento): vscode.Disposable {
  async function explain(root: string, name: string): Promise<void> {
    const choice = await notify(
      'information',
      `Probative runs each passing check of "${name}" again on the code from before the change. It works in a copy, which guards your files but is no security boundary: the tests reach the same ports and databases.`,
      'OK',
      'Turn Off for This Repository',
    );
    if (choice && choice !== 'OK') await server.ask('probative/setAutomatic', { root, automatic: false });
  }

  return server.onDidChange(() => {
    for (const { root, name, checks } of server.projects) {
      const key = `explainedReplay ${root}`;
      if (memory.get(key) || !checks.some((check) => isBusy(check) && check.source !== 'request')) continue;
      void memory.update(key, true);
      explain(root, name).catch(server.logFault);
    }
  });
}
