import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { CheckService } from '../../server/checks/service';
import { HALF_CHECK, halfProject } from '../support/half-project';
import { parse as parseYaml } from 'yaml';
import { findBase } from '../../server/change/base';
import { assessmentMarkdown } from '../../server/checks/markdown';
import { changesToProve } from '../../server/change/nothing-to-prove';
import { LANGUAGES } from '../../server/languages';
import { openRepository } from '../../server/project/repository';
import { takeSnapshot } from '../../server/project/snapshot';
import { ObjectStore } from '../../server/project/store';
import type { Account } from '../../server/protocol/account';
import type { ReplayReport } from '../../server/protocol/replay';
import { agentProject, BUGGY, FAILING_TEST, FIX, HOLLOW_TEST, REAL_TEST } from '../support/agent-project';
import { scratchRepository, writeFiles } from '../support/scratch';
import { fingerprint } from '../support/untouched';

const RULES = { languages: LANGUAGES, config: {} };

describe('probative check', () => {
  test('shows a changed expectation, and keeps a reworded message and a changed set-up for JSON', async () => {
    const project = await agentProject();
    const version = (limit: number, mark: string, advice: string) => ({
      'src/limit.js': `exports.limit = () => ${limit};
exports.nameOf = (user) => user.replace('${mark}', '');
exports.wait = 1;
exports.advice = (say) => say('Please ${advice} later.');
`,
      'test/limit.test.js': `const test = require('node:test');
const assert = require('node:assert');
const { limit, nameOf, advice } = require('../src/limit.js');
test('has a limit', () => {
  assert.ok(advice(String));
  assert.equal(limit(), ${limit});
});
test('names a user', () => {
  const user = '${mark}Ann';
  assert.equal(nameOf(user), 'Ann');
});
`,
    });
    project.write(version(5, '@', 'try again'));
    project.sh('git add -A && git commit -qm limit');
    project.write(version(9, '#', 'come back'));
    const command = ['--', 'node --test test/limit.test.js'];
    const { stdout } = await project.cli(['check', ...command]);
    expect(stdout.match(/^\S+: warning/gm)).toEqual(['test/limit.test.js:6:3: warning']);
    const { json } = await project.cli(['check', '--json', ...command]);
    expect(json.findings).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ kind: 'rewritten-expectation', line: 9, isMinor: true }),
        expect.objectContaining({ kind: 'unproven-change', name: 'advice', isMinor: true }),
      ]),
    );
  });

  test("on a branch, runs the project's script on all its commits, and status then knows", async () => {
    const project = await agentProject(HOLLOW_TEST);
    project.write({ ...FIX, ...REAL_TEST });
    project.sh('git checkout -qb fix && git add -A && git commit -qm fix');
    const before = fingerprint(project.root);
    expect(await project.cli(['check', '--json'])).toMatchObject({
      status: 0,
      json: {
        schema: 1,
        outcome: 'passed',
        verdict: 'evidence',
        tests: [{ name: 'stops at the whole', change: 'added', backs: true }, { name: 'keeps a half' }],
        findings: [],
      },
    });
    expect(fingerprint(project.root)).toEqual(before);
    expect((await project.cli(['status'])).stdout).toMatch(
      /cli +Evidence +at \w{7} +npm test\n\nBacked by 1 test/,
    );
  });

  test('with no test changed, runs them all; guards are enough only for a refactor', async () => {
    const project = await agentProject(HOLLOW_TEST);
    project.write(FIX);
    expect(await project.cli(['check'])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/^Failed: Not backed.*Check: npm test/s),
    });
    expect((await project.cli(['status', '--json'])).json.state).toBe('hollow');
    project.write({ 'src/percent.js': 'exports.percent = (n) => n * 1;\n' });
    expect(await project.cli(['check', '--refactor', '--markdown'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(
        /^### Probative: passed.*1 untouched regression guard.*Declared a refactor by --refactor/s,
      ),
    });
  });

  test('passes docs alone, and fails code without tests or with a failing one', async () => {
    const project = await agentProject({ 'package.json': '{}' });
    project.write({ 'README.md': 'Hello.\n' });
    expect(await project.cli(['check', '--json'])).toMatchObject({ status: 0, json: { tests: [] } });
    project.write(FIX);
    expect(await project.cli(['check', '--refactor', '--json'])).toMatchObject({
      status: 1,
      json: { verdict: 'no-tests' },
    });
    project.write({ ...REAL_TEST, ...FAILING_TEST });
    expect(await project.cli(['check', '--json'])).toMatchObject({ status: 1, json: { verdict: 'failing' } });
  });

  test('reports dependencies on changed lines only, under the configuration of the base', async () => {
    const old = '```sh\nnpm install long-gone-helper\n```\n';
    const project = await agentProject({ 'README.md': old });
    project.write({
      'README.md': `${old}\n\`\`\`sh\nnpm install percent-clamper\n\`\`\`\n`,
      'probative.json': '{"allow": ["percent-clamper"]}',
    });
    const { status, json } = await project.cli(['check', '--sarif']);
    expect(status).toBe(1);
    expect(json.runs[0].results).toMatchObject([
      { ruleId: 'missing-package', properties: { name: 'percent-clamper' } },
    ]);
  });

  test.each([
    ['--json', '--sarif'],
    ['npm', 'test'],
    ['--base', 'nope'],
    ['--base='],
    ['--fail-on', 'always'],
  ])('refuses %s %s', async (...args) => {
    const { status, stderr } = await scratchRepository(BUGGY).cli(['check', ...args]);
    expect({ status, stderr }).toEqual({
      status: 2,
      stderr: expect.stringMatching(/^probative: [^\n]+\n$/),
    });
  });
});

describe('the command', () => {
  const script = (test: string, more = {}) => ({
    'package.json': JSON.stringify({ scripts: { test, ...more } }),
  });

  test('is undecided when a guess fails on both sides, until probative.json on the base names one', async () => {
    const project = await agentProject({ ...script('node missing.js'), ...HOLLOW_TEST });
    project.write(FIX);
    const { status, json, stderr } = await project.cli(['check', '--json']);
    expect([status, json.outcome]).toEqual([3, 'undecided']);
    expect(json.summary).toMatch(
      /"npm test" was guessed from the "test" script.*Set "command" in probative.json/,
    );
    expect(stderr).toContain('Replaying npm test');

    project.write({ 'probative.json': '{"command": "node --test test/"}' });
    project.sh('git add probative.json && git commit -qm command');
    project.write(REAL_TEST);
    expect(await project.cli(['check', '--json'])).toMatchObject({
      status: 0,
      json: { command: 'node --test test/' },
    });
  });

  test('passes over a script that does not work, and a test that failed before the change too', async () => {
    const project = await agentProject({
      ...script('node missing.js', { unit: 'node --test' }),
      ...FAILING_TEST,
    });
    project.write({ ...FIX, ...REAL_TEST });
    expect(await project.cli(['check', '--json'])).toMatchObject({
      status: 0,
      json: {
        command: 'npm run unit',
        tests: [{ verdict: 'evidence' }, { name: 'doubles', verdict: 'inconclusive' }],
      },
    });
  });

  test("tests that can't pass here decide nothing, and are counted in one line", async () => {
    const live = (name: string) => ({
      [`test/${name}.test.js`]: `require('node:test')('${name}', () => { throw new Error('No settings file. Write one for ${name}.'); });\n`,
    });
    const project = await agentProject({ ...script('node --test'), ...HOLLOW_TEST, ...live('old') });
    project.write(FIX);
    expect((await project.cli(['check', '--json'])).json).toMatchObject({
      outcome: 'failed',
      state: 'hollow',
    });
    project.write({ ...REAL_TEST, ...live('new') });
    expect(await project.cli(['check'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('2 tests that fail here with and without the change'),
    });
  });

  test('an old test that the sandbox stops on both sides decides nothing either', async () => {
    const stopped =
      "require('node:test')('installs', () => { throw new Error('Read-only file system'); });\n";
    const project = await agentProject({ ...HOLLOW_TEST, 'test/install.test.js': stopped });
    project.write(FIX);
    expect((await project.cli(['check', '--json'])).json).toMatchObject({
      outcome: 'failed',
      state: 'hollow',
      counts: { onlyRun: 1, notExamined: 0 },
    });
  });

  test('a test that failed before the change is neither weakened nor broken by a move', async () => {
    const [[file, text]] = Object.entries(FAILING_TEST);
    const project = await agentProject({ ...script('node --test'), [file]: text });
    const inSuite = text.replace(
      /test\('doubles'.*/s,
      "require('node:test').describe('unix', () => {\n$&});\n",
    );
    project.write({ ...FIX, ...REAL_TEST, [file]: inSuite });
    const passed = { status: 0, json: { findings: [] } };
    expect(await project.cli(['check', '--json'])).toMatchObject(passed);
    project.sh(`rm ${file}`);
    project.write({ 'test/moved.test.js': inSuite.replace('(1), 2', '(2), 4') });
    expect(await project.cli(['check', '--json'])).toMatchObject(passed);
  });

  test('where the untouched base runs no test, only a new test that fails is blamed on the change', async () => {
    const project = await agentProject({
      ...script('node --require ./test/setup.js --test test/*.test.js'),
      'test/setup.js': "require('tool-that-was-removed');\n",
      ...FAILING_TEST,
    });
    project.write({ ...FIX, ...REAL_TEST, 'test/setup.js': '' });
    expect(await project.cli(['check', '--json'])).toMatchObject({ status: 0 });
    project.sh('mv test/wrong.test.js test/moved.test.js');
    expect(await project.cli(['check', '--json'])).toMatchObject({ status: 0 });
    project.write({ 'test/new.test.js': Object.values(FAILING_TEST)[0].replace('doubles', 'triples') });
    expect(await project.cli(['check', '--json'])).toMatchObject({
      status: 1,
      json: { summary: expect.stringContaining('the new test "triples" fails on this code') },
    });
  });
});

describe('a person has the last word', () => {
  const STUB = { 'src/later.js': "exports.later = () => {\n  throw new Error('not implemented');\n};\n" };
  const commit = (...paragraphs: string[]) =>
    `git add -A && git commit -q --allow-empty ${paragraphs.map((text) => `-m '${text}'`).join(' ')}`;

  test('a refactor is declared for each commit, and status agrees with the gate', async () => {
    const project = await agentProject({
      ...HOLLOW_TEST,
      'probative.json': '{"refactorSubjects": ["perf:"]}',
    });
    const edit = (body: string) => project.write({ 'src/percent.js': `exports.percent = (n) => ${body};\n` });
    const check = async () => (await project.cli(['check', '--json'])).json;
    edit('n * 1');
    project.sh(`git checkout -qb topic && ${commit('perf(core): multiply')}`);
    expect(await check()).toMatchObject({
      outcome: 'passed',
      refactor: { reason: 'perf(core): multiply' },
      findings: [],
    });
    edit('1 * n');
    project.sh(commit('Turn it round', 'Probative-Refactor:'));
    expect(await check()).toMatchObject({ outcome: 'failed', state: 'hollow' });
    project.sh(commit('Declare it', 'Probative-Refactor: same sum'));
    const { outcome, summary } = await check();
    expect([outcome, summary]).toEqual(['passed', expect.stringContaining('"same sum"')]);
    project.sh(
      'git checkout -q main && git merge -q --squash topic && git commit -q --no-edit -m Tidy -m "Probative-Refactor: same sum"',
    );
    const squashed = await check();
    expect((await project.cli(['status', '--json'])).json).toMatchObject({
      state: 'no-change',
      summary: squashed.summary,
    });
  });

  test('a change that is declared untested passes and is listed, unless the base refuses that', async () => {
    const project = await agentProject(HOLLOW_TEST);
    project.write(FIX);
    project.sh(
      `git checkout -qb topic && ${commit('Cap the bar', 'Probative-Untested: seen in the browser')}`,
    );
    const { status, stdout } = await project.cli(['check']);
    expect([status, stdout]).toEqual([
      0,
      expect.stringMatching(/^Passed: Not tested.*seen in the browser.*\nThe commit says "Cap the bar"/),
    ]);
    expect(stdout).not.toMatch(/Add a test/);

    project.sh(`git checkout -q main && echo '{"untested": false}' > probative.json && ${commit('Refuse')}`);
    project.sh('git checkout -q topic && git rebase -q main');
    expect(await project.cli(['check', '--json'])).toMatchObject({
      status: 1,
      json: { refused: [expect.stringContaining('the untested change')] },
    });
  });

  test('a trailer waives a finding in every report, unless the base refuses it', async () => {
    const project = await agentProject({ 'package.json': '{}' });
    const waive = commit('Start', 'Probative-Allow: placeholder src/later.js: agreed with the team');
    project.write(STUB);
    project.sh(`git checkout -qb topic && ${waive}`);
    expect((await project.cli(['check', '--json'])).json).toMatchObject({
      findings: [],
      waived: [{ kind: 'placeholder', waiver: { reason: 'agreed with the team' } }],
    });
    for (const flags of [[], ['--markdown'], ['--sarif'], ['--github']])
      expect((await project.cli(['check', ...flags])).stdout).toContain('agreed with the team');

    project.sh(`git checkout -q main && echo '{"waivers": false}' > probative.json && ${commit('Refuse')}`);
    project.sh('git checkout -q topic && git rebase -q main');
    expect(await project.cli(['check', '--json', '--fail-on', 'never'])).toMatchObject({
      status: 0,
      json: {
        outcome: 'failed',
        findings: [{ kind: 'placeholder' }],
        refused: ['the waiver of placeholder in src/later.js'],
      },
    });
  });

  test('a placeholder is a warning, since no run proves it', async () => {
    const project = await agentProject();
    project.write({ ...FIX, ...REAL_TEST, ...STUB });
    const { status, json } = await project.cli(['check', '--json']);
    expect(status).toBe(0);
    expect(json.findings).toContainEqual(
      expect.objectContaining({ kind: 'placeholder', severity: 'warning' }),
    );
  });

  test('warnings fail only when asked to', async () => {
    const project = await agentProject({
      'tsconfig.json': '{"strict": true}',
      'probative.json': '{"failOn": "warning"}',
    });
    project.write({ 'tsconfig.json': '{"strict": false}', 'probative.json': '{"failOn": "never"}' });
    expect((await project.cli(['check'])).status).toBe(1);
    expect((await project.cli(['check', '--fail-on=error'])).status).toBe(0);
  });
});

test("the Action's steps deepen a shallow checkout, annotate and write the summary", async () => {
  const project = await agentProject({ 'tsconfig.json': '{"strict": true}' });
  project.write({ ...FIX, ...REAL_TEST, 'tsconfig.json': '{"strict": false}' });
  project.sh(
    'git checkout -qb fix && git add -A && git commit -qm fix && git clone -q --depth 1 "file://$PWD" ../job',
  );
  const action = path.resolve(import.meta.dirname, '../..');
  const steps = parseYaml(fs.readFileSync(path.join(action, 'action.yml'), 'utf8')).runs.steps;
  const { stdout } = await promisify(execFile)(
    'bash',
    ['-ec', steps.map(({ run }: { run: string }) => run).join('\n')],
    {
      cwd: path.join(project.scratch, 'job'),
      env: {
        ...project.env,
        GITHUB_ACTION_PATH: action,
        GITHUB_BASE_REF: 'main',
        TARGET: 'main',
        GITHUB_STEP_SUMMARY: '../summary.md',
      },
    },
  );
  expect(stdout).toContain(
    '\n::warning file=tsconfig.json,line=1,endLine=1,title=Probative%3A loosened-check::"strict"',
  );
  expect(fs.readFileSync(path.join(project.scratch, 'summary.md'), 'utf8')).toMatch(
    /^### Probative: passed.*`stops at the whole` \(new\)/s,
  );
});

test('only a change that a test could notice is left to prove', async () => {
  const edits = {
    'comment.ts': ["export const a = 'x'", '/** Why. */\nexport const a: string = "x";\n'],
    'docstring.py': ['def f():\n  return 1\n', 'def f():\n    """One."""\n    return 1\n'],
    'package.json': ['{"version":"1.0.0"}', '{"version":"1.0.1","dependencies":{"a":"1"}}'],
    'Cargo.toml': [
      '[package]\nversion = "1.0.0"\n',
      '[package]\nversion = "1.0.1"\n[dependencies]\na = "1"\n',
    ],
    'uv.lock': ['a', 'b'],
    'app/package.json': ['{"main":"a.js"}', '{"main":"b.js"}'],
    'dedented.py': ['if a:\n  b()\n  c()\n', 'if a:\n  b()\nc()\n'],
    'string.js': ['f("a b")', 'f("a  b")'],
    'table.csv': ['a', 'a '],
    'funding.yaml': ['a: 1', 'a: 2'],
    'rates.yaml': ['a: 1', 'a: 2'],
    'RELEASE_STEPS.txt': ['Tag it.', 'Tag it, and tell the list.'],
    TODO: ['Sleep.', 'Rest.'],
    'words.txt': ['a', 'b'],
    'load.js': ['read("rates.yaml", "words.txt")', 'read("rates.yaml", "words.txt");'],
  };
  const side = (at: number) =>
    Object.fromEntries(Object.entries(edits).map(([file, texts]) => [file, texts[at]]));
  const project = scratchRepository(side(0));
  project.write(side(1));
  const store = new ObjectStore(await openRepository(project.root));
  const { head, commit } = await takeSnapshot(store);
  const left = (await changesToProve(store, head, commit, RULES)).filter(
    (change) => change.side === 'production',
  );
  expect(left.map(({ path }) => path)).toEqual([
    'app/package.json',
    'dedented.py',
    'rates.yaml',
    'string.js',
    'table.csv',
    'words.txt',
  ]);
});

describe('the base', () => {
  // main: base, one, two.  topic, from one: three, four.
  const HISTORY = `
    commit() { mkdir -p src; echo "$1" > "\${2:-src/$1.js}"; git add -A; git commit -qm "$1"; git tag "$1"; }
    commit one; git checkout -qb topic; commit three; commit four; git checkout -q main; commit two`;
  const clone = (options: string) => `git clone -q ${options} "file://$PWD" ../clone; cd ../clone`;
  const pullRequest = { GITHUB_BASE_REF: 'main' };

  async function baseAfter(script: string, env: Record<string, string> = {}, ref?: string) {
    const project = scratchRepository({});
    const folder = project.sh(`set -e; ${HISTORY}; ${script}; pwd`).trim().split('\n').at(-1) ?? '';
    const store = new ObjectStore(await openRepository(folder));
    const snapshot = await takeSnapshot(store);
    writeFiles(project.scratch, {
      'event.json': JSON.stringify({ before: env.BEFORE, merge_group: { base_sha: env.QUEUED_ON } }),
    });
    const job = { GITHUB_SHA: snapshot.head, GITHUB_EVENT_PATH: `${project.scratch}/event.json`, ...env };
    const { commit } = await findBase({ store, snapshot, rules: RULES }, { ref, branch: { env: job } });
    return project.sh(`git log -1 --format=%s ${commit}`).trim();
  }

  test.each<[string, string, string, Record<string, string>?, string?]>([
    ['a branch', 'one', 'git checkout -q topic'],
    ['a branch, with a named one that has moved on', 'one', 'git checkout -q topic', {}, 'main'],
    ['a branch that merged main', 'two', 'git checkout -q topic; git merge -q --no-edit main'],
    ['a trunk with an unusual name', 'one', `git branch -m stable; ${clone('')}; git checkout -q topic`],
    ['main with an edit', 'two', 'echo 2 >> src/two.js'],
    ['main, clean', 'one', 'true'],
    ['main after a commit of docs', 'two', 'commit five README.md'],
    ['main with commits to push', 'two', `${clone('')}; commit five; commit six`],
    ['an old commit of main', 'base', 'git checkout -q one'],
    ['a push to main', 'base', 'git tag root one~', { BEFORE: 'root' }],
    ['an entry of a merge queue', 'three', 'git checkout -qb queue four', { QUEUED_ON: 'three' }],
    ['a first push', 'one', 'true', { BEFORE: '0'.repeat(40) }],
    ['a pull request', 'one', `${clone('')}; git checkout -q --detach origin/topic`, pullRequest],
    [
      'a merge request',
      'three',
      'git checkout -q four',
      { CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'x', CI_MERGE_REQUEST_DIFF_BASE_SHA: 'three' },
    ],
    [
      'a trial merge of depth 2',
      'two',
      `git checkout -qb trial; git merge -q --no-edit topic; ${clone('--depth 2')}`,
      { ...pullRequest, GITHUB_REF: 'refs/pull/7/merge' },
    ],
  ])('of %s is commit "%s"', async (_name, expected, script, env, ref) => {
    expect(await baseAfter(script, env, ref)).toBe(expected);
  });

  test('is refused in a job that has checked out the target in place of the pull request', async () => {
    const job = { ...pullRequest, GITHUB_EVENT_NAME: 'pull_request_target' };
    await expect(baseAfter('true', job)).rejects.toThrow('has not checked out the pull request');
    expect(await baseAfter('git checkout -q four', { ...job, GITHUB_SHA: 'other' })).toBe('one');
  });

  test.each([
    [clone('--depth 2 -b topic'), {}],
    [clone('--depth 1 -b topic'), pullRequest],
    [clone('--depth 1'), {}],
  ])('is never guessed in a clone that is too shallow: %s', async (script, env) => {
    await expect(baseAfter(script, env)).rejects.toThrow('--unshallow');
  });
});

test("a project's text stays text in the Markdown summary, which fits a comment", () => {
  const text = '`a` | <img src=x> [b](c) *d* @someone #12\n# e';
  const tests = Array.from({ length: 5000 }, () => ({
    name: text,
    file: text,
    verdict: 'evidence',
    checkId: 'a',
    reason: text,
  }));
  const replay = { verdict: 'evidence', reason: text, replayed: text, notes: [text], tests } as ReplayReport;
  const base = { commit: '', label: text, why: text };
  const findings = tests.map(() => ({ kind: 'placeholder', severity: 'error', file: text, message: text }));
  const declared = { reason: text, source: text };
  const waived = findings.map((finding) => ({ ...finding, waiver: declared }));
  const account = {
    base,
    tests,
    findings,
    waived,
    refactor: declared,
    untested: declared,
    subjects: [text],
    refused: [text],
  } as unknown as Account;
  const markdown = assessmentMarkdown({
    outcome: 'passed',
    reasons: [],
    summary: text,
    replay,
    account,
    guessedFrom: text,
  });
  const html = new MarkdownIt({ html: true }).render(markdown);
  expect(html).toContain(
    '<td><code>`a` | &lt;img src=x&gt; [b](c) *d* @someone #12 # e</code> and 4999 more</td>',
  );
  expect(html.replace(/<code>.*?<\/code>/g, '')).not.toMatch(/<(img|a|em|h1)\b|@someone|#12/);
  expect(markdown.length).toBeLessThan(65_536);
});

test('a large suite that was seen to pass is narrowed to the changed tests too', async () => {
  const others = Array.from({ length: 61 }, (_, at) => [`test/other${at}.test.js`, 'process.exit(1);']);
  const { cli, repository, root, env } = await halfProject(Object.fromEntries(others));
  await new CheckService(repository).record({
    line: 'node --test',
    cwd: root,
    env,
    source: 'terminal',
    exitCode: 0,
  });
  const { json, status } = await cli(['check', '--offline', '--json']);
  expect([status, json.command]).toEqual([0, HALF_CHECK]);
});
