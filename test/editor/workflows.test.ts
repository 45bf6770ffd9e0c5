// Ways of working other than one plain run, in real VS Code.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BUGGY, FIX, HOLLOW_TEST } from '../support/agent-project';
import { copyInstalled, runnerPackage } from '../support/installed-runners';
import { scratchRepository } from '../support/scratch';
import {
  FIXED,
  fixedProject,
  GUARD_ONLY,
  slugProject,
  SOURCE,
  TESTS,
  WITH_EVIDENCE,
} from '../support/slug-project';
import { sharedEditor } from './fixture';
import { eventually, like } from './workbench';

const editor = sharedEditor();
const BROKEN = FIXED.replace("'-'", "'+'");

test('each save is judged under a watcher or on request, and a run that gets no verdict says why', async () => {
  const project = fixedProject();
  const task = {
    label: 'unit tests',
    type: 'process',
    command: 'npm',
    args: ['test', '--', '${config:editor.tabSize}'],
    problemMatcher: [],
  };
  project.write({ '.vscode/tasks.json': JSON.stringify({ version: '2.0.0', tasks: [task] }) });
  const window = await editor.start(project.root);

  const other = path.relative(project.root, fixedProject().root);
  await window.run(`npm --prefix ${other} test`);
  expect(await window.sidebarText()).toContain('Judge My Latest Change');

  await window.run('node --test test/typo.test.js');
  await eventually(window.statusBar).toMatch(/^(Not backed|Undecided)/);

  project.write({ [SOURCE]: BROKEN });
  await window.runInTerminal('node --test --watch');
  await eventually(window.statusBar).toMatch(/^Failing/);
  project.write({ [SOURCE]: FIXED });
  await eventually(window.statusBar).toMatch(/^Backed/);
  await window.interrupt();
  await eventually(window.statusBar).toMatch(/^Backed/);

  await window.run("alias t='node --test --watch'");
  await window.runInTerminal('t');
  await eventually(window.notifications).toContainEqual(like(/^"t" ran tests, but .* alias/));
  await window.interrupt();

  await window.command('Tasks: Run Task');
  await window.choice('unit tests').click();
  await eventually(window.notifications).toContainEqual(like(/"unit tests" gets no verdict.*config:editor/));

  await window.command('Probative: Turn Replay on Save On');
  project.write({ [TESTS]: GUARD_ONLY });
  await eventually(window.rows).toContainEqual(like(/^Passes without the change too \| .*save · npm test/));
  await window.command('Probative: Turn Replay on Save Off');
  await window.idle();
});

test.for(['vitest --watch --globals', 'jest --watchAll'])(
  'each save is judged under %s, and quitting it after red and then green changes nothing',
  async (command) => {
    const [runner] = command.split(' ');
    const half = (body: string) => ({ 'half.js': `exports.half = (n) => ${body};\n` });
    const project = scratchRepository({ '.gitignore': 'node_modules\n', 'package.json': '{}', ...half('n') });
    copyInstalled(runnerPackage(runner)!, project.root);
    project.write({
      ...half('n / 3'),
      'half.test.js': "it('halves', () => expect(require('./half').half(6)).toBe(3));\n",
    });
    const window = await editor.start(project.root);

    await window.runInTerminal(`npx ${command}`);
    await eventually(window.statusBar).toMatch(/^Failing/);
    project.write(half('n / 2'));
    await eventually(window.statusBar).toMatch(/^Backed/);
    await window.interrupt();
    await window.idle();
    expect(await window.statusBar()).toMatch(/^Backed/);
  },
);

test('every view is about the present code, and about the change that the user has chosen', async () => {
  const project = slugProject();
  project.sh('git checkout -qb topic');
  const window = await editor.start(project.root);
  const headline = async () => (await window.rows()).slice(0, 2).map((row) => row.split(' | ')[0]);
  async function judge(change: string) {
    await window.clickRow('project: ');
    await window.choice(change).click();
  }

  project.write({ [SOURCE]: FIXED });
  project.sh('git commit -qam "Join every word"');
  await window.reload();
  await window.openTerminal();
  await window.run('npm test');
  await eventually(headline).toEqual(['project: the last commit', 'No test backs this change']);

  project.write({ [TESTS]: WITH_EVIDENCE });
  await window.run('npm test');
  await window.command('Probative: Replay Against a Known Fix…');
  await window.choice('base').click();
  await eventually(window.rows).toContainEqual(like(/^Fits this patch only/));
  await window.idle();
  await eventually(headline).toEqual(['project: the last commit', 'A test backs this change']);

  project.write({ [SOURCE]: FIXED.replace('title.', 'title.trim().') });
  project.sh('git commit -qam "Trim the title"');
  await judge('This branch');
  await eventually(headline).toEqual(['project: this branch', 'A test backs this change']);
  await judge('The last commit');
  await eventually(headline).toEqual(['project: the last commit', 'No test backs this change']);
  await judge('Uncommitted changes');
  await eventually(headline).toEqual([like(/^project: no code changed/), 'No code has changed']);

  await window.command('Probative: Replay at…');
  await window.input.fill('Join every');
  await eventually(() => window.page.locator('.quick-input-list .monaco-list-row').allInnerTexts()).toEqual([
    like(/^\s*Join every word/),
  ]);
  await window.page.keyboard.press('Escape');

  await judge('This branch');
  await eventually(headline).toEqual(['project: this branch', 'A test backs this change']);
  await window.command('View: Close All Editors');
  project.write({ [SOURCE]: BROKEN });
  await window.run('npm test');
  await eventually(headline).toEqual(['project: this branch', 'A test fails on this code']);
  await window.clickRow('History');
  await window.clickRow('Evidence', 'contextmenu');
  await window.menuItem('Copy Report');
  await eventually(window.clipboard).toContain('Probative: failed');

  await window.openFile(path.join(project.root, TESTS));
  await eventually(window.gutter).not.toEqual([]);
  await window.run('git checkout -qf main && echo "export const version = 2;" >> src/slug.js');
  await eventually(window.gutter).toEqual([]);
});

test('a test that is made from a script or from an input is readable, and one click saves and shows it', async () => {
  const project = scratchRepository({
    ...BUGGY,
    ...HOLLOW_TEST,
    'probative.json': '{ "searchSeconds": 0.001 }',
  });
  project.write({
    ...FIX,
    'repro.js': "console.log('percent is', require('./src/percent.js').percent(130));\n",
  });
  const window = await editor.start(project.root);
  const savedTab = (name: string) =>
    window.page.locator('.tab.active:not(.dirty)', { hasText: name }).waitFor();
  const fromScript = path.join(project.root, 'test/percent-regression.test.js');

  await window.run('node repro.js');
  await eventually(window.rows).toContain('Add the Offered Test');
  await window.openFile(path.join(project.root, 'repro.js'));
  await window.quickFix('percent is', 'Add the offered test');
  await savedTab(path.basename(fromScript));
  expect(fs.readFileSync(fromScript, 'utf8')).toContain('percent is 100');

  await window.command('View: Close All Editors');
  await window.run(`rm repro.js ${fromScript}; node --test`);
  await eventually(window.rows).toContain('Findings | 1 warning');

  // On newer code the script shows nothing, so a test has to be searched for.
  const [[source, fix]] = Object.entries(FIX);
  project.write({ [source]: fix.replace('100', '120') });
  await window.run('node --test');
  await window.openFile(path.join(project.root, source));
  await window.clickRow('Search Longer for a Test');
  const [offer, section] = [window.panel.locator('.finding pre').first(), window.panel.locator('header')];
  expect((await offer.boundingBox())!.width).toBeGreaterThan(0.9 * (await section.boundingBox())!.width);
  await window.quickFix('exports', 'Add the offered test');
  await savedTab(path.basename(Object.keys(HOLLOW_TEST)[0]));
  await window.run('node --test');
  await eventually(window.statusBar).toMatch(/^Backed/);
});
