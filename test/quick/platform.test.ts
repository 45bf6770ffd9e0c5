import { expect, test } from 'vitest';
import { decodeText } from '../../server/platform/files';
import { OutputBuffer } from '../../server/platform/output-buffer';
import { cacheDirectory } from '../../server/platform/paths';
import { findShell, restoringLibraryPaths } from '../../server/platform/process';
import { isGitStub } from '../../server/platform/programs';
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

test("under Scoop, Git's Bash is found by asking git", () => {
  const files = ['C:\\scoop\\shims\\git.exe', 'C:\\scoop\\git\\bin\\bash.exe'];
  const programs = () => 'C:/scoop/git/mingw64/libexec/git-core\n';
  expect(findShell({ Path: 'C:\\scoop\\shims' }, 'win32', (file) => files.includes(file), programs)).toBe(
    files[1],
  );
});

test('on macOS a script gets back the library paths that the system drops', () => {
  const env = { DYLD_LIBRARY_PATH: '/my libs', HOME: '/me' };
  expect(restoringLibraryPaths(env, 'darwin')).toBe("export DYLD_LIBRARY_PATH='/my libs'\n");
  expect(restoringLibraryPaths(env, 'linux')).toBe('');
});

test("on macOS, git counts as missing while it is only Apple's offer to install it", () => {
  const isStub = (git: string, hasTools: boolean) =>
    isGitStub(
      { PATH: '/usr/local/bin:/usr/bin' },
      { platform: 'darwin', isFile: (file) => file === git },
      () => hasTools,
    );
  expect([
    isStub('/usr/bin/git', false),
    isStub('/usr/bin/git', true),
    isStub('/usr/local/bin/git', false),
  ]).toEqual([true, false, false]);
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
