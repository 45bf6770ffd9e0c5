import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cleanUp } from '../../server/checks/clean-up-job';
import { currentCode } from '../../server/checks/code-state';
import { notePrivateCopies } from '../../server/lab/sandbox/private-copies';
import { ProjectCache } from '../../server/lab/sandbox/project-cache';
import { Ledger } from '../../server/ledger/ledger';
import { takeSnapshot } from '../../server/project/snapshot';
import { ObjectStore } from '../../server/project/store';
import { replayCheck } from '../../server/questions';
import { HALF_CHECK, HALF_TEST, HALF_VERDICTS, halfProject, verdictsOf } from '../support/half-project';
import { writeFiles } from '../support/scratch';

type Project = Awaited<ReturnType<typeof halfProject>>;

/** Each secret has "MadeUp" in it. */
const PRIVATE = {
  '.env': 'STRIPE=0MadeUp1234567\n',
  'deploy/server.pem': '-----BEGIN PRIVATE KEY-----\nMadeUpAAAAAAAAAAAAAAAAAA\n-----END PRIVATE KEY-----\n',
  'lib/db.json': '{ "password": "MadeUp-42" }\n',
};
const ON_OUR_STORE = 'export GIT_OBJECT_DIRECTORY=.git/probative/objects;';

/** The places in our git objects, the ledger and the cache folder that hold a secret. */
const leaksIn = ({ sh }: Project) =>
  sh(`${ON_OUR_STORE} git cat-file --batch-all-objects --batch | grep -a MadeUp;
    grep -rl MadeUp .git/probative "$XDG_CACHE_HOME"; true`);

test('untracked settings and keys are on both sides, and are neither kept nor shown', async () => {
  const project = await halfProject({ '.gitignore': '.env.local\n' });
  const files = { ...PRIVATE, '.env.local': 'PASSWORD=MadeUp-43\n' };
  project.write({
    ...files,
    'test/half.test.js': `${HALF_TEST}
      const settings = ${JSON.stringify(Object.keys(files))}.map((file) => require('fs').readFileSync(file, 'utf8'));
      test('shows them', () => assert.equal(half(7), 3, settings.join('')));`,
  });
  const { json, stdout } = await project.cli(['replay', '--json', '--', HALF_CHECK]);
  expect(verdictsOf(json)).toEqual({ ...HALF_VERDICTS, 'shows them': 'evidence' });
  expect(stdout).toContain('STRIPE=[redacted]');
  expect(stdout).not.toContain('MadeUp');
  expect(leaksIn(project)).toBe('');
});

test('a password in an untracked source file reaches no report of the gate', async () => {
  const project = await halfProject();
  project.write({
    'src/db.js': "const password = 'MadeUp-42';\nexports.login = (user) => user + password;\n",
    'test/half.test.js': `${HALF_TEST}const { login } = require('../src/db.js');
      test('logs in as ' + login('a'), () => assert.equal(half(7), 3, login('b')));`,
  });
  const args = ['check', '--offline', '--base', 'HEAD', '--markdown', '--', HALF_CHECK];
  const { stdout } = await project.cli(args);
  const reports = stdout + project.sh('cat .git/probative/checks/*');
  expect(reports).toContain('logs in as a[redacted]');
  expect(reports).not.toContain('MadeUp');
});

test.each(['.env', 'lib/db.json', '.env.local'])('an edit to %s outdates results', async (file) => {
  const { repository, write } = await halfProject({ '.gitignore': '.env.local\n' });
  const codeWith = async (password: string) => {
    write({ [file]: `password = "${password}"\n` });
    return (await currentCode(new ObjectStore(repository))).code;
  };
  const first = await codeWith('MadeUp-1');
  expect(await codeWith('MadeUp-2')).not.toBe(first);
  expect(await codeWith('MadeUp-1')).toBe(first);
});

test('the clean-up removes the copies that a killed replay left, and follows no link', async () => {
  const { root, repository, write, env } = await halfProject();
  const cache = ProjectCache.of(root, env);
  await takeSnapshot(new ObjectStore(repository));
  write(PRIVATE);
  writeFiles(cache.folder, { 'tree/.env': PRIVATE['.env'] });
  fs.symlinkSync(path.join(root, 'lib'), path.join(cache.folder, 'tree/lib'), 'junction');
  const copies = ['tree/.env', 'tree/lib/db.json'].map((file) => path.join(cache.folder, file));
  notePrivateCopies(cache, copies);
  await cleanUp(repository, env);
  expect(copies.map((file) => fs.existsSync(file))).toEqual([false, true]);
});

test('private files that version 1 stored are removed, and its checks can still be replayed', async () => {
  const project = await halfProject();
  const { repository, request, sh, env } = project;
  project.write({ ...PRIVATE, 'test/half.test.js': `${HALF_TEST}require('fs').statSync('.env');` });
  const { code, snapshot: present } = await currentCode(new ObjectStore(repository));
  const commit = sh(`${ON_OUR_STORE} export GIT_INDEX_FILE=../index; rm .git/probative/store.json;
    git add -A && git commit-tree -p HEAD -m Snapshot $(git write-tree)`).trim();
  const snapshot = { commit, tree: present.tree, head: present.head, takenAt: 0 };
  const ledger = new Ledger(repository);
  const seen = { id: 'old', at: 1, command: HALF_CHECK, steps: HALF_CHECK, directory: '', source: 'cli' };
  ledger.addCheck({ ...seen, observed: false, snapshot, code }, []);
  ledger.setProgress('old', { state: 'done', verdict: 'failing', reason: 'It printed MadeUp-42.' });
  ledger.saveReport('old', { verdict: 'failing', output: { base: 'STRIPE=0MadeUp1234567' } } as never);
  writeFiles(ProjectCache.of(project.root, env).folder, { 'tree/project/.env': PRIVATE['.env'] });

  await cleanUp(repository, env);
  expect(leaksIn(project)).toBe('');
  expect(new Ledger(repository).checks()).toMatchObject([{ ...seen, snapshot, reason: 'It printed ***.' }]);
  expect(ledger.report('old')).toEqual({ verdict: 'failing', output: { base: 'STRIPE=[redacted]' } });
  const replayed = await replayCheck({ ...request, snapshot: { ...snapshot, unstored: [] } });
  expect(verdictsOf(replayed)).toEqual(HALF_VERDICTS);
});

test('a tracked .env is part of the change', async () => {
  const { repository, write } = await halfProject({ '.env': 'LIMIT=1\n' });
  write({ '.env': 'LIMIT=2\n' });
  const store = new ObjectStore(repository);
  expect(await store.text(await store.files((await takeSnapshot(store)).commit), '.env')).toBe('LIMIT=2\n');
});
