// Findings stay true while the project changes around them, in real VS Code.
import path from 'node:path';
import { expect, test } from 'vitest';
import { startRegistry } from '../support/registry';
import { scratchRepository, writeFiles } from '../support/scratch';
import { sharedEditor } from './fixture';
import { eventually, like } from './workbench';

const editor = sharedEditor();

test('findings outlast a reload, typing and a commit, and follow installs, settings and an outage', async () => {
  const project = scratchRepository({ 'package.json': '{ "type": "module" }\n' });
  project.sh('rm -rf .git');
  const window = await editor.open(project.root);
  const names = async () =>
    (await window.rows()).flatMap((row) => /^(.*) \| \S+:\d+ · /.exec(row)?.[1] ?? []).sort();
  await window.showSidebar();
  await eventually(window.sidebarText).toContain('git init');
  await window.openTerminal();

  // Without git.
  project.write({ 'a.js': "import 'left-padder-pro';\n" });
  await eventually(names).toEqual(['left-padder-pro']);
  await window.idle();
  await window.page.reload();
  await window.idle();
  await window.openTerminal();
  await eventually(names).toEqual(['left-padder-pro']);

  await window.run('git init -q');
  await eventually(window.sidebarText).toMatch(/no commit/i);
  await window.run('git add -A && git commit -qm first');
  project.write({ 'b.js': "// Prices.\nimport './money.js';\n" });
  await eventually(names).toEqual(['./money.js', 'left-padder-pro']);
  await window.run('git add -A && git commit -qm second');
  await window.command('Probative: Check Workspace');
  await eventually(window.notifications).toContain('Probative found 2 errors and 0 warnings.');

  await window.openFile(path.join(project.root, 'b.js'));
  await window.idle();
  await window.editorLine('Prices').click();
  await window.page.keyboard.press('End');
  const counts = await window.textsOverTime('[id="status.problems"]');
  // Each pause is long enough for a check of the half-typed text.
  await window.page.keyboard.type('\n\nlet a', { delay: 250 });
  await window.idle();
  await eventually(window.rows).toContainEqual(like(/b\.js:4 /));
  expect(await counts()).toEqual([like(/^2 0/)]);
  await window.command('View: Revert and Close Editor');

  project.write({ 'probative.json': '{ "allow": ["left-padder-pro"] }' });
  await eventually(names).toEqual(['./money.js']);
  project.write({ 'c.js': "import 'left-padder-pro';\n", 'money.js': '' });
  await eventually(names).toEqual([]);
  project.write({ 'probative.json': '{}' });
  await eventually(names).toContain('left-padder-pro');

  writeFiles(project.scratch, {
    'local/package.json': '{ "name": "left-padder-pro", "version": "1.0.0" }',
    'local/index.js': '',
  });
  await window.run('npm install --offline --no-save --no-audit --install-links ../local');
  await eventually(names).toEqual([]);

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
  await eventually(names).toEqual(['cell_mirage']);

  const registry = await startRegistry([]);
  project.write({ '.npmrc': `registry=${registry.url}/down/\n`, 'd.js': "import 'top-padder-pro';\n" });
  await eventually(window.rows).toContain('Ask the Registries Again');
  await window.idle();
  const asked = registry.requests.length;
  await window.clickRow('Ask the Registries Again');
  await eventually(window.notifications).toContainEqual(like(/could not be verified/));
  expect(registry.requests.length).toBeGreaterThan(asked);

  project.write(Object.fromEntries(Array.from({ length: 301 }, (_, at) => [`notes/${at}.rst`, ''])));
  project.write({ 'probative.json': '{ }' });
  await eventually(window.notifications).toContainEqual(like(/^Only 300 of the changed files/));
});
