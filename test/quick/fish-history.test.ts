import { expect, test } from 'vitest';
import { isInFishHistory } from '../../server/lsp/fish-history';
import { scratchFolder, writeFiles } from '../support/scratch';

test('fish vouches for a whole line that was typed just now', () => {
  const data = scratchFolder();
  const entries = [
    '- cmd: pytest\n  when: 1000\n',
    '- cmd: npm test \\\\\\n -- a\n  when: 2000\n  paths:\n    - a\n',
  ];
  writeFiles(data, { 'fish/fish_history': entries.join('') });
  const vouches = (line: string, second: number) =>
    isInFishHistory(line, second * 1000, { XDG_DATA_HOME: data });
  expect([vouches('pytest', 1001), vouches('npm test \\\n -- a', 2000)]).toEqual([true, true]);
  expect([vouches('pytest', 2000), vouches('npm test', 2000), vouches('test', 1000)]).toEqual([
    false,
    false,
    false,
  ]);
});
