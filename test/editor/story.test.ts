// The packaged extension in real VS Code, as a person uses it.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder, writeFiles } from '../support/scratch';
import { FIXED, GUARD_ONLY, slugProject, SOURCE, TESTS, WITH_EVIDENCE } from '../support/slug-project';
import { sharedEditor } from './fixture';
import { eventually, like } from './workbench';

const editor = sharedEditor();

test('a passing check is replayed with no click, and an invented import is underlined before it is saved', async () => {
  const project = slugProject();
  const window = await editor.open(project.root);
  await window.ready();
  await window.showSidebar();
  await eventually(window.sidebarText).toMatch(/in an isolated copy.*packages and APIs that don't exist/);
  await window.openTerminal();

  const hollow = `${GUARD_ONLY}\ntest('keeps one word', () => {\n  assert.equal(slug('A'), 'a');\n});\n`;
  project.write({ [SOURCE]: FIXED, [TESTS]: hollow });
  await window.run('npm test');
  await eventually(window.statusBar).toMatch(/^Not backed · \d+\/\d+ checked$/);
  await eventually(window.rows).toContain('New: keeps one word | regression guard');
  await window.clickRow('Ask the Agent for a Test');
  await eventually(window.clipboard).toContain('keeps one word');

  project.write({ [TESTS]: WITH_EVIDENCE });
  const before = project.sh('git status --porcelain; git diff; git for-each-ref');
  await window.run('npm test');
  await eventually(window.statusBar).toMatch(/^Backed · \d+\/\d+ checked$/);
  // Whether there is a row of agents depends on the machine.
  await eventually(async () => (await window.rows()).filter((row) => !row.startsWith('Agents'))).toEqual([
    'project: uncommitted changes',
    like(/^A test backs this change \| \d+\/\d+ checked$/),
    'slug.test.js | test',
    'New: joins three words | evidence',
    '1 untouched regression guard',
    'On this code | 1 check',
    like(/^Evidence \| at HEAD · npm test/),
    'History | 1 check',
  ]);
  expect(project.sh('git status --porcelain; git diff; git for-each-ref')).toBe(before);

  const marks = [like(/^guard: test\('joins two words'/), like(/^evidence: test\('joins three words'/)];
  await window.clickRow('joins three words');
  await eventually(window.gutter).toEqual(marks);
  await eventually(await window.hoverAt('joins three words', 'joins')).toMatchObject({
    text: like(/Evidence[^]*a-b c/),
  });

  await window.openFile(path.join(project.root, SOURCE));
  await eventually(window.gutter).toEqual([like(/^backed: return title/)]);

  await window.reload();
  await window.openFile(path.join(project.root, TESTS));
  await eventually(window.gutter).toEqual(marks);

  await window.editorLine('node:test').click();
  await window.page.keyboard.press('End');
  await window.page.keyboard.press('Enter');
  await window.page.keyboard.type("import server from 'expresss'");
  await window.page.locator('.squiggly-error').waitFor();
  await eventually(window.rows).toContainEqual(
    like(/^expresss \| slug.test.js:3 · "expresss" was not found/),
  );
  await eventually(window.gutter).toEqual([
    like(/^guard \(dimmed\): test\('joins two/),
    like(/^evidence \(dimmed\): test\('joins three/),
  ]);
  expect(fs.readFileSync(path.join(project.root, TESTS), 'utf8')).toBe(WITH_EVIDENCE);

  await window.openTerminal();
  await window.runInTerminal('npm install left-padder-pro');
  await eventually(window.notifications).toContainEqual(like(/"left-padder-pro" was not found/));
});

test('replays on request: with one click, against a known fix, with a file moved, and at the cursor', async () => {
  const project = slugProject();
  project.write({ [SOURCE]: FIXED, [TESTS]: WITH_EVIDENCE });
  project.sh('git commit -qam "Join every word"');
  const window = await editor.open(project.root);
  const { panel } = window;
  const title = () => panel.locator('h1').textContent();
  await window.ready();

  await window.showSidebar();
  await eventually(window.sidebarText).toContain('Judge');
  await window.page.getByRole('button', { name: 'Judge My Latest Change' }).click();
  await eventually(window.sidebarText).toContain('project: the last commit');
  await eventually(title).toMatch(/^A test backs this change\d+\/\d+ checked$/);
  await eventually(() => panel.locator('summary').allTextContents()).toEqual([
    'joins three wordsnewFailsPasses',
    like(/^1 untouched regression guard.*with and without the change/),
  ]);
  await eventually(() => panel.locator('.detail pre').innerText()).toContain('a-b c');

  const matrix = () => panel.locator('.matrix tr').allTextContents();
  await eventually(matrix).toEqual(['Test1', 'joins three words●', 'joins two words○']);

  await panel.getByRole('button', { name: 'Known Fix…' }).click();
  await window.choice('Join every word').click();
  await eventually(() => panel.locator('.tests .titles > span').allTextContents()).toEqual([
    'Tests that the change adds or edits',
    'Before the change',
    'With the change',
    'Known fix',
  ]);

  await window.command('View: Close All Editors');
  await window.openFile(path.join(project.root, TESTS));
  await window.editorLine('a-b-c').click();
  await window.command('Probative: Replay Test at Cursor');
  await window.showSidebar();
  await eventually(window.rows).toContainEqual(like(/^Evidence \| .*three/));
  expect(await window.statusBar()).toMatch(/^Backed · \d+\/\d+ checked$/);

  await window.command('Probative: Show Replay');
  await panel.getByRole('button', { name: `Move ${SOURCE} to tests` }).click();
  await panel.getByRole('button', { name: 'Replay with 1 File Moved' }).click();
  await eventually(title).toMatch(/^(No code has changed|Passes without the change too|Inconclusive)/);

  await panel.getByRole('button', { name: SOURCE, exact: true }).click();
  await window.page.locator('.monaco-diff-editor .view-line', { hasText: 'replaceAll' }).first().waitFor();
});

test("uses the terminal's environment, keeps hostile names as text, and outlives a crash of its server", async () => {
  const name = '<img src=x> [run](command:workbench.action.reloadWindow) $(zap) **bold**';
  const project = slugProject();
  const needsVariable = `${GUARD_ONLY}\ntest('${name}', () => {\n  assert.equal(slug(process.env.TITLE), 'a-b-c');\n});\n`;
  // The environment is read from the running check, which must outlast the editor's report of it.
  const waitsToBeSeen = `const { existsSync } = await import('node:fs');
    while (!process.env.PROBATIVE_REPLAY && !existsSync('.git/probative/running'))
      await new Promise((resolve) => setTimeout(resolve, 50));`;
  project.write({ [SOURCE]: FIXED, [TESTS]: needsVariable + waitsToBeSeen });
  const window = await editor.open(project.root);
  await window.ready();
  await window.showSidebar();

  await eventually(editor.servers).toHaveLength(1);
  const [first] = editor.servers();
  process.kill(first, 'SIGKILL');
  await eventually(editor.servers).toEqual([expect.not.toBeOneOf([first])]);

  await window.openTerminal();
  await window.run('export TITLE="A B C"');
  await window.run('npm test');
  await eventually(window.statusBar).toMatch(/^Backed · \d+\/\d+ checked$/);
  await eventually(window.rows).toContain(`New: ${name} | evidence`);

  await window.clickRow('<img');
  await eventually(window.gutter).toContainEqual(like(/^evidence/));
  await eventually(await window.hoverAt('<img', 'img')).toEqual({
    text: expect.stringContaining(name),
    links: ['Show Replay'],
  });

  await window.command('Probative: Show Replay');
  await eventually(() => window.panel.locator('summary .name').first().textContent()).toBe(`${name}new`);
  expect(await window.panel.locator('img, a').count()).toBe(0);
});

test('sees tasks in a multi-root workspace with a subfolder of a repository, from two windows', async () => {
  const project = slugProject('packages/slug/');
  const [folder, plain] = [path.join(project.root, 'packages/slug'), scratchFolder()];
  const tasks = {
    version: '2.0.0',
    tasks: [
      {
        label: 'unit tests',
        type: 'shell',
        command: 'npm',
        args: ['--prefix', '${workspaceFolder:slug}', 'test'],
        problemMatcher: [],
      },
    ],
  };
  writeFiles(folder, {
    [SOURCE]: FIXED,
    [TESTS]: WITH_EVIDENCE,
    '.vscode/tasks.json': JSON.stringify(tasks),
  });
  writeFiles(project.scratch, {
    'both.code-workspace': JSON.stringify({ folders: [{ path: folder }, { path: plain }] }),
  });
  const window = await editor.open(path.join(project.scratch, 'both.code-workspace'));
  await window.ready();
  await window.showSidebar();
  await eventually(window.rows).toContainEqual(like(/not in a git repository.*git init/));

  const second = await editor.open(project.root);
  await second.ready();
  await window.page.bringToFront();
  await window.command('Tasks: Run Task');
  await window.choice('unit tests').click();
  await eventually(window.statusBar).toMatch(/^Backed · \d+\/\d+ checked$/);
  await eventually(second.statusBar).toMatch(/^Backed · \d+\/\d+ checked$/);
  expect(project.sh('cat .git/probative/ledger/*')).not.toContain('gave way');
  await eventually(async () => (await window.rows()).filter((row) => row.includes('npm --prefix'))).toEqual([
    like(/^Evidence \| at HEAD · task · npm --prefix/),
  ]);
  await window.clickRow('joins three words');
  await eventually(window.gutter).toContainEqual(like(/^evidence: test\('joins three words'/));
});
