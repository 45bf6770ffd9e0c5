import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { clearSandboxes, evictSandboxes, ProjectCache } from '../../server/lab/sandbox/project-cache';
import { replayCheck } from '../../server/questions';
import { HALF_CHECK, HALF_TEST, HALF_VERDICTS, halfProject, verdictsOf } from '../support/half-project';
import { runCli, scratchFolder, scratchRepository, writeFiles } from '../support/scratch';

const replayIn = (cwd: string, env: NodeJS.ProcessEnv, ...args: string[]) =>
  runCli(['replay', '--json', ...args], { cwd, env });

test('a linked work tree has its own base and its own state', async () => {
  const { sh, scratch, env } = await halfProject();
  sh('git worktree add -q ../linked && cp -r src test ../linked/');
  const { json } = await replayIn(path.join(scratch, 'linked'), env, '--', HALF_CHECK);
  expect(verdictsOf(json)).toEqual(HALF_VERDICTS);
  expect(sh('ls .git/worktrees/linked')).toContain('probative');
});

test('a path through a link to the root leads into the sandbox', async () => {
  const { root, scratch, env } = await halfProject();
  const link = path.join(scratch, 'my link');
  fs.symlinkSync(root, link);
  const { json } = await replayIn(
    link,
    { ...env, PWD: link },
    '--',
    `cd "${link}/test" && node --test "${link}/test/half.test.js"`,
  );
  expect(verdictsOf(json)).toEqual(HALF_VERDICTS);
});

test('ignored data over the cap is left out with a way forward, and can be linked', async () => {
  const { root, write, request } = await halfProject({ '.gitignore': 'data\n' });
  write({
    'data/huge.bin': '',
    'test/half.test.js': `${HALF_TEST}require('fs').statSync('data/huge.bin');\n`,
  });
  fs.truncateSync(path.join(root, 'data/huge.bin'), 600 * 2 ** 20);
  expect(await replayCheck(request)).toMatchObject({
    verdict: 'inconclusive',
    reason: expect.stringContaining('"link"'),
  });
  write({ 'probative.json': '{ "link": ["data"] }' });
  expect(verdictsOf(await replayCheck(request))).toEqual(HALF_VERDICTS);
});

test.each([10, 4500])('a package edited in place is refreshed, among %i installed files', async (count) => {
  const { write, request } = await halfProject({ '.gitignore': 'node_modules\n' });
  write(Object.fromEntries(Array.from({ length: count }, (_, at) => [`node_modules/filler/${at}.js`, ''])));
  write({
    'node_modules/input/lib/value.js': 'module.exports = 5;',
    'test/half.test.js': HALF_TEST.replace('half(5)', "half(require('input/lib/value'))"),
  });
  expect((await replayCheck(request)).verdict).toBe('evidence');
  write({ 'node_modules/input/lib/value.js': 'module.exports = 4;' });
  expect((await replayCheck(request)).verdict).toBe('guard');
});

test('a check seen to pass that fails in the sandbox is inconclusive', async () => {
  const { write, request } = await halfProject();
  write({
    'test/half.test.js': `${HALF_TEST}test('is at home', () => assert.ok(!process.cwd().includes('sandboxes')));\n`,
  });
  expect(verdictsOf(await replayCheck({ ...request, observed: { passed: true } }))['is at home']).toBe(
    'inconclusive',
  );
});

test('the user can move a file across the split', async () => {
  const { request } = await halfProject();
  expect((await replayCheck({ ...request, sides: { 'src/half.js': 'test' } })).verdict).toBe('guard');
});

test('the least recently used sandbox is evicted first, and the rest can be cleared', async () => {
  const { env, scratch } = await halfProject();
  const shelves = [1, 3, 2].map((usedAt) =>
    Object.assign(ProjectCache.of(path.join(scratch, `${usedAt}`), env), { usage: { bytes: 100, usedAt } }),
  );
  evictSandboxes(env, 250);
  expect(shelves.map(({ folder }) => fs.existsSync(folder))).toEqual([false, true, true]);
  expect(clearSandboxes(env)).toEqual({ cleared: 2, bytes: 200, inUse: 0 });
});

test('each kind of wrong input gets its cause and the next step', async () => {
  const { root, env, sh, scratch } = scratchRepository({ 'a.js': '1' });
  const errorOf = async (cwd: string, ...args: string[]) => {
    const { json, status } = await replayIn(cwd, env, ...args);
    expect(status).toBe(2);
    return json.error;
  };
  const empty = scratchFolder();
  expect(await errorOf(empty, '--', 'npm test')).toMatch(/not in a git repository.*git init/);
  sh(`git init -q ${empty}`);
  expect(await errorOf(empty, '--', 'npm test')).toMatch(/no commits yet.*Commit/);
  expect(await errorOf(root, '--base', 'mian', '--', 'npm test')).toMatch(/"mian" names no commit.*spelling/);
  expect(await errorOf(root, '--timeout', 'soon', '--', 'npm test')).toMatch(/number of seconds/);
  expect(await errorOf(root, 'npm', 'test')).toMatch(/after "--"/);
  expect(await errorOf(root, '--', 'git push')).toMatch(/no check/);
  sh('echo 2 > a.js && git commit -qam fix && git clone -q --depth 1 "file://$PWD" ../shallow');
  expect(await errorOf(path.join(scratch, 'shallow'), '--', 'npm test')).toMatch(
    /shallow clone.*--unshallow/,
  );
  writeFiles(root, { 'probative.json': '{\n "tests": [] }' });
  expect(await errorOf(root, '--', 'npm test')).toMatch(/unknown key "tests"/);
  const { json } = await replayIn(root, { ...env, PATH: empty }, '--', 'npm test');
  expect(json.error).toMatch(/Git was not found/);
});

test.runIf(process.platform === 'linux')(
  'tests that refuse hidden folders get a sandbox outside ~/.cache',
  async () => {
    const { write, request, scratch, env } = await halfProject();
    const hidden = { ...env, XDG_CACHE_HOME: path.join(scratch, '.cache'), TMPDIR: scratch };
    write({
      'test/half.test.js': `${HALF_TEST}test('serves a file', () => assert.ok(!__dirname.includes('/.')));\n`,
    });
    expect(verdictsOf(await replayCheck({ ...request, env: hidden }))).toEqual({
      ...HALF_VERDICTS,
      'serves a file': 'guard',
    });
    expect(clearSandboxes(hidden).cleared).toBe(2);
  },
);
