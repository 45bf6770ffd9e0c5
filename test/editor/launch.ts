// Starts real VS Code with the packaged extension and a throwaway profile: code-server in Chromium where both are
// installed, else the desktop build that @vscode/test-electron downloads.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { downloadAndUnzipVSCode, resolveCliPathFromVSCodeExecutablePath } from '@vscode/test-electron';
import { _electron, chromium, type Page } from 'playwright-core';
import { globSync } from 'tinyglobby';
import { PROJECT_ROOT, userEnvironment, writeFiles } from '../support/scratch';
import { writeDriver } from './driver';
import { eventually } from './workbench';

const VSIX = path.join(PROJECT_ROOT, 'probative.vsix');
const VIEWPORT = { width: 1440, height: 900 };
const SETTINGS = {
  'workbench.startupEditor': 'none',
  'workbench.welcomePage.walkthroughs.openOnInstall': false,
  'workbench.secondarySideBar.defaultVisibility': 'hidden',
  'workbench.tips.enabled': false,
  'workbench.reduceMotion': 'on',
  // A row's tooltip would cover the next row to be clicked.
  'workbench.hover.delay': 3_600_000,
  // A terminal or a webview takes the focus when it is ready, which would close a list that has just been opened.
  'workbench.quickOpen.closeOnFocusLost': false,
  'chat.disableAIFeatures': true,
  'telemetry.telemetryLevel': 'off',
  'update.mode': 'none',
  'extensions.autoCheckUpdates': false,
  'extensions.ignoreRecommendations': true,
  'security.workspace.trust.startupPrompt': 'never',
  'window.dialogStyle': 'custom',
  'files.autoSave': 'off',
  'editor.minimap.enabled': false,
  'editor.cursorBlinking': 'solid',
  'git.enabled': false,
  // These would ask the network about the names in our fixtures.
  'npm.fetchOnlinePackageInfo': false,
  'typescript.disableAutomaticTypeAcquisition': true,
  'json.schemaDownload.enable': false,
  // The full TypeScript server would cost more than all the rest.
  'typescript.tsserver.useSyntaxServer': 'always',
  'typescript.validate.enable': false,
  'javascript.validate.enable': false,
  'terminal.integrated.gpuAcceleration': 'off',
  'terminal.integrated.initialHint': false,
  'terminal.integrated.suggest.enabled': false,
  'terminal.integrated.stickyScroll.enabled': false,
  'terminal.integrated.enablePersistentSessions': false,
};

export interface Editor {
  /** A window on a folder or a .code-workspace file. */
  open(target: string): Promise<Page>;
  close(): Promise<void>;
  /** The user's settings file and the logs are under this. */
  profile: string;
}

interface Launch {
  /** An empty folder for the profile. */
  home: string;
  env?: NodeJS.ProcessEnv;
  settings?: object;
  /** Leaves Workspace Trust on, so that every folder opens untrusted. */
  askForTrust?: boolean;
}

function findProgram(...names: (string | undefined)[]) {
  const folders = (process.env.PATH ?? '').split(path.delimiter);
  return names
    .flatMap((name) => (name ? folders.map((folder) => path.resolve(folder, name)) : []))
    .find((file) => fs.existsSync(file));
}

const codeServer = findProgram(process.env.CODE_SERVER, 'code-server');
const browser = findProgram(process.env.CHROMIUM, 'chromium', 'chromium-browser', 'google-chrome');

/** How to start VS Code here, or nothing when it can't be had. In CI that is a failure. */
export async function findEditor(): Promise<((launch: Launch) => Promise<Editor>) | undefined> {
  if (codeServer && browser) return (launch) => startCodeServer(codeServer, browser, launch);
  try {
    if (process.platform === 'linux' && !process.env.DISPLAY)
      throw new Error('there is no display for VS Code');
    const executable = await downloadAndUnzipVSCode({ cachePath: path.join(PROJECT_ROOT, '.vscode-test') });
    return async (launch) => startDesktop(executable, launch);
  } catch (error) {
    if (process.env.CI) throw new Error('CI lacks VS Code, or code-server and Chromium', { cause: error });
    return undefined;
  }
}

function prepareProfile({ home, env, settings, askForTrust }: Launch) {
  const profile = path.join(home, 'profile');
  writeFiles(profile, { 'User/settings.json': JSON.stringify({ ...SETTINGS, ...settings }) });
  const folders = ['--user-data-dir', profile, '--extensions-dir', path.join(home, 'extensions')];
  return {
    profile,
    install: [
      ...folders,
      '--install-extension',
      VSIX,
      '--install-extension',
      writeDriver(path.join(home, 'driver.vsix')),
    ],
    flags: [...folders, '--disable-telemetry', ...(askForTrust ? [] : ['--disable-workspace-trust'])],
    env: userEnvironment({
      XDG_CACHE_HOME: path.join(home, 'cache'),
      XDG_DATA_HOME: path.join(home, 'data'),
      ...env,
    }) as Record<string, string>,
  };
}

async function startCodeServer(program: string, executablePath: string, launch: Launch): Promise<Editor> {
  const { profile, install, flags, env } = prepareProfile(launch);
  // code-server needs the Node.js that was installed beside it.
  Object.assign(env, {
    PATH: [path.dirname(program), env.PATH].join(path.delimiter),
    EXTENSIONS_GALLERY: '{}',
  });
  const config = ['--config', path.join(launch.home, 'code-server.yaml')];
  execFileSync(program, [...config, ...install], { env, stdio: 'pipe' });
  const serve = ['--auth', 'none', '--bind-addr', '127.0.0.1:0', '--disable-update-check'];
  // A page that is closed does not always say so, and its extension host would wait hours for it.
  serve.push('--reconnection-grace-time', '3');
  const server = spawn(program, [...config, ...flags, ...serve], { env, detached: true });
  const listening = new Promise<string>((resolve, reject) => {
    let printed = '';
    server.stderr.on('data', (text) => (printed += text));
    server.stdout.on('data', (text) => {
      const address = /HTTP server listening on (\S+)/.exec((printed += text))?.[1];
      if (address) resolve(address);
    });
    server.on('exit', () => reject(new Error(`code-server ended:\n${printed}`)));
  });
  const args = [
    '--disable-background-networking',
    '--host-resolver-rules=MAP * ~NOTFOUND , EXCLUDE 127.0.0.1',
  ];
  const [address, chrome] = await Promise.all([listening, chromium.launch({ executablePath, args })]);
  const context = await chrome.newContext({
    viewport: VIEWPORT,
    permissions: ['clipboard-read', 'clipboard-write'],
  });
  return {
    profile,
    async open(target) {
      const page = await context.newPage();
      const kind = target.endsWith('.code-workspace') ? 'workspace' : 'folder';
      await page.goto(`${address}?${kind}=${target}`, { waitUntil: 'commit', timeout: 0 });
      if (kind === 'workspace') await reopenFromCache(page, profile);
      return page;
    },
    async close() {
      await chrome.close();
      process.kill(-server.pid!, 'SIGTERM');
      await once(server, 'exit');
    },
  };
}

/**
 * In a browser, VS Code starts from its cached copy of a workspace file, and may miss the folders of the real one if
 * that is read during start-up. So the first start only fills the cache.
 */
async function reopenFromCache(page: Page, profile: string) {
  const cached = () => globSync('**/CachedConfigurations/workspaces/*/workspace.json', { cwd: profile });
  await eventually(cached).not.toEqual([]);
  await page.reload({ waitUntil: 'commit' });
}

function startDesktop(executablePath: string, launch: Launch): Editor {
  const { profile, install, flags, env } = prepareProfile(launch);
  const shell = process.platform === 'win32';
  execFileSync(resolveCliPathFromVSCodeExecutablePath(executablePath), install, {
    env,
    shell,
    stdio: 'pipe',
  });
  let app: Awaited<ReturnType<typeof _electron.launch>> | undefined;
  return {
    profile,
    async open(target) {
      const args = [
        ...flags,
        '--no-sandbox',
        '--skip-welcome',
        '--skip-release-notes',
        '--new-window',
        target,
      ];
      if (app?.windows().length) {
        spawn(executablePath, args, { env, stdio: 'ignore' });
        return app.waitForEvent('window');
      }
      await app?.close();
      app = await _electron.launch({ executablePath, args, env });
      return app.firstWindow();
    },
    close: async () => app?.close(),
  };
}
