import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { linkTo } from '../../server/platform/copies';
import { replaceFile } from '../../server/platform/files';
import { tryLock } from '../../server/platform/lock';
import { pnpmSettingsFolder, socketPath, systemPath } from '../../server/platform/paths';
import { markedIn, scriptArgument } from '../../server/platform/process';
import { variablesOfJob } from '../../server/platform/process-table';
import { writeShim } from '../../server/platform/shims';
import { DependencyMirror } from '../../server/lab/sandbox/dependencies';
import { Relocation } from '../../server/lab/sandbox/relocation';
import { keepingProbes } from '../../server/shell/probe-variables';
import { scratchFolder, writeFiles } from '../support/scratch';

const refuse = (): never => {
  throw Object.assign(new Error('refused'), { code: 'EPERM' });
};

test('Windows: a path is led into the sandbox in any case and spelling', () => {
  const { text } = new Relocation('C:\\shop', 'D:\\box', [], 'win32');
  expect(text('c:\\shop\\a "C:\\\\shop\\\\b" c:/shop/c /c/shop/d C:\\shops')).toBe(
    'D:\\box\\a "D:\\\\box\\\\b" D:/box/c D:/box/d C:\\shops',
  );
});

test('Windows: a script that sets NODE_OPTIONS keeps the probe in words that cmd.exe and cross-env know', () => {
  expect(keepingProbes('set NODE_OPTIONS=--a&& jest', 'cmd')).toBe(
    'set NODE_OPTIONS=--a%PROBATIVE_KEEP_NODE_OPTIONS%&& jest',
  );
  expect(keepingProbes('cross-env NODE_OPTIONS="--a --b" jest', 'cmd')).toBe(
    'cross-env NODE_OPTIONS="--a --b${PROBATIVE_KEEP_NODE_OPTIONS}" jest',
  );
});

test('Windows: a refused rename is tried again, a refused link is a copy, and a shim has a .cmd file', () => {
  const rename = vi.fn().mockImplementationOnce(refuse).mockImplementationOnce(refuse);
  replaceFile('a', 'b', 'win32', rename);
  expect(rename).toHaveBeenCalledTimes(3);
  expect(() => replaceFile('a', 'b', 'linux', refuse)).toThrow('refused');

  const folder = scratchFolder();
  writeFiles(folder, { 'project/file': 'fixed', 'box/file': 'base' });
  linkTo('file', path.join(folder, 'box/link'), path.join(folder, 'project/file'), 'win32', refuse);
  expect(fs.readFileSync(path.join(folder, 'box/link'), 'utf8')).toBe('base');

  writeShim(path.join(folder, 'go'), 'exit 0', 'win32', () => 'C:\\Git\\bash.exe');
  expect(fs.readFileSync(path.join(folder, 'go.cmd'), 'utf8')).toBe('@"C:\\Git\\bash.exe" "%~dpn0" %*\r\n');
});

test("macOS: a run's children are found in the listing of ps", () => {
  expect(markedIn('  12 node a PROBATIVE_RUN=x1 A=b\n 13 vim\n14 node PROBATIVE_RUN=y2\n', 'x1')).toEqual([
    12,
  ]);
});

test("macOS: a cloned folder of packages gets its shims relocated and loses the user's caches", async () => {
  const folder = scratchFolder();
  const [project, box] = [path.join(folder, 'project'), path.join(folder, 'box')];
  writeFiles(project, { 'modules/.bin/tool': `${project}/tool`, 'modules/.cache/built': 'from the fix' });
  fs.utimesSync(path.join(project, 'modules/.bin/tool'), 1000, 1000);
  const rules = {
    borrowing: (file: string) => (file.endsWith('.cache') ? ('own' as const) : undefined),
    holdsPaths: () => true,
    mover: () => undefined,
  };
  const mirror = new DependencyMirror(
    { dependencies: ['modules'], rules },
    new Relocation(project, box),
    undefined,
  );
  mirror.clone = async (from, to) => (
    fs.cpSync(from, to, { recursive: true, preserveTimestamps: true }),
    true
  );
  await mirror.mirror();
  expect(fs.readFileSync(path.join(box, 'modules/.bin/tool'), 'utf8')).toBe(`${box}/tool`);
  expect(fs.readdirSync(path.join(box, 'modules'))).toEqual(['.bin']);
});

test('a claim whose process id has gone to another process holds no lock', () => {
  const folder = scratchFolder();
  const claim = path.join(folder, `${process.ppid}-old`);
  fs.writeFileSync(claim, '');
  expect(tryLock(folder)).toBeUndefined();
  fs.utimesSync(claim, 1000, 1000);
  const release = tryLock(folder);
  expect([typeof release, tryLock(folder)]).toEqual(['function', undefined]);
  release?.();
  if (process.platform !== 'linux') return;
  fs.writeFileSync(claim, 'the start of an earlier process');
  expect(tryLock(folder)).toBeTypeOf('function');
});

test('there is no socket on Windows, or where its path would be cut short or depend on the folder', () => {
  const inCache = (XDG_CACHE_HOME: string, platform: NodeJS.Platform) =>
    socketPath('name', { XDG_CACHE_HOME }, platform);
  expect(inCache('/cache', 'darwin')).toBe('/cache/probative/sockets/name');
  expect(inCache('/cache', 'win32')).toBeUndefined();
  expect(inCache(`/${'é'.repeat(45)}`, 'darwin')).toBeUndefined();
  expect(inCache('cache', 'linux')).toBeUndefined();
});

test("Windows: Git's Bash has its own names for drives and the temporary folder", () => {
  const paths = ['/c/Users/jo', '/d', '/tmp/a.js', '/code/app', 'c/d'];
  expect(paths.map((file) => systemPath(file, { TEMP: 'C:/Temp' }, 'win32'))).toEqual([
    'c:/Users/jo',
    'd:/',
    'C:/Temp/a.js',
    '/code/app',
    'c/d',
  ]);
  expect(systemPath('/c/app', {}, 'linux')).toBe('/c/app');
});

test('pnpm keeps its settings in another place on each system', () => {
  expect([
    pnpmSettingsFolder({}, '/home/jo', 'linux'),
    pnpmSettingsFolder({}, '/Users/jo', 'darwin'),
    pnpmSettingsFolder({ XDG_CONFIG_HOME: '/own' }, '/Users/jo', 'darwin'),
    pnpmSettingsFolder({ LOCALAPPDATA: 'C:\\Local' }, 'C:\\jo', 'win32'),
  ]).toEqual([
    '/home/jo/.config/pnpm',
    '/Users/jo/Library/Preferences/pnpm',
    '/own/pnpm',
    'C:\\Local\\pnpm\\config',
  ]);
});

test("Windows: a script reaches Git's Bash in a variable, which the tests don't inherit", () => {
  const { argument, env } = scriptArgument(
    String.raw`echo 'a\\b'; printenv PROBATIVE_SCRIPT || echo ${'x'.repeat(9000)}`,
    'win32',
  );
  expect(argument).not.toContain('echo');
  expect(
    execFileSync('bash', ['-c', argument], { env: { ...process.env, ...env }, encoding: 'utf8' }),
  ).toMatch(/^a\\\\b\nx{9000}\n$/);
});

test('macOS: where npm hides its variables, those of the program that it started are taken', () => {
  const plain = '   7    7 zsh\n  20   20 npm test\n  21   20 sh -c jest\n  22   20 node jest';
  const full = `${plain.replace('zsh', 'zsh PATH=/old')} PATH=/nvm npm_lifecycle_event=test A=b c`;
  expect(variablesOfJob(20, full, plain).filter(Boolean)).toEqual(['PATH=/nvm', 'A=b c']);
  expect(variablesOfJob(20, plain, plain)).toEqual([]);
});
