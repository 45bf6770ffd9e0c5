// Stages give the answers of a whole replay, from fewer runs of fewer files.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, type TestContext } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { openRepository } from '../../server/project/repository';
import { replayCheck } from '../../server/questions';
import { verdictsOf } from '../support/half-project';
import { copyInstalled, runnerPackage } from '../support/installed-runners';
import { scratchFolder, scratchRepository } from '../support/scratch';
import { needs } from '../support/toolchain';

/** Only an input of 5 shows the fix. */
const script = (head: string) => ({
  source: (body: string) => ({ 'src/half.js': `exports.half = (n) => ${body};\n` }),
  fileOf: (name: string) => `test/${name}.test.js`,
  test: (name: string, input: number | string) => `${head}it('test_${name}', () => {
  require('assert').equal(require('../src/half').half(${input}), 2);
});\n`,
});
const python = {
  source: (body: string) => ({
    'half.py': `def half(n):\n    return ${body.replace('Math.floor', 'int')}\n`,
  }),
  fileOf: (name: string) => `tests/test_${name}.py`,
  test: (name: string, input: number | string) => `from half import half\n\ndef test_${name}():
    assert half(${input}) == 2\n`,
};
const RUNNERS = {
  'node --test': script("const { it } = require('node:test');\n"),
  'npx jest': script(''),
  'npx mocha': script(''),
  'npx vitest run --globals': script(''),
  'python3 -m pytest': python,
};

async function projectFor(command: string, context: TestContext, committed: Record<string, number | string>) {
  const language = RUNNERS[command as keyof typeof RUNNERS];
  if (command.startsWith('python')) needs(context, `${command} --version`);
  const testsOf = (inputs: Record<string, number | string>) =>
    Object.fromEntries(
      Object.entries(inputs).map(([name, input]) => [language.fileOf(name), language.test(name, input)]),
    );
  const settings = { '.gitignore': 'node_modules\n__pycache__\n', 'package.json': '{}' };
  const project = scratchRepository({
    ...settings,
    ...language.source('n / 2'),
    ...testsOf(committed),
  });
  if (command.startsWith('npx')) copyInstalled(runnerPackage(command.split(' ')[1])!, project.root);
  project.write(language.source('Math.floor(n / 2)'));

  const request = { languages: LANGUAGES, repository: await openRepository(project.root), command };
  const replay = (more = {}) => replayCheck({ ...request, cwd: project.root, env: project.env, ...more });
  return {
    ...project,
    language,
    replay,
    writeTests: (inputs: Record<string, number | string>) => project.write(testsOf(inputs)),
  };
}

/** The change's own test file, the one named after the changed file, and one that is neither. */
const FILES = ['own', 'half', 'far'];

test.for([
  ...[0, 1, 2, 3].map((backing) => ({ command: 'node --test', backing })),
  ...Object.keys(RUNNERS)
    .slice(1)
    .map((command, at) => ({ command, backing: at % 2 })),
])('$command in stages, with the backing test in place $backing', async ({ command, backing }, context) => {
  const [own, ...old] = FILES.map((name, at) => ({ [name]: at === backing ? 5 : 4 }));
  const { writeTests, replay } = await projectFor(command, context, Object.assign({}, ...old));
  writeTests(own);

  const staged = await replay({ observed: { passed: true, duration: 60_000 }, likelyFiles: [] });
  const whole = await replay();
  expect([staged.verdict, whole.verdict]).toEqual(
    Array(2).fill(backing < FILES.length ? 'evidence' : 'guard'),
  );
  expect(verdictsOf(whole)).toMatchObject(verdictsOf(staged));
  expect([staged.tests.length, whole.tests.length]).toEqual([
    Math.min(backing + 1, FILES.length),
    FILES.length,
  ]);
});

// The next tests count runs in a file outside the sandbox, so they have no barrier.
test('a change of many hunks does not rerun the far tests for each', async () => {
  const names = [...'abcdefgh'];
  const source = (result: string) =>
    names.map((name) => `exports.${name} = function () {\n  return '${result} ${name}';\n};\n`).join('\n');
  const testsOf = (assertion: (name: string) => string) =>
    `const assert = require('node:assert');\nconst test = require('node:test');\nconst code = require('../code.js');\n${names.map((name) => `test('${name}', () => ${assertion(name)});\n`).join('')}`;
  const runs = path.join(scratchFolder(), 'runs');
  const counting = `require('fs').appendFileSync(${JSON.stringify(runs)}, '.');\nAtomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000);\n`;
  const project = scratchRepository({
    'code.js': source('old'),
    'test/far.test.js': counting + testsOf((name) => `assert.ok(code.${name}())`),
  });
  project.write({
    'code.js': source('new'),
    'test/near.test.js': testsOf((name) => `assert.equal(code.${name}(), 'new ${name}')`),
  });
  project.env.PROBATIVE_BARRIER = 'off';
  const { hunks } = (await project.cli(['check', '--json', '--', 'node --test'])).json;
  expect(hunks.map(({ state }) => state)).toEqual(names.map(() => 'backed'));
  expect(fs.readFileSync(runs, 'utf8').length).toBeLessThan(names.length);
});

test.for([
  {
    name: 'a loosened test is found',
    old: 'assert.equal(half(3), 1.5)',
    found: ['weakened-test'],
    farRuns: 1,
  },
  {
    name: 'one that needs the far file is not blamed',
    old: 'assert.ok(globalThis.isSetUp)',
    found: [],
    farRuns: 2,
  },
])(
  "of a slow suite, only the edited files are run in the base's version: $name",
  async ({ old, found, farRuns }) => {
    const runs = path.join(scratchFolder(), 'runs');
    const near = (assertion: string) =>
      `const assert = require('node:assert');\nconst { half } = require('../half.js');\nit('halves', () => {\n  ${assertion};\n});\n`;
    const project = scratchRepository({
      '.gitignore': 'node_modules\n',
      'package.json': '{}',
      'half.js': 'exports.half = (n) => n / 2;\n',
      'test/far.test.js': `it('sets up', () => {
  require('fs').appendFileSync(${JSON.stringify(runs)}, '.');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);
  globalThis.isSetUp = true;
}).timeout(0);\n`,
      'test/near.test.js': near(old),
    });
    copyInstalled(runnerPackage('mocha')!, project.root);
    project.write({
      'half.js': 'exports.half = (n) => Math.floor(n / 2);\n',
      'test/near.test.js': near('assert.ok(half(3))'),
      'test/new.test.js': near('assert.equal(half(5), 2)'),
    });
    project.env.PROBATIVE_BARRIER = 'off';
    const { findings } = (await project.cli(['check', '--json', '--', 'npx mocha'])).json;
    expect(findings.filter(({ severity }) => severity === 'error').map(({ kind }) => kind)).toEqual(found);
    expect(fs.readFileSync(runs, 'utf8').length).toBe(farRuns);
  },
);

test('a slow check runs on the base only the test files that reach the change, and still finds what no test runs', async () => {
  const runs = path.join(scratchFolder(), 'runs');
  const source = (half: string, rest = '') =>
    `exports.half = (n) => {\n  return ${half};\n};\nexports.one = () => 1;\n${rest}`;
  const project = scratchRepository({
    'half.js': source('n / 2'),
    'test/far.test.js': `require('node:test')('far', () => {
  require('fs').appendFileSync(${JSON.stringify(runs)}, require('../half').one() + '');
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5000);
});`,
  });
  project.write({
    'half.js': source('Math.floor(n / 2)', 'exports.third = (n) => {\n  return n / 3;\n};\n'),
    'test/near.test.js':
      "require('node:test')('near', () => require('assert').equal(require('../half').half(5), 2));",
  });
  project.env.PROBATIVE_BARRIER = 'off';
  const { json } = await project.cli(['check', '--json', '--', 'node --test']);
  expect(verdictsOf(json)).toEqual({ far: 'guard', near: 'evidence' });
  expect(json.hunks.map(({ state }) => state)).toEqual(['backed', 'unreached']);
  expect(fs.readFileSync(runs, 'utf8')).toBe('1');
});
