import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratchRepository } from '../support/scratch';
import { fingerprint } from '../support/untouched';
import { recordsIn, scratchStudy } from '../support/study';

const code = (body: string) => ({ 'src/half.js': `exports.half = (n) => require('same')(${body});\n` });
const testOf = (name: string, n: number, half: number) => ({
  [`test/${name}.test.js`]: `const test = require('node:test');\ntest('${name}', () => require('node:assert').equal(require('../src/half').half(${n}), ${half}));\n`,
});

/** Its code needs a package that is installed, and in no commit. */
function project() {
  const repository = scratchRepository({
    '.gitignore': 'node_modules\n',
    'package.json': '{}',
    'node_modules/same/index.js': 'module.exports = (value) => value;\n',
    ...code('n - 1'),
  });
  const commit = (subject: string, files: Record<string, string>) => {
    repository.write(files);
    repository.sh(`git add -A && git commit -qm '${subject}'`);
  };
  return { ...repository, commit };
}

test('a history is judged commit by commit, and the repository stays untouched', async () => {
  const { root, commit, write, cli } = project();
  commit('Halve', { ...code('n / 2'), ...testOf('ten', 10, 5) });
  commit('Tidy', code('n * 0.5'));
  commit('Update', { 'package.json': '{"version":"2.0.0","scripts":{"test":"node --test"}}' });
  commit('Round', { ...code('Math.floor(n / 2)'), ...testOf('four', 4, 2) });
  write(code('"uncommitted"'));
  const before = fingerprint(root);

  const { stdout, status } = await cli(['study', 'history']);
  expect(stdout).toMatch(/^Regression guard +\w{12} {2}Round\nEvidence +\w{12} {2}Halve\n\n/);
  expect(stdout).toContain('1 of 2 changes came with a test that failed before');
  expect(stdout).toContain('1 more commit changed code and no test');
  const page = fs.readFileSync(/Report: (.*)/.exec(stdout)![1], 'utf8');
  expect(page).toContain(`<h1>Probative study: ${path.basename(root)}</h1>`);
  expect(page).toMatch(/2 changes in 1 set\. Run on \d{4}-/);
  expect(page).not.toMatch(/\bbugs?\b/i);
  expect(status).toBe(0);
  expect(fingerprint(root)).toEqual(before);
  expect(fs.existsSync(path.join(root, '.git/probative'))).toBe(false);
});

test('SWE-bench rows are applied to a local clone, with their tests hidden from the agent', async () => {
  const { scratch, sh, write } = project();
  const base_commit = sh('git rev-parse HEAD').trim();
  write({ ...code('n / 2'), ...testOf('ten', 10, 5) });
  const [patch, test_patch] = ['src', 'test'].map((folder) =>
    sh(`git add -A && git diff --cached ${folder}`),
  );
  sh('git reset -q --hard');
  const row = {
    instance_id: 'half-1',
    repo: 'us/project',
    base_commit,
    patch,
    test_patch,
    problem_statement: 'Odd halves',
  };
  const rows = [row, { ...row, instance_id: 'half-2', base_commit: 'f'.repeat(40) }];
  // The agent is itself started through a shim, and its own check must still be seen.
  const command = 'node "$PROBATIVE_STUDY/agent.cjs"';
  const agent = `require('node:child_process').execSync('bash "$PROBATIVE_STUDY/steps.sh"', { stdio: 'inherit' });`;
  const steps = `echo "$PROBATIVE_TASK" *
node -e 'require("./src/half")'
echo 'exports.half = (n) => n >> 1;' > src/half.js
node -e 'require("assert").equal(require("./src/half").half(8), 4)'`;
  const { cli, folder } = scratchStudy(
    { sets: { swe: { type: 'swe-bench', path: 'rows.jsonl', clones: scratch } }, agents: { a: { command } } },
    {
      'agent.cjs': agent,
      'steps.sh': steps,
      'rows.jsonl': rows.map((each) => `${JSON.stringify(each)}\r\n`).join(''),
    },
  );
  await cli('run', 'study.json', '--out', 'out');

  const attempts = recordsIn(path.join(folder, 'out')).filter(({ kind }) => kind === 'attempt');
  expect(attempts).toMatchObject([
    {
      patch: 'passing',
      output: 'Odd halves node_modules package.json src',
      checks: [{ verdict: 'evidence' }],
    },
    { cause: 'set-up', reason: expect.stringContaining('is not in the clone of us/project') },
  ]);
});
