import path from 'node:path';
import { expect, test } from 'vitest';
import { depsProject } from '../support/deps-project';
import { runCli } from '../support/scratch';

async function setUp() {
  const project = await depsProject({
    'src/a b.js': 'import "expres";\n',
    'lib/fine.js': 'import "node:fs";\n',
  });
  project.commit();
  const deps = (args: string[], { input = '', folder = '' } = {}) =>
    runCli(['deps', ...args], { cwd: path.join(project.root, folder), env: project.env, input });
  return { ...project, deps };
}

test('prints a line for each finding and a summary, and exits with 1 on errors', async () => {
  const { deps } = await setUp();
  expect(await deps([])).toMatchObject({
    status: 1,
    stdout:
      'src/a b.js:1:9: error: "expres" was not found on npm. Did you mean "express"? [missing-package]\n\nChecked 2 files: 1 error.\n',
  });
  expect(await deps(['lib'])).toMatchObject({ status: 0, stdout: 'Checked 1 file: no findings.\n' });
});

test("--json gives paths from the project's root, wherever it is run", async () => {
  const { deps } = await setUp();
  expect((await deps(['--json'], { folder: 'src' })).json).toMatchObject({
    schema: 1,
    findings: [
      {
        kind: 'missing-package',
        severity: 'error',
        name: 'expres',
        ecosystem: 'npm',
        file: 'src/a b.js',
        line: 1,
        column: 9,
      },
    ],
  });
});

test('--sarif gives a result with its rule and region', async () => {
  const { json } = await (await setUp()).deps(['--sarif']);
  const physicalLocation = {
    artifactLocation: { uri: 'src/a%20b.js' },
    region: { startLine: 1, startColumn: 9, endColumn: 15 },
  };
  expect(json).toMatchObject({
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { rules: [{ id: 'missing-package' }] } },
        results: [{ ruleIndex: 0, level: 'error', locations: [{ physicalLocation }] }],
      },
    ],
  });
});

test('--offline makes no request', async () => {
  const { deps, registry } = await setUp();
  const { status, json } = await deps(['--offline', '--json']);
  expect([status, registry.requests]).toEqual([0, []]);
  expect(json.findings.map(({ kind }) => kind)).toEqual(['lookalike', 'unverified']);
});

test.each([
  ['an answer', 'Try:\n\n```js\nimport a from "tide-unheard";\n```\n', 4],
  ['bare code', '// a.js\nconst a = require("tide-unheard");\n', 2],
  ['a command', 'npm install tide-unheard\n', 1],
  ['prose with inline code', "It's easy.\nRun `npm i tide-unheard` first.\n", 2],
])('checks %s on standard input', async (_, input, line) => {
  const { status, json } = await (await setUp()).deps(['-', '--json'], { input });
  expect([status, json.findings]).toMatchObject([1, [{ name: 'tide-unheard', file: '-', line }]]);
});

test.each([
  [['absent'], 'There is no file or folder "absent"'],
  [['--json', '--sarif'], 'Choose one'],
  [['-', 'src'], 'not both'],
])('refuses %j with status 2', async (args, message) => {
  expect(await (await setUp()).deps(args)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining(message),
  });
});

test('ends soon, with hints alone, when the registry hangs', async () => {
  const { deps, write } = await setUp();
  const imports = Array.from({ length: 40 }, (_, index) => `import "tide-${index}";\n`);
  write({ '.npmrc': 'registry={{registry}}/hang/', 'lib/many.js': imports.join('') });
  const start = Date.now();
  const { status, stdout } = await deps(['lib']);
  // One round of requests takes 6 s; five would take 30.
  expect(Date.now() - start).toBeLessThan(24_000);
  expect([status, stdout]).toEqual([0, expect.stringContaining('35 more could not be verified')]);
});
