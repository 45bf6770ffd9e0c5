import { expect, test } from 'vitest';
import { quoted } from '../../server/questions/search/wording';

test('a long value is quoted from shortly before it differs from the other', () => {
  const [before, after] = ['old', 'new'].map((model) => `[${'0, '.repeat(100)}"${model}"]`);
  expect(quoted(before, after)).toMatch(/^`….*"old"\]`$/);
  expect(quoted(after, before)).toMatch(/^`….*"new"\]`$/);
  expect(quoted('1', '2')).toBe('`1`');
});
