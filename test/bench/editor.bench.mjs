// What the editor side costs: activation in real VS Code, and the server's memory and idle CPU after many checks.
import { execFileSync, spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { buildSync } from 'esbuild';
import { createMessageConnection } from 'vscode-languageserver/node';

export const usage = '[activation | server]   package size and activation; the server after 1,000 checks';

const ROOT = path.resolve(import.meta.dirname, '../..');
const WINDOWS = 9;
/** For the processes of one window to end before the next opens. */
const SETTLING_MS = 4_000;
const CHECKS = 1_000;
/** The others fail, and so are recorded and not replayed, as most of an agent's runs are. */
const REPLAYED_EVERY = 25;
const IDLE_SECONDS = 20;

export async function run([part]) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'probative-bench-')));
  try {
    const project = demoProject(home);
    if (part !== 'server') await measureActivation(home, project);
    if (part !== 'activation') await measureServer(home, project);
  } finally {
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

function demoProject(home) {
  const project = path.join(home, 'demo');
  fs.cpSync(path.join(ROOT, 'test/demo/before'), project, { recursive: true });
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid', ...args], {
      cwd: project,
    });
  git('init', '--quiet');
  git('add', '--all');
  git('commit', '--quiet', '--message', 'Add the cart');
  fs.cpSync(path.join(ROOT, 'test/demo/after'), project, { recursive: true });
  return project;
}

/** Node.js 20 can't import the editor tests' TypeScript. The bundle lies as deep in the project as its source. */
function importEditorSupport() {
  const outfile = path.join(ROOT, '.vscode-test/bench/support.mjs');
  const stdin = {
    contents: "export * from './launch'; export * from './workbench';",
    resolveDir: path.join(ROOT, 'test/editor'),
  };
  buildSync({ stdin, outfile, bundle: true, packages: 'external', platform: 'node', format: 'esm' });
  return import(pathToFileURL(outfile));
}

/** VS Code's own figure, from "Show Running Extensions": loading the code and running `activate`. */
async function measureActivation(home, project) {
  execFileSync(process.execPath, ['scripts/package.mjs'], { cwd: ROOT, stdio: 'inherit' });
  const { findEditor, workbench } = await importEditorSupport();
  const editor = await (await findEditor())?.({ home });
  if (!editor) return console.log('Activation: not measured, for want of VS Code or code-server');
  const times = [];
  try {
    for (let count = 0; count < WINDOWS; count++) {
      const window = workbench(await editor.open(project));
      await window.ready();
      await window.command('Developer: Show Running Extensions');
      const row = window.page.locator('.runtime-extensions-editor .monaco-list-row', {
        hasText: 'Probative',
      });
      times.push(Number(/(\d+)ms/.exec(await row.locator('.activation-time').innerText())[1]));
      await window.command('View: Close All Editors');
      await window.page.close();
      await sleep(SETTLING_MS);
    }
  } finally {
    await editor.close();
  }
  console.log(`Activation: median ${times.toSorted((a, b) => a - b)[WINDOWS >> 1]} ms (${times.join(', ')})`);
}

async function measureServer(home, project) {
  if (process.platform !== 'linux') return console.log('Server: not measured, since this reads /proc');
  const env = {
    ...process.env,
    XDG_CACHE_HOME: path.join(home, 'cache'),
    XDG_DATA_HOME: path.join(home, 'data'),
  };
  const server = spawn(process.execPath, [path.join(ROOT, 'dist/probative.cjs'), 'lsp'], { env });
  const connection = createMessageConnection(server.stdout, server.stdin);
  let newest;
  let onNews = () => undefined;
  connection.onNotification('probative/projectsChanged', ({ projects }) =>
    onNews((newest = projects[0].checks[0])),
  );
  connection.listen();
  await connection.sendRequest('initialize', {
    processId: null,
    capabilities: {},
    rootUri: pathToFileURL(project).href,
  });
  await connection.sendNotification('initialized', {});

  const proc = (name) => fs.readFileSync(`/proc/${server.pid}/${name}`, 'utf8');
  const megabytes = (field) =>
    Math.round(Number(new RegExp(`${field}:\\s+(\\d+)`).exec(proc('status'))[1]) / 1024);
  const cpuMilliseconds = () =>
    10 *
    proc('stat')
      .split(') ')[1]
      .split(' ')
      .slice(11, 15)
      .reduce((sum, ticks) => sum + Number(ticks), 0);
  const source = path.join(project, 'src/cart.js');
  const fixed = fs.readFileSync(source, 'utf8');
  for (let run = 1; run <= CHECKS; run++) {
    const [line, passes, previous] = ['node --test', run % REPLAYED_EVERY === 0, newest?.id];
    fs.writeFileSync(source, `${fixed}// Attempt ${run}.\n`);
    await connection.sendNotification('workspace/didChangeWatchedFiles', {
      changes: [{ uri: pathToFileURL(source).href, type: 2 }],
    });
    await connection.sendNotification('probative/commandStarted', {
      run,
      source: 'terminal',
      line,
      directory: project,
      variables: {},
    });
    await connection.sendNotification('probative/commandEnded', { run, line, exitCode: passes ? 0 : 1 });
    await new Promise((resolve) => {
      onNews = (check) => check && check.id !== previous && (!passes || check.state === 'done') && resolve();
    });
    if (run % 250 === 0 && run < CHECKS) console.log(`  after ${run} checks: ${megabytes('VmRSS')} MB`);
  }
  console.log(
    `Server after ${CHECKS} checks, one in ${REPLAYED_EVERY} replayed: ${megabytes('VmRSS')} MB resident, ${megabytes('VmHWM')} MB at its peak`,
  );

  // The last examination ends, and V8 tidies its heap, before idleness begins.
  await sleep(2 * IDLE_SECONDS * 1000);
  const before = cpuMilliseconds();
  await sleep(IDLE_SECONDS * 1000);
  console.log(
    `Idle: ${cpuMilliseconds() - before} ms of CPU in ${IDLE_SECONDS} s, with its children; ${megabytes('VmRSS')} MB resident`,
  );
  server.stdin.end();
  connection.dispose();
}
