// Lines typed in real terminals of shells other than Bash.
import { test } from 'vitest';
import { findProgram } from '../../server/platform/programs';
import { FIXED, slugProject, SOURCE, WITH_EVIDENCE } from '../support/slug-project';
import { needs } from '../support/toolchain';
import { sharedEditor } from './fixture';
import { eventually } from './workbench';

const editor = sharedEditor();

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
  // VS Code starts a machine's very first zsh without shell integration.
  if (shell === 'zsh') await window.command('Terminal: Create New Terminal');
  await window.openTerminal();
  // A line that is typed ahead starts while VS Code still takes the last program for the terminal's shell.
  if (shell === 'zsh') await window.runInTerminal("node -e 'setTimeout(() => {}, 1500)'");
  await window.runInTerminal(line);
  await eventually(window.statusBar).toMatch(/^Backed · \d+\/\d+ checked$/);
  await eventually(window.rows).toContain('New: joins three words | evidence');
});
