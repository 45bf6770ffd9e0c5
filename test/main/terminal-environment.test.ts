import { spawn } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { withVariables } from '../../server/platform/system';
import { toolchainOf } from '../../server/checks/toolchain';
import { readProcess } from '../../server/lsp/environment';
import { Terminals } from '../../server/lsp/terminals';
import { isPipeline, variablesInPsLine } from '../../server/platform/process-table';
import { scratchFolder, writeFiles } from '../support/scratch';

const start = {
  run: 1,
  source: 'terminal',
  line: 'pytest',
  directory: '/',
  processId: 1,
  variables: {},
} as const;

test.skipIf(process.platform === 'win32')("reads a task's environment from its process", async () => {
  const env = { PATH: '/own/bin', SPACED: 'a b=c', ELECTRON_RUN_AS_NODE: '1', VSCODE_PID: '1' };
  const task = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env });
  onTestFinished(() => void task.kill());
  const found = await readProcess(
    { ...start, source: 'task', processId: task.pid },
    new AbortController().signal,
  );
  expect(found?.env).toEqual({ PATH: '/own/bin', SPACED: 'a b=c' });
});

test.runIf(process.platform === 'linux')('sees that a process writes to a pipe', async () => {
  const shell = spawn('bash', ['--norc', '-c', 'sh -c "echo \\$\\$ >&2; exec cat" | cat'], {
    env: { PATH: '/bin:/usr/bin' },
  });
  onTestFinished(() => void shell.stdin.end());
  const first = Number(await new Promise((resolve) => shell.stderr.once('data', resolve)));
  const isPiped = async (processId?: number) =>
    (await readProcess({ ...start, source: 'task', processId }, new AbortController().signal))?.isPiped;
  expect([await isPiped(first), await isPiped(shell.pid)]).toEqual([true, false]);
});

test("tells a pipeline from a job with children in macOS's ps", () => {
  const listing = '  7 1 7\n 20 7 20\n 21 20 20\n 30 7 30\n 31 7 30';
  expect([isPipeline(20, listing), isPipeline(30, listing)]).toEqual([false, true]);
});

test('each terminal falls back on what was last read in it, and else on what the editor knows', async () => {
  const terminals = new Terminals();
  await terminals.environmentOf(start, { PATH: '/one' }, undefined);
  await terminals.environmentOf({ ...start, processId: 2 }, { PATH: '/two' }, undefined);
  expect(await terminals.environmentOf(start, undefined, undefined)).toEqual({ PATH: '/one' });
  const variables = { ADDED: 'yes', HOME: null };
  const found = await terminals.environmentOf({ ...start, processId: 3, variables }, undefined, undefined);
  expect([found.ADDED, found.HOME, found.PATH]).toEqual(['yes', undefined, process.env.PATH]);
});

test.for([
  ['bash', 'source env/bin/activate && export CI=1'],
  ['fish', 'source env/bin/activate.fish; set -x CI 1'],
  ['pwsh', '. .\\env\\bin\\Activate.ps1; $env:CI = 1'],
])('follows what a line of %s activates and sets', async ([shell, line]) => {
  const directory = scratchFolder();
  writeFiles(directory, { 'env/pyvenv.cfg': '' });
  const [terminals, command] = [new Terminals(), { ...start, directory, shell }];
  await terminals.environmentOf(command, { PATH: '/system' }, undefined);
  await terminals.noteEnd(command, line, false);
  const PATH = [path.join(directory, 'env/bin'), '/system'].join(path.delimiter);
  expect(await terminals.environmentOf(command, undefined, undefined)).toMatchObject({ PATH, CI: '1' });
  await terminals.noteEnd(command, 'deactivate', false);
  expect(await terminals.environmentOf(command, undefined, undefined)).toEqual({ PATH: '/system', CI: '1' });
});

test("takes the project's own environment, unless the terminal is known to have none", async () => {
  const root = scratchFolder();
  writeFiles(root, { '.venv/pyvenv.cfg': '', '.venv/Scripts/python.exe': '' });
  const [terminals, command] = [new Terminals(), { ...start, directory: path.join(root, 'src') }];
  const place = { root, lastEnvironment: () => undefined };
  await terminals.environmentOf(command, { PATH: '/system' }, place);
  await terminals.noteEnd(command, 'pytest', true, place);
  expect((await terminals.environmentOf(command, undefined, place)).PATH).toBe('/system');
  await terminals.noteEnd(command, 'workon app', false, place);
  expect((await terminals.environmentOf(command, undefined, place)).PATH).toContain(
    path.join('.venv', 'Scripts'),
  );
});

test('a toolchain is what names places and releases, and never a secret', () => {
  const folder = scratchFolder();
  const kept = { PATH: '/gone/bin', JAVA_HOME: folder, PYENV_VERSION: '3.12' };
  const others = { PWD: folder, API_TOKEN: folder, DATABASE_URL: 'postgres://u:p@db/app', TITLE: 'A B' };
  expect(toolchainOf({ ...kept, ...others })).toEqual(kept);
});

test('keeps one PATH on Windows, where names have no case', () => {
  expect(withVariables({ PATH: 'C:\\system' }, { Path: 'C:\\venv' }, 'win32')).toEqual({ PATH: 'C:\\venv' });
});

test("tells variables from arguments in macOS's ps", () => {
  const variables = variablesInPsLine('make A=1 test PATH=/My Tools/bin:/bin EMPTY= LANG=C', 'make A=1 test');
  expect(variables.filter(Boolean)).toEqual(['PATH=/My Tools/bin:/bin', 'EMPTY=', 'LANG=C']);
});
