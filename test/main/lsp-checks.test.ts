import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BUGGY, FIX, HOLLOW_TEST, UNHURRIED } from '../support/agent-project';
import { soon } from '../support/lsp';
import { registryEnvironment, startRegistry } from '../support/registry';
import { scratchFolder, scratchRepository, userEnvironment, writeFiles } from '../support/scratch';
import { FIXED, fixedProject, slugProject, SOURCE, TESTS, WITH_EVIDENCE } from '../support/slug-project';
import { windowOn } from '../support/window';

const EVIDENCE = { state: 'done', verdict: 'evidence', stale: false };

test('marks follow their tests through edits, in a workspace that is opened through a link', async () => {
  const project = fixedProject();
  const link = path.join(project.scratch, 'link');
  fs.symlinkSync(project.root, link);
  const window = await windowOn(link, project.env);
  expect(window.root).toBe(window.uriOf(link));
  await window.run('node --test');
  expect(await window.newest()).toMatchObject(EVIDENCE);
  const marks = async () =>
    (await window.marks(TESTS)).tests.map(({ line, tests, stale }) => [line, tests[0].verdict, stale]);
  expect(await marks()).toEqual([
    [5, 'guard', false],
    [9, 'evidence', false],
  ]);

  await window.open(TESTS, WITH_EVIDENCE.replaceAll('\n', '\r\n'));
  expect(await marks()).toEqual([
    [5, 'guard', false],
    [9, 'evidence', false],
  ]);
  await window.edit(TESTS, `// One.\n// Two.\n${WITH_EVIDENCE.replace('joins two', 'splits two')}`);
  expect(await marks()).toEqual([[11, 'evidence', true]]);

  project.write({ [SOURCE]: `${FIXED}export const more = 1;\n` });
  await window.written(SOURCE);
  expect(await window.newest()).toMatchObject({ stale: true });
});

test('lists without replaying: unchanged code, a failure, an interruption, a doubtful line, all with no barrier until tests are allowed, and anything once switched off', async () => {
  const project = slugProject();
  const window = await windowOn(project.root, { ...project.env, PROBATIVE_BARRIER: 'off' });
  const expectListed = async (reason: RegExp) =>
    expect(await window.newest()).toMatchObject({ state: 'listed', reason: expect.stringMatching(reason) });
  await window.run('node --test');
  await expectListed(/No code has changed/);

  project.write({
    [SOURCE]: FIXED,
    'repro.js': "import { slug } from './src/slug.js';\nif (slug('a b c') !== 'a-b-c') process.exit(1);\n",
  });
  await window.run('node --test', 1);
  await expectListed(/failed/);
  await window.run('node --test', 130);
  await expectListed(/interrupted/);
  expect(await window.newest()).not.toHaveProperty('passed');
  await (
    await window.startCommand('node --test')
  )(0, true);
  await expectListed(/could not confirm/);
  await window.run('node repro.js');
  await expectListed(/script/);

  await window.run('node --test');
  await expectListed(/access --without-barrier/);
  expect(await window.projects()).toMatchObject([{ automatic: false, withoutBarrier: 'unasked' }]);

  await window.ask('probative/setWithoutBarrier', { root: window.root, isAllowed: true });
  expect(await window.projects()).toMatchObject([{ automatic: true, withoutBarrier: 'allowed' }]);
  await window.run('node repro.js');
  await expectListed(/script/);
  await window.run('node --test');
  expect(await window.newest()).toMatchObject({ state: 'done', verdict: 'guard' });

  await window.ask('probative/setAutomatic', { root: window.root, automatic: false });
  await window.run('node --test');
  await expectListed(/off/);
  expect(await window.projects()).toMatchObject([{ automatic: false }]);
});

test('a check that is queued when the server is killed is replayed by the next one', async () => {
  const project = fixedProject();
  const gate = path.join(project.scratch, 'gate');
  const wait = `import fs from 'node:fs';\nwhile (!fs.existsSync(${JSON.stringify(gate)})) await new Promise((go) => setTimeout(go, 50));\n`;
  project.write({ [TESTS]: wait + WITH_EVIDENCE });
  const first = await windowOn(project.root, project.env);
  await first.run('node --test');
  await soon(async () => (await first.ask('probative/projects')).projects[0].checks).toMatchObject([
    { state: 'replaying' },
  ]);
  first.child.kill('SIGKILL');
  await first.exited;

  fs.writeFileSync(gate, '');
  expect(await (await windowOn(project.root, project.env)).newest()).toMatchObject(EVIDENCE);
});

test('names the cause and the next step: no repository, no commit, a bad ref, a shallow clone, no git', async () => {
  const project = fixedProject();
  const folder = scratchFolder();
  const window = await windowOn(folder, project.env);
  const replay = (on: typeof window, base: string) =>
    on.ask('probative/replay', { root: on.root, target: { command: 'node --test' }, base });
  await expect(replay(window, 'HEAD')).rejects.toThrow(/not in a git repository.*git init/);

  project.sh(`git init -q ${folder}`);
  await window.written('.git');
  expect(await window.projects()).toMatchObject([
    { problem: expect.stringMatching(/no commits yet.*Commit/) },
  ]);
  project.sh(`git -C ${folder} commit -q --allow-empty -m first`);
  await window.written('.git/refs');
  expect(await window.projects()).toEqual([expect.not.objectContaining({ problem: expect.anything() })]);

  project.sh(`git commit -qam fix && git clone -q --depth 1 file://${project.root} ../shallow`);
  const shallow = await windowOn(path.join(project.scratch, 'shallow'), project.env);
  await expect(replay(shallow, 'HEAD~1')).rejects.toThrow(/shallow.*git fetch/);
  await expect(replay(shallow, 'no-such-branch')).rejects.toThrow(/no-such-branch/);

  const gitless = await windowOn(project.root, userEnvironment({ PATH: folder }));
  expect(await gitless.projects()).toMatchObject([{ problem: expect.stringMatching(/Git was not found/) }]);
});

test('answers a question about another base on the present code, when the last check is stale', async () => {
  const project = slugProject();
  const window = await windowOn(project.root, project.env);
  await window.run('node --test');
  expect(await window.newest()).toMatchObject({ state: 'listed' });
  project.write({ [SOURCE]: FIXED, [TESTS]: WITH_EVIDENCE });
  project.sh('git commit -qam fix');
  await window.written(SOURCE);
  expect(await window.newest()).toMatchObject({ stale: true });
  await window.ask('probative/replay', {
    root: window.root,
    target: { id: (await window.newest()).id, renew: true },
    base: 'HEAD~1',
  });
  expect(await window.newest()).toMatchObject(EVIDENCE);
});

test('shows that probative.json is broken, until it is mended', async () => {
  const project = fixedProject();
  project.write({ 'probative.json': '{ "tests": [] }' });
  const window = await windowOn(project.root, project.env);
  const fault = async () => (await window.projects())[0].fault;
  await window.run('node --test');
  expect(await fault()).toMatch(/unknown key "tests"/);
  project.write({ 'probative.json': '{}' });
  await window.run('node --test');
  expect(await window.newest()).toMatchObject(EVIDENCE);
  expect(await fault()).toBeUndefined();
});

test('finds the repositories in a folder that is none, and a linked work tree inside one', async () => {
  const project = fixedProject();
  project.sh('echo trees >> .git/info/exclude && git worktree add -q trees/agent');
  project.write({ [`trees/agent/${SOURCE}`]: FIXED });
  const window = await windowOn(project.scratch, project.env);
  const verdicts = async () =>
    (await window.projects()).map(({ name, checks }) => [
      name,
      ...checks.map(({ state, verdict }) => `${state} ${verdict}`),
    ]);
  await window.run('cd project && node --test');
  expect(await verdicts()).toEqual([['project', 'done evidence']]);

  await (
    await window.startCommand('node --test', { directory: path.join(project.root, 'trees/agent') })
  )(0);
  expect(await verdicts()).toEqual([
    ['project', 'done evidence'],
    ['agent', 'done guard'],
  ]);
});

test("copies a report with the change's dependency findings", async () => {
  const project = fixedProject();
  project.write({ 'src/extra.js': "import 'left-padder-pro';\n" });
  const window = await windowOn(
    project.root,
    registryEnvironment((await startRegistry([])).url, path.join(project.scratch, 'home')),
  );
  await window.run('node --test');
  expect(await window.newest()).toMatchObject(EVIDENCE);
  const report = await window.report();
  expect(report).toMatch(/left-padder-pro[^]*joins three words/);
  expect(await window.account()).toMatchObject({
    state: 'backed',
    outcome: 'failed',
    next: { kind: 'fix-findings' },
  });
});

test('marks the change by what the tests say of it, and withdraws the warning when the code moves on', async () => {
  const project = fixedProject();
  project.write({ [SOURCE]: `${FIXED}\nexport function unused(text) {\n  return text.trim();\n}\n` });
  const window = await windowOn(project.root, project.env);
  await window.run('node --test');
  expect((await window.marks(SOURCE)).changes.filter(({ lines }) => lines.length > 0)).toMatchObject([
    { state: 'backed', lines: [2], backedBy: ['joins three words'] },
    { state: 'unreached', lines: expect.arrayContaining([6]) },
  ]);
  expect(await window.findings(SOURCE)).toEqual([expect.stringMatching(/unreached-change/)]);

  const [{ range }] = window.diagnostics(SOURCE)!;
  await window.open(SOURCE, `// Unsaved.\n${fs.readFileSync(path.join(project.root, SOURCE), 'utf8')}`);
  expect(await window.findings(SOURCE)).toEqual([`${range.start.line + 2}:unreached-change`]);
  await window.close(SOURCE);

  project.write({ [SOURCE]: FIXED });
  await window.written(SOURCE);
  expect(await window.findings(SOURCE)).toEqual([]);
});

test('flags a placeholder on changed lines only: not once committed, moved or ignored', async () => {
  const placeholder = `${FIXED}\nexport function unslug(text) {\n  throw new Error('not implemented');\n}\n`;
  const project = slugProject();
  const window = await windowOn(project.root, project.env);
  await window.open(SOURCE, placeholder);
  expect(await window.findings(SOURCE)).toEqual([expect.stringMatching(/placeholder/)]);

  project.write({ [SOURCE]: placeholder, '.gitignore': 'built\n' });
  project.sh('git add -A && git commit -qm more');
  await window.written('.git/refs/heads/main');
  expect(await window.findings(SOURCE)).toEqual([]);

  project.sh(`mv ${SOURCE} src/moved.js`);
  project.write({
    'built/slug.js': placeholder,
    'src/new.js': "export function later() {\n  throw new Error('not implemented');\n}\n",
  });
  await window.written('src/moved.js', 'built/slug.js', 'src/new.js');
  expect(await window.findings('src/new.js')).toEqual([expect.stringMatching(/placeholder/)]);
  expect([await window.findings('src/moved.js'), await window.findings('built/slug.js')]).toEqual([
    undefined,
    undefined,
  ]);
});

test('"HEAD~" means what it means now, though the check ran before the commit', async () => {
  const project = slugProject();
  project.write({ [SOURCE]: FIXED, [TESTS]: WITH_EVIDENCE });
  project.sh('git commit -qam "The real fix"');
  project.write({ [SOURCE]: FIXED.replace('title.', 'title.trim().') });
  const window = await windowOn(project.root, project.env);
  await window.run('node --test');
  expect(await window.account()).toMatchObject({ state: 'hollow', base: { label: 'HEAD' } });
  project.sh('git commit -qam "A hollow fix"');
  const target = { id: (await window.newest()).id, renew: true };
  const check = await window.ask('probative/replay', { root: window.root, target, base: 'HEAD~1' });
  expect(await window.newest()).toMatchObject({ id: check.id, state: 'done', verdict: 'guard' });
  expect((await window.ask('probative/report', check)).base.label).toMatch(/^\w{7} The real fix$/);
  expect(await window.ask('probative/commits', { root: window.root })).toMatchObject([
    { role: 'present' },
    { role: 'base', subject: 'The real fix' },
    { subject: 'base' },
  ]);
});

test('a guard at the cursor, a stashed run and a replay at another base take nothing from a backed line', async () => {
  const project = fixedProject();
  project.sh(
    `git commit -qm "fixed once" ${SOURCE} && git checkout -q HEAD~ -- src && git commit -qm broken`,
  );
  project.write({ [SOURCE]: FIXED });
  const window = await windowOn(project.root, project.env);
  const lines = async () =>
    (await window.marks(SOURCE)).changes.flatMap(({ state, lines }) =>
      lines.map((line) => `${line} ${state}`),
    );
  await window.run('node --test');
  expect(await lines()).toEqual(['2 backed']);

  const replayed = async (request: object) => {
    const check = await window.ask('probative/replay', { root: window.root, ...request });
    expect(await window.newest()).toMatchObject({ id: check.id, state: 'done', verdict: 'guard' });
  };
  await replayed({ target: { uri: window.uriOf(TESTS), line: 6 } });
  await replayed({ target: { command: 'node --test' }, base: 'HEAD~1' });
  expect((await window.newest()).base).toBe(project.sh('git rev-parse --short=7 HEAD~1').trim());
  await window.run('git stash && node --test; git stash pop');
  expect(await window.newest()).toMatchObject({ verdict: 'inconclusive' });

  expect(await window.account()).toMatchObject({
    state: 'backed',
    tests: [{ name: 'joins three words', change: 'added', verdict: 'evidence' }],
    untouchedGuards: 1,
  });
  expect([await lines(), (await window.findings(SOURCE)) ?? []]).toEqual([['2 backed'], []]);
});

test('a failed suite is replayed once a subset passes, and a mistyped command is forgiven', async () => {
  const project = fixedProject();
  const window = await windowOn(project.root, project.env);
  await window.run('node --test test/typo.test.js', 1);
  expect(await window.account()).toMatchObject({ state: expect.stringMatching(/hollow|undecided/) });
  await window.run('node --test');
  expect(await window.account()).toMatchObject({ state: 'backed' });

  project.write({
    'test/bad.test.js':
      "import { test } from 'node:test';\ntest('breaks', () => { throw new Error('No.'); });\n",
  });
  await window.run('node --test', 1);
  await window.run(`node --test ${TESTS}`);
  expect(await window.account()).toMatchObject({
    state: 'failing',
    text: expect.stringContaining('"breaks" fails'),
  });
});

test("a check keeps its toolchain through a restart, and zsh's globs their reach", async () => {
  const project = slugProject();
  const tools = path.join(project.scratch, 'tools');
  writeFiles(tools, { 'own-tool': '#!/bin/sh\n' });
  const needsTool = `(await import('node:child_process')).execSync('own-tool');\n`;
  project.write({
    [SOURCE]: FIXED,
    'test/a/b/deep.test.js': needsTool + WITH_EVIDENCE.replace('../src', '../../../src'),
  });
  const first = await windowOn(project.root, project.env);
  const variables = { PATH: `${tools}:${project.env.PATH}` };
  await (
    await first.startCommand('node --test test/**/*.test.js', { variables, shell: 'zsh' })
  )(0);
  expect(await first.newest()).toMatchObject({ ...EVIDENCE, counts: { evidence: 1, guard: 2 } });
  await first.ask('shutdown');

  const second = await windowOn(project.root, project.env);
  project.write({ [SOURCE]: `${FIXED}// More.\n` });
  const check = await second.ask('probative/replay', {
    root: second.root,
    target: { id: (await second.newest()).id, renew: true },
  });
  expect(await second.newest()).toMatchObject({ ...EVIDENCE, id: check.id });

  await (
    await second.startCommand('node --test test/*(.)', { shell: 'zsh' })
  )(0);
  expect(await second.newest()).toMatchObject({
    verdict: 'inconclusive',
    reason: expect.stringContaining('of zsh'),
  });
  expect(await second.account()).toMatchObject({ state: 'backed' });
});

test('an unsaved edit of any file of the code dims every mark', async () => {
  const project = fixedProject();
  const window = await windowOn(project.root, project.env);
  const dimmed = async () => (await window.marks(TESTS)).tests.map(({ stale }) => stale);
  await window.run('node --test');
  expect(await dimmed()).toEqual([false, false]);
  await window.open(SOURCE, `${FIXED}export const more = 1;\n`);
  expect(await dimmed()).toEqual([true, true]);
  await window.close(SOURCE);
  expect(await dimmed()).toEqual([false, false]);
});

test('findings in closed files outlive a restart, and follow what was written meanwhile and what is deleted', async () => {
  const project = slugProject();
  project.write({
    'app.py': 'import shop_helpers\n',
    'shop_helpers.py': '',
    'src/old.js': "import 'left-padder-pro';\n",
  });
  project.sh('git add -A && git commit -qm more');
  const env = registryEnvironment((await startRegistry([])).url, path.join(project.scratch, 'home'));
  const first = await windowOn(project.root, env);
  await first.written('src/old.js');
  expect(await first.findings('src/old.js')).toEqual(['1:missing-package']);
  await first.ask('shutdown');

  project.write({ 'src/committed.js': "import 'right-padder-pro';\n" });
  project.sh('git add -A && git commit -qm unseen');
  project.write({ 'src/untracked.js': "import 'top-padder-pro';\n" });
  const second = await windowOn(project.root, env);
  for (const file of ['old', 'committed', 'untracked'])
    expect(await second.findings(`src/${file}.js`)).toEqual(['1:missing-package']);

  project.sh('rm shop_helpers.py');
  await second.written('shop_helpers.py');
  expect(await second.findings('app.py')).toEqual([expect.stringMatching(/^1:missing/)]);
});

test('warns of an install outside the workspace, and says when one could not be verified', async () => {
  const project = slugProject();
  const registry = await startRegistry([]);
  const window = await windowOn(
    project.root,
    registryEnvironment(registry.url, path.join(project.scratch, 'home')),
  );
  await window.startCommand('npm i left-padder-pro', { directory: scratchFolder() });
  await window.idle();
  expect(window.heard('probative/installWarning')).toMatchObject([{ unverified: false }]);
  await window.startCommand('npm i some-helper', {
    variables: { npm_config_registry: `${registry.url}/down/` },
  });
  await window.idle();
  expect(window.heard('probative/installWarning').at(-1)).toMatchObject({
    unverified: true,
    message: expect.stringMatching(/could not be verified.*check again later/),
  });
});

test('a quick fix starts a waiver, which counts once it has a reason', async () => {
  const project = slugProject();
  const window = await windowOn(project.root, project.env);
  const lines = ['export function load(read) {', '  try { read(); } catch {}', '}', ''];
  await window.open('src/load.js', lines.join('\n'));
  expect(await window.findings('src/load.js')).toEqual(['2:swallowed-error']);
  const [uri, start] = [window.uriOf('src/load.js'), { line: 1, character: 0 }];
  const [fix] = await window.ask('textDocument/codeAction', {
    textDocument: { uri },
    range: { start, end: start },
    context: { diagnostics: [] },
  });
  const [{ newText }] = fix.edit.changes[uri];
  expect(newText).toBe('  // probative-allow swallowed-error: \n');
  await window.edit(
    'src/load.js',
    lines.toSpliced(1, 0, `${newText.trimEnd()} the cache is optional`).join('\n'),
  );
  expect(await window.findings('src/load.js')).toEqual([]);
});

test('a quick fix adds the offered test, which is then evidence', async () => {
  const project = scratchRepository({ ...BUGGY, ...HOLLOW_TEST, ...UNHURRIED });
  project.write(FIX);
  const window = await windowOn(project.root, project.env);
  const [[source, text], [tests, old]] = [...Object.entries(FIX), ...Object.entries(HOLLOW_TEST)];
  await window.open(source, text);
  await window.run('node --test');
  expect(await window.findings(source)).toContain('1:untested-behaviour');
  const start = { line: 0, character: 0 };
  const [fix] = await window.ask('textDocument/codeAction', {
    textDocument: { uri: window.uriOf(source) },
    range: { start, end: start },
    context: { diagnostics: [] },
  });
  expect(fs.readFileSync(path.join(project.root, tests), 'utf8')).toBe(old);
  await window.ask('workspace/executeCommand', fix.command);
  const added = fs.readFileSync(path.join(project.root, tests), 'utf8');
  await window.ask('workspace/executeCommand', fix.command);
  expect(fs.readFileSync(path.join(project.root, tests), 'utf8')).toBe(added);
  await window.run('node --test');
  expect(await window.account()).toMatchObject({ state: 'backed' });
});

test('a watcher is judged after each save, and its exit status and length count for nothing', async () => {
  const project = fixedProject();
  const window = await windowOn(project.root, project.env);
  const quit = await window.startCommand('node --test --watch');
  expect(await window.account()).toMatchObject({ state: 'backed' });
  for (const [text, state] of [
    [FIXED.replace("'-'", "'+'"), 'failing'],
    [`${FIXED}\n`, 'backed'],
  ]) {
    project.write({ [SOURCE]: text });
    await window.written(SOURCE);
    expect(await window.account()).toMatchObject({ state });
  }

  await quit(1);
  expect(await window.account()).toMatchObject({ state: 'backed' });
  expect(await window.newest()).not.toHaveProperty('passed');
  expect(project.sh('cat .git/probative/ledger/*')).not.toContain('"duration"');
});

test('a mistyped path is no failing test, however long the runner took to say so', async () => {
  const project = fixedProject();
  const window = await windowOn(project.root, project.env);
  const end = await window.startCommand('node --test test/typo.test.js');
  await window.idle();
  await new Promise((resolve) => setTimeout(resolve, 1100));
  await end(1);
  expect(await window.account()).toMatchObject({ state: expect.stringMatching(/hollow|undecided/) });
});
