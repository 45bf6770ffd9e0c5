import type * as vscode from 'vscode';
import { NO_BARRIER_WARNING } from '../../server/protocol/access';
import { isBusy, type Server } from '../server';
import { notify } from './text';

/** Says once for each repository what is happening, since its tests are being run again unasked. */
export function explainFirstReplay(server: Server, memory: vscode.Memento): vscode.Disposable {
  async function explain(root: string, name: string): Promise<void> {
    const choice = await notify(
      'information',
      `Probative runs each passing check of "${name}" again on the code from before the change. Each run is isolated from your files and services. That guards against accidents, and is no security boundary.`,
      'OK',
      'Turn Off for This Repository',
    );
    if (choice && choice !== 'OK') await server.ask('probative/setAutomatic', { root, automatic: false });
  }

  return server.onDidChange(() => {
    for (const { root, name, checks, withoutBarrier } of server.projects) {
      // Without a barrier the user has been asked instead.
      if (withoutBarrier) continue;
      const key = `explainedReplay ${root}`;
      if (memory.get(key) || !checks.some((check) => isBusy(check) && check.source !== 'request')) continue;
      void memory.update(key, true);
      explain(root, name).catch(server.logFault);
    }
  });
}

/** Where there is no barrier, asks once for each repository whether its tests may be replayed unasked. */
export function askWithoutBarrier(server: Server, memory: vscode.Memento): vscode.Disposable {
  async function ask(root: string, name: string, id: string): Promise<void> {
    const choice = await notify(
      'warning',
      `Probative can run the passing tests of "${name}" again on the code from before the change, but this system can't isolate those runs. ${NO_BARRIER_WARNING}`,
      'Replay Automatically',
      'Only on Request',
    );
    if (!choice) return;
    const isAllowed = choice === 'Replay Automatically';
    await server.ask('probative/setWithoutBarrier', { root, isAllowed });
    if (isAllowed) await server.ask('probative/replay', { root, target: { id } });
  }

  return server.onDidChange(() => {
    for (const { root, name, checks, withoutBarrier } of server.projects) {
      const key = `askedWithoutBarrier ${root}`;
      const withheld = checks.find(({ lacksBarrier }) => lacksBarrier === 'tests');
      if (withoutBarrier !== 'unasked' || !withheld || memory.get(key)) continue;
      void memory.update(key, true);
      ask(root, name, withheld.id).catch((error: Error) => notify('error', error.message));
    }
  });
}
