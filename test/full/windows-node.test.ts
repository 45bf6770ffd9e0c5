import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { buildSync } from 'esbuild';
import { expect, test } from 'vitest';
import { launcherScript, type Host } from '../../server/platform/launcher-script';
import { hookCommand } from '../../server/agents/connect/hook-command';
import { PROJECT_ROOT, scratchFolder, userEnvironment, writeFiles } from '../support/scratch';
import { needs } from '../support/toolchain';

test('under Wine, the parts of a replay that need no git work with drives, backslashes and cmd.exe', (context) => {
  needs(context, 'test -f "$WINDOWS_NODE" && wine --version');
  const folder = scratchFolder();
  const program = path.join(folder, 'checks.cjs');
  const entry = path.join(PROJECT_ROOT, 'test/support/windows-checks.ts');
  buildSync({ entryPoints: [entry], outfile: program, bundle: true, platform: 'node', logLevel: 'error' });
  const files = [program, folder, path.join(PROJECT_ROOT, 'dist/probes/node-preload.cjs')];
  // Node.js under Wine can't write to a Linux pipe.
  const output = fs.openSync(path.join(folder, 'output'), 'w');
  spawnSync('wine', [process.env.WINDOWS_NODE ?? '', ...files.map((file) => `Z:${file}`)], {
    env: userEnvironment(),
    stdio: ['ignore', output, output],
    timeout: 300_000,
  });
  fs.closeSync(output);
  expect(fs.readFileSync(path.join(folder, 'output'), 'utf8')).not.toContain('Error');
  expect(JSON.parse(fs.readFileSync(path.join(folder, 'seen.json'), 'utf8'))).toEqual({
    platform: 'win32',
    barrier: 'none',
    shim: '@"BOX\\tool.js"',
    kept: 'NODE_OPTIONS=--mine --ours',
    locks: ['function', 'undefined'],
    test: ['a.test.js', ['leaks'], 'passed'],
    leak: 'fix.js',
  });
});

test('under Wine, the launcher hands a piped payload to the hook, and answers without the CLI', (context) => {
  needs(context, 'test -f "$WINDOWS_NODE" && wine --version');
  const folder = scratchFolder();
  const onDrive = (file: string) => `Z:${file.replaceAll('/', '\\')}`;
  const host = {
    platform: 'win32',
    env: {},
    home: '',
    runtime: onDrive(process.env.WINDOWS_NODE ?? ''),
  } as const;
  const payload = '{"probative_echo":"Grüße"}';
  writeFiles(folder, {
    'whole.cmd': launcherScript({ ...host, cli: onDrive(path.join(PROJECT_ROOT, 'dist/probative.cjs')) }),
    'gone.cmd': launcherScript({ ...host, cli: 'Z:\\gone.cjs' }),
    // Node.js under Wine can't use a Linux pipe, so it makes its own.
    'agent.cjs': `const answerOf = (name) => require('child_process').execSync(name + ' hook cursor', { input: '${payload}', encoding: 'utf8', stdio: 'pipe' }).trim();
      require('fs').writeFileSync('answers.json', JSON.stringify(['whole.cmd', 'gone.cmd'].map(answerOf)));`,
  });
  spawnSync('wine', [process.env.WINDOWS_NODE ?? '', 'agent.cjs'], {
    cwd: folder,
    env: userEnvironment(),
    stdio: 'ignore',
    timeout: 300_000,
  });
  expect(JSON.parse(fs.readFileSync(path.join(folder, 'answers.json'), 'utf8'))).toEqual([payload, '{}']);
});

test("in PowerShell, Copilot's line succeeds without the launcher, and hands it the payload otherwise", (context) => {
  needs(context, 'pwsh --version');
  const folder = scratchFolder();
  const host: Host = { platform: 'linux', env: {}, home: folder, runtime: '', cli: '' };
  const call = () =>
    spawnSync('pwsh', ['-NoProfile', '-Command', hookCommand('copilot', host).powershell], {
      env: { ...userEnvironment(), LOCALAPPDATA: folder },
      input: 'payload',
      encoding: 'utf8',
    });
  expect(call()).toMatchObject({ status: 0, stdout: '' });
  writeFiles(folder, { 'probative/probative.cmd': '#!/bin/sh\necho "$@" "$(cat)"\n' });
  fs.chmodSync(path.join(folder, 'probative/probative.cmd'), 0o755);
  expect(call()).toMatchObject({ status: 0, stdout: 'hook copilot payload\n' });
});

test("a committed line of Claude Code's succeeds in PowerShell without sh, as Copilot runs it on Windows", (context) => {
  needs(context, 'pwsh --version');
  const host: Host = { platform: 'linux', env: {}, home: scratchFolder(), runtime: '', cli: '' };
  const line = `$env:PATH = ''; ${hookCommand('claude', host).own}`;
  expect(spawnSync('pwsh', ['-NoProfile', '-Command', line], { env: userEnvironment() }).status).toBe(0);
});
