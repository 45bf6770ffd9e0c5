import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { openRepository } from '../../server/project/repository';
import { takeSnapshot } from '../../server/project/snapshot';
import { differingPaths, ObjectStore } from '../../server/project/store';
import { splitChange } from '../../server/change/split';
import { scratchRepository } from '../support/scratch';
import { seeded } from '../support/seeded';

async function split(root: string, config = {}) {
  const store = new ObjectStore(await openRepository(root));
  const { head, commit } = await takeSnapshot(store);
  const [earlier, candidate] = [await store.files(head), await store.files(commit)];
  return {
    store,
    earlier,
    candidate,
    ...(await splitChange(store, head, commit, { languages: LANGUAGES, config })),
  };
}

const SIDES = {
  'src/contest.js': 'production',
  'src/latest/inspect.ts': 'production',
  'src/test-runner.ts': 'production',
  'src/a.spec.tsx': 'test',
  'src/__mocks__/fs.js': 'test',
  'src/__snapshots__/a.snap': 'test',
  'packages/a/test/helper.js': 'test',
  'fixtures/data.json': 'test',
  'test/expected.md': 'test',
  'vitest.config.mts': 'test',
  'jest.setup.js': 'test',
  'README.md': 'other',
  '.github/workflows/ci.yml': 'other',
};

test('files are placed by convention, not by substring', async () => {
  const { root, write } = scratchRepository({});
  write(Object.fromEntries(Object.keys(SIDES).map((file) => [file, '// new\n'])));
  expect(Object.fromEntries((await split(root)).changes.map((change) => [change.path, change.side]))).toEqual(
    SIDES,
  );
  const configured = await split(root, { test: ['src/latest'], production: ['fixtures/**'] });
  expect(
    configured.changes
      .filter(({ why }) => why.includes('probative.json'))
      .map(({ path, side }) => [path, side]),
  ).toEqual([
    ['fixtures/data.json', 'production'],
    ['src/latest/inspect.ts', 'test'],
  ]);
});

test('build folders and installed packages are no part of the change, even where nobody ignored them', async () => {
  const { root, write } = scratchRepository({});
  write({
    'out/CMakeCache.txt': '',
    'out/made.c': '',
    'py/pyvenv.cfg': '',
    'py/lib/a.py': '',
    'node_modules/a/index.js': '',
    'a.c': '',
  });
  expect((await split(root)).changes.map((change) => change.path)).toEqual(['a.c']);
});

test('package.json is split by key', async () => {
  const { root, write } = scratchRepository({
    'package.json': JSON.stringify({ main: 'old.js', scripts: { build: 'old' } }),
  });
  write({
    'package.json': JSON.stringify({
      main: 'new.js',
      scripts: { build: 'new', test: 'jest' },
      devDependencies: { jest: '29' },
    }),
  });
  const { store, files, changes } = await split(root);
  expect(changes[0].side).toBe('both');
  expect(JSON.parse((await store.text(files, 'package.json'))!)).toEqual({
    main: 'old.js',
    scripts: { build: 'old', test: 'jest' },
    devDependencies: { jest: '29' },
  });
});

test('the test side and the production side together always rebuild the candidate', async () => {
  const names = [...Object.keys(SIDES), 'package.json', 'sp ace/é.js', '__proto__'];
  const random = seeded(3);
  const text = (file: string) =>
    file === 'package.json'
      ? JSON.stringify({ main: random.below(2), scripts: { test: `${random.below(2)}` } })
      : `// ${random.below(3)}\n`;
  const { root, write, sh } = scratchRepository({});
  for (let round = 0; round < 20; round += 1) {
    for (const file of names) {
      const fate = random.below(4);
      if (fate === 0) fs.rmSync(path.join(root, file), { force: true });
      if (fate === 1) write({ [file]: text(file) });
    }
    const { earlier, candidate, files, changes } = await split(root);
    const on = (...sides: string[]) =>
      changes.filter(({ side }) => sides.includes(side)).map((change) => change.path);
    expect(differingPaths(earlier, files)).toEqual(on('test', 'both'));
    expect(differingPaths(files, candidate)).toEqual(on('production', 'other', 'both'));
    sh('git add -A && git commit -q --allow-empty -m next');
    expect([...candidate.keys()].sort()).toEqual(sh('git ls-files -z').split('\0').filter(Boolean).sort());
  }
});
