import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { traitsOf } from '../../server/platform/system';
import { shellOf } from '../../server/agents/hooks/shell';
import type { Shell } from '../../server/protocol/checks';
import { shellNamed, toBash } from '../../server/shell/dialects';
import { scratchFolder, userEnvironment, writeFiles } from '../support/scratch';
import { needs } from '../support/toolchain';

const PROGRAMS: Partial<Record<Shell, string[]>> = {
  zsh: ['zsh', '-fc'],
  fish: ['fish', '--no-config', '-c'],
  powershell: ['pwsh', '-NoProfile', '-Command'],
};

/** `show` notes its arguments, its folder and CI, and exits with 1 if told to fail. */
function folderWithTests() {
  const root = scratchFolder();
  const names = [
    'test/a.test.js',
    'test/unit/b c.test.js',
    'test/unit/deep/d.test.js',
    'test/.hidden/e.test.js',
  ];
  writeFiles(root, {
    ...Object.fromEntries(names.map((name) => [name, ''])),
    'bin/show':
      '#!/bin/sh\n{ printf "<%s>" "$@"; echo " in ${PWD##*/}, CI=$CI"; } >> "$SHOWN"\n[ "$1" != fail ]\n',
  });
  return root;
}

function shownBy([program, ...args]: string[], root: string) {
  const SHOWN = path.join(scratchFolder(), 'shown');
  const env = userEnvironment({
    SHOWN,
    SPACED: 'a b *',
    PATH: `${root}/bin:${process.env.PATH}`,
    HOME: root,
  });
  spawnSync(program, args, { cwd: root, env });
  return fs.readFileSync(SHOWN, 'utf8');
}

const SAME: [Shell, string[]][] = [
  [
    'zsh',
    [
      'show test/**/*.test.js',
      'cd test && show ./**/*.js "**/*.js" unit/**.js',
      '(cd test/unit; show **/*.js); show **/a.*',
      'show $SPACED x$SPACED "$SPACED" $UNSET',
      "CI=1 noglob show test/*[x] 'a b'",
      'show test/{a,b}.test.js 2>&1 | tail -1',
    ],
  ],
  [
    'fish',
    [
      'show test/**.test.js; and show "test/*" test/*.js',
      "show fail; or show 'it\\'s' a\\ b x[1] \"$SPACED\" $SPACED",
      'set -x CI a b; cd test && show unit/**/*.js {a,b}.js',
      'CI="1 2" show --grep="a b" 2>&1 | tail -1',
    ],
  ],
  [
    'powershell',
    [
      '$env:CI="1"; show test\\a.test.js \'it\'\'s\' "a ""b"" $env:SPACED" --x=1',
      "$env:CI = 'a b'; Set-Location test\\unit; show fail || show *.js",
      '& .\\bin\\show $env:SPACED 2>&1 | Select-Object -Last 5',
    ],
  ],
];

describe.for(SAME)('a line of %s', ([shell, lines]) => {
  test.for(lines)('does the same in Bash: %s', async (line, context) => {
    needs(context, `${PROGRAMS[shell]![0]} --version`);
    const root = folderWithTests();
    const translated = await toBash(line, shell, root);
    expect(translated.unsupported).toBeUndefined();
    expect(shownBy(['bash', '-c', translated.line], root)).toBe(shownBy([...PROGRAMS[shell]!, line], root));
  });
});

test.for<[Shell, string]>([
  ['zsh', 'npm test -- test/*(.)'],
  ['zsh', 'npm test -- ${(f)FILES}'],
  ['zsh', 'npm test -- $FILE:h'],
  ['zsh', 'cd $PLACE && npm test -- **/*.js'],
  ['zsh', 'setopt globdots; npm test -- test/*'],
  ['fish', 'npm test -- (ls test)'],
  ['fish', 'for file in test/*; npm test -- $file; end'],
  ['fish', 'npm test -- $files[1]'],
  ['powershell', 'npm test -- $(Get-ChildItem test)'],
  ['powershell', 'npm run build; if ($?) { npm test }'],
  ['powershell', 'npm test -- $file'],
  ['powershell', 'Remove-Item src\\a.js; npm test'],
  ['powershell', 'npm test @options'],
  ['other', 'npm test -- test\\a.js'],
])('what Bash has no sure equal for is refused in %s: %s', async ([shell, line]) => {
  expect(await toBash(line, shell, folderWithTests())).toMatchObject({
    line: expect.stringContaining('npm test'),
    unsupported: expect.any(String),
  });
});

test('a pattern that matches nothing is noted, since zsh then runs nothing', async () => {
  expect(await toBash('pytest a.py::test[1]', 'zsh', folderWithTests())).toEqual({
    line: 'pytest a.py::test[1]',
    unmatched: 'a.py::test[1]',
  });
});

test('on Windows a program gets its globs and backslashes as they are, and an environment is activated', async () => {
  const line = '.\\.venv\\Scripts\\Activate.ps1; .\\.venv\\Scripts\\python.exe -m pytest tests\\test_*.py';
  expect((await toBash(line, 'powershell', 'C:\\app', traitsOf('win32'))).line).toBe(
    "source ./.venv/Scripts/activate; ./.venv/Scripts/python.exe -m pytest 'tests\\test_*.py'",
  );
});

test.for([
  ['npm test; exit $LASTEXITCODE', 'npm test'],
  ['npm test; echo "status: $LASTEXITCODE"', 'npm test; echo $?'],
  ['npx jest -t "/api/users"', 'MSYS_NO_PATHCONV=1 npx jest -t /api/users'],
])('on Windows, %s keeps its meaning', async ([line, bash]) => {
  expect(await toBash(line, 'powershell', 'C:\\app', traitsOf('win32'))).toEqual({ line: bash });
});

test('shells are known by their programs, and by the agent that runs them', () => {
  const names = ['/bin/zsh', 'C:\\Windows\\PowerShell.exe', 'pwsh', 'gitbash', undefined, 'nu'];
  expect(names.map(shellNamed)).toEqual(['zsh', 'powershell', 'powershell', 'bash', 'bash', 'other']);
  const env = { SHELL: '/bin/zsh' };
  expect([
    shellOf('claude', {}, env, traitsOf('darwin')),
    shellOf('gemini', {}, env, traitsOf('darwin')),
    shellOf('claude', { tool_name: 'Bash' }, {}, traitsOf('win32')),
    shellOf('claude', { tool_name: 'PowerShell' }, {}, traitsOf('win32')),
    shellOf('codex', {}, {}, traitsOf('win32')),
  ]).toEqual(['zsh', 'bash', 'bash', 'powershell', 'powershell']);
});
