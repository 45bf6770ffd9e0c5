import { expect, test } from 'vitest';
import { isInFishHistory, isInPowerShellHistory } from '../../server/platform/shell-history';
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

test("PowerShell's history on Windows vouches for a whole line among its latest", () => {
  const APPDATA = scratchFolder();
  const entries = ['pytest', ...Array(20).fill('ls'), 'cd app`', 'npm test', 'go test ./...', ''];
  writeFiles(APPDATA, {
    'Microsoft/Windows/PowerShell/PSReadLine/ConsoleHost_history.txt': entries.join('\r\n'),
  });
  const lines = ['go test ./...', 'cd app\nnpm test', 'npm test', 'go test', 'pytest'];
  expect(lines.filter((line) => isInPowerShellHistory(line, { APPDATA }, 'win32'))).toEqual(
    lines.slice(0, 2),
  );
});
