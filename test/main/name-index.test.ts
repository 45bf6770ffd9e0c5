import { expect, test } from 'vitest';
import { linesInWorkingTree } from '../../server/project/name-index';
import { findRepository } from '../../server/project/repository';
import { takeSnapshot } from '../../server/project/snapshot';
import { ObjectStore } from '../../server/project/store';
import { scratchRepository } from '../support/scratch';

test('a search that builds on the last one follows edits, new files, deletions and new words', async () => {
  const project = scratchRepository({ 'a.py': 'import repro\n', 'b.py': 'import demo\n', 'c.py': '' });
  const repository = (await findRepository(project.root))!;
  async function filesWith(word: string) {
    const store = new ObjectStore(repository);
    const files = await store.files((await takeSnapshot(store)).commit);
    const lines = await linesInWorkingTree(store, files, [word]);
    return lines.flatMap(({ file, text }) => (text.includes(word) ? file : [])).sort();
  }

  expect(await filesWith('repro')).toEqual(['a.py']);
  project.write({ 'a.py': '', 'c.py': 'import repro\n', ':[id] *.py': 'import repro\n' });
  expect(await filesWith('demo')).toEqual(['b.py']);
  expect(await filesWith('repro')).toEqual([':[id] *.py', 'c.py']);
  project.sh('git checkout -q a.py && rm c.py');
  expect(await filesWith('repro')).toEqual([':[id] *.py', 'a.py']);
});
