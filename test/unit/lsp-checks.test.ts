import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import type { ChangeMark, ProjectState, TestMark } from '../../server/protocol/messages';
import { soon, startLanguageServer } from '../support/lsp';
import { registryEnvironment, startRegistry } from '../support/registry';
import { scratchFolder, userEnvironment } from '../support/scratch';
import { FIXED, slugProject, SOURCE, TESTS, WITH_EVIDENCE } from '../support/slug-project';

async function windowOn(folder: string, env: NodeJS.ProcessEnv, options?: object) {
  const editor = await startLanguageServer([folder], env, options);
  const projects = async (): Promise<ProjectState[]> => (await editor.ask('probative/projects')).projects;
  const [{ root }] = await projects();
  return {
    ...editor,
    root,
    projects,
    newest: async () => (await projects())[0].checks[0],
    marks: (file: string): Promise<{ tests: TestMark[]; changes: ChangeMark[] }> =>
      editor.ask('probative/marks', { uri: editor.uriOf(file) }),
    run: async (line: string, exitCode = 0) => (await editor.startCommand(line))(exitCode),
  };
}

function fixedProject() {
  const project = slugProject();
  project.write({ [SOURCE]: FIXED, [TESTS]: WITH_EVIDENCE });
  return project;
}

const EVIDENCE = { state: 'done', verdict: 'evidence', stale: false };

test('marks follow their tests through edits, in a workspace that is opened through a link', async () => {
  const project = fixedProject();
  const link = path.join(project.scratch, 'link');
  fs.symlinkSync(project.root, link);
  const window = await windowOn(link, project.env);
  expect(window.root).toBe(window.uriOf(link));
  await window.run('node --test');
  await soon(window.newest).toMatchObject(EVIDENCE);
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
  await soon(window.newest).toMatchObject({ stale: true });
});

test('lists without replaying: unchanged code, a failure, an interruption, a doubtful line, a script, and anything once switched off', async () => {
  const project = slugProject();
  const window = await windowOn(project.root, project.env);
  const expectListed = (reason: RegExp) =>
    soon(window.newest).toMatchObject({ state: 'listed', reason: expect.stringMatching(reason) });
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
  await expectListed(/did not vouch/);
  await window.run('node repro.js');
  await expectListed(/script/);

  await window.tell('probative/options', { replayScripts: true });
  await window.run('node repro.js');
  await soon(window.newest).toMatchObject(EVIDENCE);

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
  await soon(first.newest).toMatchObject({ state: 'replaying' });
  first.child.kill('SIGKILL');
  await first.exited;

  fs.writeFileSync(gate, '');
  await soon((await windowOn(project.root, project.env)).newest).toMatchObject(EVIDENCE);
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
  await soon(window.projects).toMatchObject([{ problem: expect.stringMatching(/no commits yet.*Commit/) }]);
  project.sh(`git -C ${folder} commit -q --allow-empty -m first`);
  await window.written('.git/refs');
  await soon(window.projects).toEqual([expect.not.objectContaining({ problem: expect.anything() })]);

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
  await soon(window.newest).toMatchObject({ state: 'listed' });
  project.write({ [SOURCE]: FIXED, [TESTS]: WITH_EVIDENCE });
  project.sh('git commit -qam fix');
  await window.written(SOURCE);
  await soon(window.newest).toMatchObject({ stale: true });
  await window.ask('probative/replay', {
    root: window.root,
    target: { id: (await window.newest()).id, renew: true },
    base: 'HEAD~1',
  });
  await soon(window.newest).toMatchObject(EVIDENCE);
});

test('shows that probative.json is broken, until it is mended', async () => {
  const project = fixedProject();
  project.write({ 'probative.json': '{ "tests": [] }' });
  const window = await windowOn(project.root, project.env);
  const fault = async () => (await window.projects())[0].fault;
  await window.run('node --test');
  await soon(fault).toMatch(/unknown key "tests"/);
  project.write({ 'probative.json': '{}' });
  await window.run('node --test');
  await soon(window.newest).toMatchObject(EVIDENCE);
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
  await soon(verdicts).toEqual([['project', 'done evidence']]);

  await (
    await window.startCommand('node --test', { directory: path.join(project.root, 'trees/agent') })
  )(0);
  await soon(verdicts).toEqual([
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
  await soon(window.newest).toMatchObject(EVIDENCE);
  const report = await window.ask('probative/reportMarkdown', {
    root: window.root,
    id: (await window.newest()).id,
  });
  expect(report).toMatch(/joins three words[^]*left.{1,2}padder.{1,2}pro/);
});

test('marks the change by what the tests say of it, and withdraws the warning when the code moves on', async () => {
  const project = fixedProject();
  project.write({ [SOURCE]: `${FIXED}\nexport function unused(text) {\n  return text.trim();\n}\n` });
  const window = await windowOn(project.root, project.env);
  await window.run('node --test');
  await soon(async () =>
    (await window.marks(SOURCE)).changes.filter(({ lines }) => lines.length > 0),
  ).toMatchObject([
    { state: 'backed', lines: [2], backedBy: ['joins three words'] },
    { state: 'unreached', lines: expect.arrayContaining([6]) },
  ]);
  await soon(() => window.findings(SOURCE)).toEqual([expect.stringMatching(/unreached-change/)]);

  project.write({ [SOURCE]: FIXED });
  await window.written(SOURCE);
  await soon(() => window.findings(SOURCE)).toEqual([]);
});

test('flags a placeholder on changed lines only: not once committed, moved or ignored', async () => {
  const placeholder = `${FIXED}\nexport function unslug(text) {\n  throw new Error('not implemented');\n}\n`;
  const project = slugProject();
  const window = await windowOn(project.root, project.env);
  await window.open(SOURCE, placeholder);
  await soon(() => window.findings(SOURCE)).toEqual([expect.stringMatching(/placeholder/)]);

  project.write({ [SOURCE]: placeholder, '.gitignore': 'built\n' });
  project.sh('git add -A && git commit -qm more');
  await window.written('.git/refs/heads/main');
  await soon(() => window.findings(SOURCE)).toEqual([]);

  project.sh(`mv ${SOURCE} src/moved.js`);
  project.write({
    'built/slug.js': placeholder,
    'src/new.js': "export function later() {\n  throw new Error('not implemented');\n}\n",
  });
  await window.written('src/moved.js', 'built/slug.js', 'src/new.js');
  await soon(() => window.findings('src/new.js')).toEqual([expect.stringMatching(/placeholder/)]);
  expect([window.findings('src/moved.js'), window.findings('built/slug.js')]).toEqual([undefined, undefined]);
});
