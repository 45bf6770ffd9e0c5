// Lines typed in real terminals of shells other than Bash.
import { mkdirSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import path from 'node:path';
import { test } from 'vitest';
import { findProgram } from '../../server/platform/programs';
import { FIXED, slugProject, SOURCE, WITH_EVIDENCE } from '../support/slug-project';
import { needs } from '../support/toolchain';
import { sharedEditor } from './fixture';
import { eventually } from './workbench';

const editor = sharedEditor();

// VS Code starts zsh without shell integration if it first has to make this folder, as on a fresh machine.
for (const product of ['code', 'code-server'])
  mkdirSync(path.join(tmpdir(), `${userInfo().username}-${product}-zsh`), { recursive: true, mode: 0o700 });

test.for([
  { shell: 'zsh', line: 'node --test test/**/*.test.js' },
  { shell: 'fish', line: 'cd .; and node --test test/**.test.js' },
  { shell: 'pwsh', line: '$env:CI="1"; node --test "test/a/b/deep.test.js"' },
])('a line of $shell keeps its meaning', async ({ shell, line }, context) => {
  needs(context, `${shell} --version`);
  const project = slugProject();
  const profiles = { 'Under test': { path: findProgram(shell, process.env) } };
  project.write({
    [SOURCE]: FIXED,
    'test/a/b/deep.test.js': WITH_EVIDENCE.replace('../src', '../../../src'),
    '.vscode/settings.json': JSON.stringify({
      'terminal.integrated.profiles.linux': profiles,
      'terminal.integrated.profiles.osx': profiles,
      'terminal.integrated.defaultProfile.linux': 'Under test',
      'terminal.integrated.defaultProfile.osx': 'Under test',
    }),
  });
  const window = await editor.open(project.root);
  await window.ready();
  await window.showSidebar();
  await window.openTerminal();
  // A line that is typed ahead starts while VS Code still takes the last program for the terminal's shell.
  if (shell === 'zsh') await window.runInTerminal("node -e 'setTimeout(() => {}, 1500)'");
  await window.runInTerminal(line);
  await eventually(window.statusBar).toMatch(/^Backed · \d+\/\d+ checked$/);
  await eventually(window.rows).toContain('New: joins three words | evidence');
});
