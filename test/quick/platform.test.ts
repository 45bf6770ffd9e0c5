import { expect, test } from 'vitest';
import { decodeText } from '../../server/platform/files';
import { OutputBuffer } from '../../server/platform/output-buffer';
import { cacheDirectory } from '../../server/platform/paths';
import { findShell } from '../../server/platform/process';
import { parseConfig } from '../../server/project/config';
import { Relocation } from '../../server/lab/sandbox/relocation';

test("the cache folder follows each platform's convention", () => {
  expect(cacheDirectory({}, 'linux', '/home/me')).toBe('/home/me/.cache/probative');
  expect(cacheDirectory({ XDG_CACHE_HOME: '/fast' }, 'linux', '/home/me')).toBe('/fast/probative');
  expect(cacheDirectory({}, 'darwin', '/Users/me')).toBe('/Users/me/Library/Caches/probative');
  expect(cacheDirectory({ LOCALAPPDATA: 'C:\\Local' }, 'win32', 'C:\\me')).toBe('C:\\Local\\probative');
});

test("on Windows the shell is Git's own Bash", () => {
  const files = ['C:\\Windows\\System32\\bash.exe', 'C:\\Git\\cmd\\git.exe', 'C:\\Git\\bin\\bash.exe'];
  const env = { Path: 'C:\\Windows\\System32;C:\\Git\\cmd' };
  expect(findShell(env, 'win32', (file) => files.includes(file))).toBe('C:\\Git\\bin\\bash.exe');
  expect(() => findShell(env, 'win32', () => false)).toThrow('Git for Windows');
  expect(findShell({}, 'linux', () => false)).toBe('sh');
});

test('text is read behind any byte order mark', () => {
  const little = Buffer.from('\uFEFFé{}', 'utf16le');
  expect([Buffer.from('\uFEFFé{}'), little, Buffer.from(little).swap16()].map(decodeText)).toEqual([
    'é{}',
    'é{}',
    'é{}',
  ]);
});

test('huge output keeps its start and its end', () => {
  const output = new OutputBuffer();
  const megabyte = Buffer.alloc(2 ** 20, 'x');
  [Buffer.from('first'), ...Array(1024).fill(megabyte), Buffer.from('last')].forEach((chunk) =>
    output.add(chunk),
  );
  const text = output.text();
  expect([text.slice(0, 5), text.slice(-4), text.length < 52 * 2 ** 20]).toEqual(['first', 'last', true]);
});

test('only whole paths of the project are led into the sandbox', () => {
  const { text } = new Relocation('/p/app', '/cache/app');
  expect(text('/p/app/a:/p/app-2:/q/p/app -I/p/app "file:///p/app"')).toBe(
    '/cache/app/a:/p/app-2:/q/p/app -I/cache/app "file:///cache/app"',
  );
});

test('probative.json may hold comments, and its faults name their place', () => {
  expect(parseConfig('{ // why\r\n "allow": ["a",], }')).toEqual({ allow: ['a'] });
  expect(() => parseConfig('{\n"allow": ["a" }')).toThrow('line 2');
  expect(() => parseConfig('{ "searchSeconds": 0 }')).toThrow('"searchSeconds" must be more than 0');
  expect(() => parseConfig('{ "test": "a" }')).toThrow('"test" must be of type array');
  expect(() => parseConfig('{ "version": 2 }')).toThrow('update Probative');
});
