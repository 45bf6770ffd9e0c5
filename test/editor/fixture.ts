import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Page } from 'playwright-core';
import { afterAll, beforeAll, beforeEach, onTestFinished, vi, type TestContext } from 'vitest';
import { isAlive } from '../../server/platform/process';
import { registryEnvironment } from '../support/registry';
import { cacheHome, writeFiles } from '../support/scratch';
import { processesWithHome } from '../support/untouched';
import { findEditor, type Editor } from './launch';
import { eventually, workbench } from './workbench';

/** One VS Code for all the tests of a file. Its user's registries are a loopback server that has no package. */
export function sharedEditor({ askForTrust = false, variables = {} } = {}) {
  // A story has dozens of steps, and each has its own limit.
  vi.setConfig({ testTimeout: 900_000 });
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'probative-editor-')));
  const pages: Page[] = [];
  const registry = http.createServer((_request, response) => {
    response.writeHead(404, { 'content-type': 'application/json' }).end('{"error":"Not found"}');
  });
  let editor: Editor | undefined;
  let env: NodeJS.ProcessEnv;

  beforeAll(async () => {
    await new Promise<void>((resolve) => registry.listen(0, '127.0.0.1', resolve));
    env = registryEnvironment(`http://127.0.0.1:${(registry.address() as AddressInfo).port}`, home);
    Object.assign(env, {
      POWERSHELL_UPDATECHECK: 'Off',
      POWERSHELL_TELEMETRY_OPTOUT: '1',
      npm_config_update_notifier: 'false',
      XDG_DATA_HOME: path.join(home, 'data'),
      // Beside a hidden cache there is a second one in /var/tmp, which every other test shares.
      XDG_CACHE_HOME: cacheHome(path.join(home, 'cache')),
      ...variables,
    });
    writeFiles(home, { '.bashrc': "PS1='$ '\n", '.zshrc': '' });
    editor = await (await findEditor())?.({ home, env, askForTrust });
  });

  beforeEach((context) => {
    if (!editor) context.skip('needs VS Code, or code-server and Chromium');
  });

  afterAll(async () => {
    await editor?.close();
    registry.close().closeAllConnections();
    // VS Code's last processes write their logs as they end.
    while (processesWithHome(home).length > 0) await sleep(100);
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  function extensionLog() {
    const files = fs.readdirSync(editor!.profile, { recursive: true, encoding: 'utf8' });
    const logs = files.filter((file) => file.endsWith('Probative.log'));
    return logs.map((file) => fs.readFileSync(path.join(editor!.profile, file), 'utf8')).join('');
  }

  /** The language servers that are running, by process id. */
  function servers() {
    return [...extensionLog().matchAll(/as process (\d+)/g)].map(([, pid]) => Number(pid)).filter(isAlive);
  }

  /** A server that is still at work would write into the project while it is being removed. */
  async function closeWindows({ task }: TestContext) {
    for (const page of pages.splice(0)) {
      if (task.result?.state === 'fail') {
        const picture = path.join(os.tmpdir(), `probative-failed-${Date.now()}.png`);
        await page.screenshot({ path: picture });
        console.error(`The window as it was: ${picture}\n${extensionLog().replace(/^\tat .*\n/gm, '')}`);
      }
      await page.close();
    }
    await eventually(servers).toEqual([]);
  }

  /** A window that closes when the test ends. */
  async function open(target: string) {
    pages.push(await editor!.open(target));
    onTestFinished(closeWindows);
    return workbench(pages.at(-1)!);
  }

  return {
    servers,
    env: () => env,
    open,
    /** A window with the sidebar and a terminal open. */
    async start(target: string) {
      const window = await open(target);
      await window.ready();
      await window.showSidebar();
      await window.openTerminal();
      return window;
    },
  };
}
