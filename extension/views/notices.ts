// What the user is told or asked only once.
import * as vscode from 'vscode';
import { NO_BARRIER_WARNING } from '../../server/protocol/access';
import type { ProjectState } from '../../server/protocol/messages';
import { isBusy } from '../../server/protocol/checks';
import type { Server } from '../server';
import { isListening } from './agent-rows';
import { notify } from './text';

const OFFERED = 'offeredAgents';

export function showNotices(server: Server, memory: vscode.Memento): vscode.Disposable {
  function isFirstTime(key: string): boolean {
    if (memory.get(key)) return false;
    void memory.update(key, true);
    return true;
  }

  /** Says what is happening, since the repository's tests are being run again unasked. */
  async function explainFirstReplay({ root, name, checks }: ProjectState): Promise<void> {
    const hasBegun = checks.some((check) => isBusy(check) && check.source !== 'request');
    if (!hasBegun || !isFirstTime(`explainedReplay ${root}`)) return;
    const choice = await notify(
      'information',
      `Probative is running the tests of "${name}" again on the code from before the change. Each run is isolated from your files and services. That guards against accidents, and is no security boundary.`,
      'OK',
      'Turn Off for This Repository',
    );
    if (choice && choice !== 'OK') await server.ask('probative/setAutomatic', { root, automatic: false });
  }

  async function askWithoutBarrier({ root, name, checks, withoutBarrier }: ProjectState): Promise<void> {
    const id = checks.find(({ lacksBarrier }) => lacksBarrier === 'tests')?.id;
    if (withoutBarrier !== 'unasked' || !id || !isFirstTime(`askedWithoutBarrier ${root}`)) return;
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

  /** Without its hooks, most of an agent's runs are never seen. */
  async function offerAgents({ root, agents = [] }: ProjectState): Promise<void> {
    const offered = memory.get<string[]>(OFFERED, []);
    const fresh = agents.filter((agent) => agent.found && !isListening(agent) && !offered.includes(agent.id));
    if (fresh.length === 0) return;
    void memory.update(OFFERED, [...offered, ...fresh.map(({ id }) => id)]);
    const names = new Intl.ListFormat('en').format(fresh.map(({ label }) => label));
    const message = `Probative found ${names}. It sees an agent's test runs only through the agent's hooks.`;
    const subject = { root, id: fresh.length === 1 ? fresh[0]?.id : undefined };
    if (await notify('information', message, 'Connect…'))
      await vscode.commands.executeCommand('probative.connectAgent', subject);
  }

  return server.onDidChange(() => {
    for (const project of server.projects)
      for (const notice of [project.withoutBarrier ? askWithoutBarrier : explainFirstReplay, offerAgents])
        notice(project).catch((error: Error) => notify('error', error.message));
  });
}
