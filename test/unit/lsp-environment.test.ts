import { spawn } from 'node:child_process';
import { expect, onTestFinished, test } from 'vitest';
import { environmentOf, variablesInPsLine } from '../../server/lsp/environment';

const start = { run: 1, line: 'npm test', directory: '/', variables: {} };
const ongoing = new AbortController().signal;

test.skipIf(process.platform === 'win32')("reads a task's environment from its process", async () => {
  const env = { PATH: '/own/bin', SPACED: 'a b=c', ELECTRON_RUN_AS_NODE: '1', VSCODE_PID: '1' };
  const task = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env });
  onTestFinished(() => void task.kill());
  const found = await environmentOf({ ...start, source: 'task', processId: task.pid }, ongoing);
  expect(found.PATH).toBe('/own/bin');
  expect(Object.keys(found).filter((name) => /ELECTRON|VSCODE|HOME/.test(name))).toEqual([]);

  const tooQuick = await environmentOf(
    { ...start, source: 'task', processId: task.pid },
    AbortSignal.abort(),
  );
  expect(tooQuick.PATH).toBe('/own/bin');
});

test('falls back on what the editor knows when the command is already over', async () => {
  const variables = { ADDED: 'yes', HOME: null };
  const found = await environmentOf(
    { ...start, source: 'terminal', processId: process.pid, variables },
    AbortSignal.abort(),
  );
  expect([found.ADDED, found.HOME, found.PATH]).toEqual(['yes', undefined, process.env.PATH]);
});

test('keeps one PATH on Windows, where names have no case', async () => {
  const found = await environmentOf(
    { ...start, source: 'terminal', processId: 1, variables: { Path: 'C:\\venv' } },
    ongoing,
    'win32',
  );
  expect(Object.entries(found).filter(([name]) => /^path$/i.test(name))).toEqual([['PATH', 'C:\\venv']]);
});

test("tells variables from arguments in macOS's ps", () => {
  const variables = variablesInPsLine('make A=1 test PATH=/My Tools/bin:/bin EMPTY= LANG=C', 'make A=1 test');
  expect(variables.filter(Boolean)).toEqual(['PATH=/My Tools/bin:/bin', 'EMPTY=', 'LANG=C']);
});
