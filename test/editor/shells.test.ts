// Lines typed in real terminals of shells other than Bash.
import { expect, test } from 'vitest';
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
  const profiles = { 'Under test': { path: shell } };
  project.write({
    [SOURCE]: FIXED,
    'test/a/b/deep.test.js': WITH_EVIDENCE.replace('../src', '../../../src'),
    '.vscode/settings.json': JSON.stringify({
      'terminal.integrated.profiles.linux': profiles,
      'terminal.integrated.profiles.osx': profiles,
    }),
  });
  const window = await editor.open(project.root);
  await window.ready();
  await window.showSidebar();
  await window.openTerminal('Under test');
  await window.runInTerminal(line);
  await eventually(window.statusBar).toBe('Backed');
  expect(await window.rows()).toContain('New: joins three words | evidence');
});
