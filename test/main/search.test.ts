// The search for the missing test keeps to its time, and claims no more than it has seen.
import os from 'node:os';
import { expect, test } from 'vitest';
import { runShell } from '../../server/platform/process';
import { agentProject, FIX, HOLLOW_TEST, UNHURRIED } from '../support/agent-project';

const PAUSE = 'Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1100);\n';

test('a search whose five runs would not fit is left for --search, and the account says so', async () => {
  const project = await agentProject({ 'test/half.test.js': PAUSE + HOLLOW_TEST['test/half.test.js'] });
  project.write(FIX);
  const unasked = (await project.cli(['check', '--json'])).json;
  expect(unasked.search).toMatchObject({ runs: 0, isOutOfTime: true });
  expect(unasked.summary).toContain('probative check --search');

  const asked = (await project.cli(['check', '--json', '--search'])).json;
  expect(asked.findings).toContainEqual(
    expect.objectContaining({ kind: 'untested-behaviour', test: expect.anything() }),
  );
  expect(asked.summary).not.toContain('--search');
  expect((await project.cli(['status'])).stdout).not.toContain('--search');
});

test('a project can give its slow runner the time unasked', async () => {
  const slow = { 'test/half.test.js': PAUSE + HOLLOW_TEST['test/half.test.js'] };
  const project = await agentProject({ ...slow, ...UNHURRIED });
  project.write(FIX);
  const { findings } = (await project.cli(['check', '--json'])).json;
  expect(findings.at(-1)).toMatchObject({ kind: 'untested-behaviour', test: expect.anything() });
});

test('a run that is still compiling is ended at its latest end', async () => {
  const run = {
    script: 'sleep 30',
    cwd: os.tmpdir(),
    env: process.env,
    deadline: 1,
    isWarmingUp: () => true,
  };
  expect(await runShell({ ...run, latestEnd: performance.now() + 50 })).toMatchObject({ timedOut: true });
});

async function searched(before: string, after: string, assertion: string) {
  const project = await agentProject({
    'src/shop.js': `${before}\n`,
    'test/shop.test.js': `const shop = require('../src/shop.js');\nconst test = require('node:test');\ntest('works', () => require('node:assert').ok(${assertion}));\n`,
  });
  project.write({ 'src/shop.js': `${after}\n` });
  return (await project.cli(['check', '--json', '--search'])).json;
}

const dropping = (body: string) => `exports.drop = (list, at) => void ${body};`;
const DROP = [dropping('list.splice(at, 1)'), '!shop.drop([1, 2, 3], 1)'];

test('equal results agree where the arguments are left alike', async () => {
  const { search } = await searched(DROP[0], dropping('list.splice(at + 0, 1)'), DROP[1]);
  expect(search.agreed).toBeGreaterThan(0);
});

test('an argument that is left in another state is a witness', async () => {
  const { search, findings } = await searched(DROP[0], dropping('list.splice(Math.abs(at), 1)'), DROP[1]);
  expect(search.agreed).toBeUndefined();
  const { message, test: offered } = findings.at(-1);
  expect(message).toMatch(
    /, -1\)` left its first argument as `\[\]` and now leaves its first argument as `\[\d\]`/,
  );
  expect(offered.insertions.at(-1).text).toMatch(/const given = \[\d\];\n +shop\.drop\(given, -1\);\n/);
});

test('a shuffle in place gets no witness, and no agreement', async () => {
  const shuffle = (half: string) => dropping(`list.sort(() => Math.random() - ${half})`);
  const { search, findings } = await searched(shuffle('0.5'), shuffle('1 / 2'), DROP[1]);
  expect([search.agreed, findings.map(({ kind }) => kind)]).toEqual([undefined, ['unproven-change']]);
});

test('a receiver that is left in another state is no agreement', async () => {
  const source = (step: string) =>
    `class Till {\n  constructor() { this.sum = 0; }\n  add(n) { this.sum += ${step}; }\n}\nexports.Till = Till;`;
  const { search } = await searched(source('n'), source('Math.abs(n)'), '!new shop.Till().add(1)');
  expect(search.runs).toBeGreaterThan(2);
  expect(search.agreed).toBeUndefined();
});

test('an object of a class differs from a truth value', async () => {
  const source = (limit: number) =>
    `exports.check = (size) => size < ${limit} || new RangeError('Too large.');`;
  const { findings } = await searched(source(50), source(51), 'shop.check(1)');
  expect(findings.at(-1)).toMatchObject({
    message: expect.stringContaining('`check(50)` gave an instance of RangeError and now gives `true`'),
    test: { file: 'test/shop.test.js' },
  });
});
