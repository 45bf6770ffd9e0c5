import fs from 'node:fs';
import http from 'node:http';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll, beforeEach, onTestFailed, onTestFinished } from 'vitest';
import { registryEnvironment } from '../support/registry';
import { writeFiles } from '../support/scratch';
import { findEditor, type Editor } from './launch';
import { workbench } from './workbench';

/** One VS Code for all the tests of a file. Its user's registries are a loopback server that has no package. */
export function sharedEditor({ askForTrust = false } = {}) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'probative-editor-')));
  const asked: string[] = [];
  const registry = http.createServer((request, response) => {
    asked.push(request.url ?? '');
    response.writeHead(404, { 'content-type': 'application/json' }).end('{"error":"Not found"}');
  });
  let editor: Editor | undefined;
  let env: NodeJS.ProcessEnv;

  beforeAll(async () => {
    await new Promise<void>((resolve) => registry.listen(0, '127.0.0.1', resolve));
    env = registryEnvironment(`http://127.0.0.1:${(registry.address() as AddressInfo).port}`, home);
    Object.assign(env, { npm_config_update_notifier: 'false' });
    writeFiles(home, { '.bashrc': "PS1='$ '\n" });
    editor = await (await findEditor())?.({ home, env, askForTrust });
  });

  beforeEach((context) => {
    if (!editor) context.skip('needs VS Code, or code-server and Chromium');
  });

  afterAll(async () => {
    await editor?.close();
    registry.close().closeAllConnections();
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  });

  function extensionLog() {
    const files = fs.readdirSync(editor!.profile, { recursive: true, encoding: 'utf8' });
    const logs = files.filter((file) => file.endsWith('Probative.log'));
    return logs
      .sort()
      .map((file) => fs.readFileSync(path.join(editor!.profile, file), 'utf8'))
      .join('');
  }

  return {
    asked,
    extensionLog,
    env: () => env,
    /** A window that closes when the test ends. */
    async open(target: string) {
      const page = await editor!.open(target);
      onTestFailed(() => console.error(extensionLog()));
      onTestFinished(async ({ task }) => {
        if (task.result?.state === 'fail')
          await page.screenshot({ path: path.join(os.tmpdir(), `probative-failed-${task.id}.png`) });
        await page.close({ runBeforeUnload: false });
      });
      return workbench(page);
    },
  };
}
