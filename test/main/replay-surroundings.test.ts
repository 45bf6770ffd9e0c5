import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { trimObjects } from '../../server/project/retention';
import { ObjectStore } from '../../server/project/store';
import { replayCheck } from '../../server/questions';
import { HALF_CHECK, HALF_TEST, HALF_VERDICTS, halfProject, verdictsOf } from '../support/half-project';
import {
  CLI,
  runCli,
  scratchFolder,
  scratchRepository,
  userEnvironment,
  writeFiles,
} from '../support/scratch';
import { needs } from '../support/toolchain';

const REPLAY = ['replay', '--json', '--', HALF_CHECK];

test("the user's git settings from the environment apply, and their hooks do not run", async () => {
  const { root, scratch, env, write, sh } = await halfProject();
  writeFiles(scratch, { ignore: '.env', config: `[core]\nexcludesFile = ${scratch}/ignore` });
  write({ '.env': 'A=global', '.git/hooks/post-index-change': `#!/bin/sh\ntouch ${scratch}/hooked` });
  const settings = {
    GIT_CONFIG_GLOBAL: `${scratch}/config`,
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'safe.directory',
    GIT_CONFIG_VALUE_0: '*',
  };
  const { json } = await runCli(REPLAY, { cwd: root, env: { ...env, ...settings } });
  expect(verdictsOf(json)).toEqual(HALF_VERDICTS);
  expect(
    sh('GIT_OBJECT_DIRECTORY=.git/probative/objects git cat-file --batch-all-objects --batch'),
  ).not.toContain('A=global');
  expect(fs.existsSync(path.join(scratch, 'hooked'))).toBe(false);
});

test('secrets that a test reads from ignored settings reach no report, log or cache', async () => {
  const { cli, write, sh, scratch } = await halfProject({ '.gitignore': '.env\nlocal.json' });
  write({
    '.env': 'DATABASE_URL=postgres://app:hunter@localhost/db\nexport MAIL_PASSWORD="made up 4711"\n',
    'local.json': '{ "apiKey": "made-up-0815" }',
    'test/half.test.js': `${HALF_TEST}const read = (file) => require('fs').readFileSync(file, 'utf8');
      test('shows settings', () => assert.equal(half(5), 2, (read('.env') + read('local.json')).replaceAll('\\n', ' ')));`,
  });
  const { stdout, stderr } = await cli(['replay', '--verbose', ...REPLAY.slice(1)]);
  expect(stderr).toMatch(
    /\[replay\] Running all of the tests on the base[^]*shows settings is evidence.*\[redacted\]/,
  );
  const stored = sh(
    `find .git/probative ${scratch}/cache -name '*.json*' -not -name local.json -exec cat {} +`,
  );
  expect(stdout + stderr + stored).not.toMatch(/hunter|made up 4711|made-up-0815/);
});

test('a partial and sparse clone gets its verdict, once git has the files of the base', async () => {
  const { sh, scratch, env } = await halfProject({ 'docs/far.txt': 'away' });
  sh(`git add -A && git commit -qm fix && git config uploadpack.allowFilter true
      git clone -q --filter=blob:none --sparse "file://$PWD" ../clone && git -C ../clone sparse-checkout set src test`);
  const replay = () => runCli(REPLAY, { cwd: path.join(scratch, 'clone'), env });
  const first = await replay();
  expect(first.stderr).not.toMatch(/^\s+at /m);
  // An older git fetches what it lacks by itself.
  expect(first.stdout).toMatch(/git diff --stat|"verdict": "evidence"/);
  sh('git -C ../clone diff --stat HEAD~1');
  expect(verdictsOf((await replay()).json)).toEqual(HALF_VERDICTS);
});

test('a cache folder that cannot be made is named', async () => {
  const { root, env } = await halfProject();
  const { status, stderr } = await runCli(REPLAY, {
    cwd: root,
    env: { ...env, XDG_CACHE_HOME: path.join(root, 'src/half.js') },
  });
  expect([status, stderr]).toEqual([
    2,
    expect.stringMatching(/^probative: The cache folder .* XDG_CACHE_HOME.*\n$/),
  ]);
});

test('a failure during an outage is not remembered against the test', async () => {
  const { write, request, scratch } = await halfProject();
  const outage = path.join(scratch, 'outage');
  write({
    'test/half.test.js': `${HALF_TEST}test('is served', () => assert.ok(!require('fs').existsSync(${JSON.stringify(outage)})));`,
  });
  fs.writeFileSync(outage, '');
  expect(verdictsOf(await replayCheck(request))['is served']).toBe('failing');
  fs.rmSync(outage);
  write({ 'src/half.js': 'exports.half = (n) => n >> 1;\n' });
  expect(verdictsOf(await replayCheck(request))).toEqual({ ...HALF_VERDICTS, 'is served': 'guard' });
});

test('a store over its cap loses its largest old objects first', async () => {
  const store = new ObjectStore((await halfProject()).repository);
  const [small, large, fresh] = ['a', 'b', 'c'].map((digit) => digit.repeat(38));
  const folder = path.join(store.directory, '00');
  writeFiles(folder, { [small]: 'x', [large]: 'x'.repeat(100), [fresh]: 'x'.repeat(200) });
  for (const name of [small, large]) fs.utimesSync(path.join(folder, name), 1000, 1000);
  trimObjects(store.repository.stateDir, 250);
  expect(fs.readdirSync(folder)).toEqual([small, fresh]);
});

test('packages that are installed above the repository are found from the sandbox', async () => {
  const { root, write, scratch } = await halfProject();
  writeFiles(scratch, { 'node_modules/five/index.js': 'module.exports = 5;' });
  write({ 'test/half.test.js': HALF_TEST.replace('half(5)', "half(require('five'))") });
  const elsewhere = { XDG_CACHE_HOME: scratchFolder() };
  const { json } = await runCli(REPLAY, { cwd: root, env: userEnvironment(elsewhere) });
  expect(verdictsOf(json)).toEqual(HALF_VERDICTS);
});

test("a git folder that can't be written is named, with what an agent can do", async (context) => {
  needs(context, 'unshare --map-root-user --mount true');
  const { sh } = scratchRepository({ 'a.js': '' });
  const line = `mount --bind -o ro .git .git && node "${CLI}" status 2>&1; true`;
  expect(sh(`unshare --map-root-user --mount sh -c '${line}'`)).toMatch(/can't write to .*MCP tools/);
});
