import { expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { SourceParser } from '../../server/change/source/parser';
import { keptParameters } from '../../server/questions/weakened/removed-parameters';
import { memoryChange } from '../support/memory-tree';

test.each([
  ['a, b, c', 'a, c', 1],
  ['self, a, b', 'self, a', 1],
  ['a, /, b, c', 'a, /, b', 2],
  ['a, b, c', 'a, *rest', undefined],
  ['a, *, b', 'a, b', undefined],
  ['a, /, b', 'a, b', undefined],
])('from f(%s) to f(%s), the leading parameters that stay: %s', async (before, after, kept) => {
  const { trees } = memoryChange({ 'a.py': [before, after].map((list) => `def f(${list}):\n    pass\n`) });
  const change = { ...trees, root: '', production: ['a.py'] };
  expect((await keptParameters(new SourceParser(LANGUAGES), change)).get('f')).toBe(kept);
});
