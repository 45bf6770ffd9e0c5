import MarkdownIt from 'markdown-it';
import { describe, expect, test } from 'vitest';
import { gateBase } from '../../server/checks/gate/base';
import { decide } from '../../server/checks/gate/decision';
import { gateMarkdown } from '../../server/checks/gate/markdown';
import { changesToProve } from '../../server/checks/gate/substance';
import { openRepository } from '../../server/project/repository';
import { takeSnapshot } from '../../server/project/snapshot';
import { ObjectStore } from '../../server/project/store';
import type { ReplayReport } from '../../server/protocol/replay';
import { agentProject, BUGGY, FAILING_TEST, FIX, HOLLOW_TEST, REAL_TEST } from '../support/agent-project';
import { scratchRepository, writeFiles } from '../support/scratch';
import { fingerprint } from '../support/untouched';

describe('probative check', () => {
  test('on a branch, picks the changed tests of all its commits, and status then knows', async () => {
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
        tests: [{ name: 'stops at the whole' }],
        findings: [],
      },
    });
    expect(fingerprint(project.root)).toEqual(before);
    expect((await project.cli(['status'])).stdout).toMatch(
      /cli +Evidence +at \w{7} +node --test test\/whole\.test\.js\n\nBacked by 1 test/,
    );
  });

  test('with no test changed, runs them all; guards are enough only for a refactor', async () => {
    const project = await agentProject(HOLLOW_TEST);
    project.write(FIX);
    expect(await project.cli(['check'])).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/npm test.*Failed: The change is not backed/s),
    });
    expect((await project.cli(['status', '--json'])).json.state).toBe('hollow');
    expect(await project.cli(['check', '--refactor', '--markdown'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/^### Probative: passed.*`keeps a half`/s),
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

  test.each([['--json', '--sarif'], ['npm', 'test'], ['--base', 'nope'], ['--base=']])(
    'refuses %s %s',
    async (...args) => {
      const { status, stderr } = await scratchRepository(BUGGY).cli(['check', ...args]);
      expect({ status, stderr }).toEqual({
        status: 2,
        stderr: expect.stringMatching(/^probative: [^\n]+\n$/),
      });
    },
  );
});

test.each<[string, object, boolean, string]>([
  ['undecided', { verdict: 'flaky' }, true, 'was flaky'],
  ['undecided', { verdict: 'inconclusive' }, false, 'was inconclusive'],
  ['passed', { verdict: 'new-api' }, false, 'of the new code'],
  ['failed', { verdict: 'new-api', examination: { newCodeUnnoticed: true } }, false, 'whatever it does'],
  ['failed', { verdict: 'failing', tests: [{ candidate: { outcome: 'unloaded' } }] }, true, 'are installed'],
])('the gate is %s on %j', (outcome, facts, isRefactor, summary) => {
  const replay = { tests: [], ...facts } as unknown as ReplayReport;
  const decision = decide({ base: replay.base, replay, isRefactor, changesProduction: true, findings: [] });
  expect(decision).toMatchObject({ outcome, summary: expect.stringContaining(summary) });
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
  };
  const side = (at: number) =>
    Object.fromEntries(Object.entries(edits).map(([file, texts]) => [file, texts[at]]));
  const project = scratchRepository(side(0));
  project.write(side(1));
  const store = new ObjectStore(await openRepository(project.root));
  const { head, commit } = await takeSnapshot(store);
  const left = (await changesToProve(store, head, commit, {})).filter(
    (change) => change.side === 'production',
  );
  expect(left.map(({ path }) => path)).toEqual(['app/package.json', 'dedented.py', 'string.js', 'table.csv']);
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
    writeFiles(project.scratch, { 'event.json': JSON.stringify({ before: env.BEFORE }) });
    const job = { GITHUB_SHA: snapshot.head, GITHUB_EVENT_PATH: `${project.scratch}/event.json`, ...env };
    const { commit } = await gateBase(store, snapshot, ref, job);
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
    reason: text,
  }));
  const replay = { verdict: 'evidence', reason: text, replayed: text, notes: [text], tests } as ReplayReport;
  const base = { commit: '', label: text, why: text };
  const markdown = gateMarkdown({
    outcome: 'passed',
    summary: text,
    base,
    replay,
    findings: [],
    changesProduction: true,
    isRefactor: false,
  });
  const html = new MarkdownIt({ html: true }).render(markdown);
  expect(html).toContain('<td><code>`a` | &lt;img src=x&gt; [b](c) *d* @someone #12 # e</code></td>');
  expect(html.replace(/<code>.*?<\/code>/g, '')).not.toMatch(/<(img|a|em|h1)\b|@someone|#12/);
  expect(markdown.length).toBeLessThan(65_536);
});
