// A runner in watch mode and a notebook, in real VS Code.
import path from 'node:path';
import { expect, test } from 'vitest';
import { FIXED, slugProject, SOURCE, TESTS, WITH_EVIDENCE } from '../support/slug-project';
import { sharedEditor } from './fixture';
import { eventually } from './workbench';

const editor = sharedEditor();

test('a watcher is judged when it is quit, and a cell of a notebook is underlined', async () => {
  const project = slugProject();
  project.write({ [SOURCE]: FIXED.replace("'-'", "'+'"), [TESTS]: WITH_EVIDENCE });
  const window = await editor.open(project.root);
  await window.ready();
  await window.showSidebar();
  await window.openTerminal();
  await window.runInTerminal('node --test --watch');
  await eventually(window.notifications).toContainEqual(expect.stringMatching(/^Tests in watch mode/));
  await eventually(window.terminalText).toContain('a+b+c');
  project.write({ [SOURCE]: FIXED });
  await window.page.keyboard.press('Control+C');
  await eventually(window.statusBar).toMatch(/^Backed/);

  const cell = { cell_type: 'code', metadata: {}, outputs: [], source: ['import cell_mirage'] };
  const notebook = {
    cells: [cell],
    metadata: { language_info: { name: 'python' } },
    nbformat: 4,
    nbformat_minor: 2,
  };
  project.write({ 'study.ipynb': JSON.stringify(notebook) });
  await window.openFile(path.join(project.root, 'study.ipynb'));
  await window.page.locator('.notebookOverlay .squiggly-error').waitFor();
  await eventually(async () => (await window.rows()).filter((row) => row.includes('cell_mirage'))).toEqual([
    expect.stringMatching(/study\.ipynb:1$/),
  ]);
});
