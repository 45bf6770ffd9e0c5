// Jest and Vitest stay for further runs, and nothing that outlasts a run there reaches a verdict.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { verdictsOf } from '../support/half-project';
import { copyInstalled, runnerPackage } from '../support/installed-runners';
import { scratchRepository } from '../support/scratch';
import { needs } from '../support/toolchain';
import { processesUnder } from '../support/untouched';

const JEST = 'npx jest';
const COMMANDS = [JEST, 'npx vitest run --globals'];
/** The processes that were started before the search, whose runs depend on the time left. */
const startsIn = (log: string) =>
  log
    .split(/Searching for|small wrong versions/)[0]
    .match(/\] Running \w+ of the tests on (?!.*same process)/g)?.length;
const source = (half: string, double = 'n * 2', third = 'n / 3') => ({
  'src/sums.js': `exports.half = (n) => ${half};\nexports.one = 1;\nexports.double = (n) => ${double};\nexports.two = 2;\nexports.third = (n) => ${third};\n`,
});
const testsOf = (...bodies: string[]) => ({
  'test/sums.test.js': `const sums = require('../src/sums');\n${bodies.map((body, at) => `it('test ${at}', () => {\n  ${body};\n});\n`).join('')}`,
});

function projectFor(command: string, committed = {}) {
  const project = scratchRepository({
    '.gitignore': 'node_modules\n',
    'package.json': '{}',
    ...source('n / 2'),
    ...committed,
  });
  copyInstalled(runnerPackage(command.split(' ')[1])!, project.root);
  const run = async (words: string, line = command) => {
    const { json, stderr } = await project.cli([...words.split(' '), '--json', '--verbose', '--', line]);
    const runs = stderr.match(/\] Running \w+ of the tests on .*/g) ?? [];
    return {
      ...json,
      stderr,
      starts: runs.filter((each) => !each.includes('same process')).length,
      runs: runs.length,
    };
  };
  return { ...project, run };
}

test.for(COMMANDS)('%s confirms and tries each hunk in the process of its first run', async (command) => {
  const { write, run, scratch } = projectFor(command);
  write(source('Math.floor(n / 2)', 'n + n + 1'));
  write(testsOf('expect(sums.half(5)).toBe(2)', 'expect(sums.double(1)).toBe(3)'));
  const replayed = await run('replay');
  expect(verdictsOf(replayed)).toEqual({ 'test 0': 'evidence', 'test 1': 'evidence' });
  expect([replayed.starts, replayed.runs > 4]).toEqual([1, true]);

  write(source('Math.floor(n / 2)', 'n + n + 1', 'n / 3 + 0'));
  write(
    testsOf(
      'expect(sums.half(5)).toBe(2)',
      'expect(sums.double(1)).toBe(3)',
      'expect(sums.third(3)).toBe(1)',
    ),
  );
  const { hunks } = await run('check');
  expect(hunks.map(({ state }: { state: string }) => state)).toEqual(['backed', 'backed', 'unproven']);
  expect(processesUnder(scratch)).toEqual([]);
});

test.for(COMMANDS)('%s searches for a witness in one process', async (command) => {
  const { write, run } = projectFor(command, testsOf('expect(sums.half(4)).toBe(2)'));
  write(source('Math.floor(n / 2)'));
  const { findings, starts } = await run('check --search');
  const found = findings.find(({ kind }: { kind: string }) => kind === 'untested-behaviour');
  expect([found.test.file, starts]).toEqual(['test/sums.test.js', 3]);
});

test.for(COMMANDS)('%s shows a test that fails only once as flaky', async (command) => {
  const { write, run, scratch } = projectFor(command);
  const count = path.join(scratch, 'count');
  fs.writeFileSync(count, '');
  write(source('Math.floor(n / 2)'));
  const file = JSON.stringify(count);
  write(
    testsOf(
      `require('fs').appendFileSync(${file}, '.');\n  expect(require('fs').statSync(${file}).size).not.toBe(2)`,
    ),
  );
  expect((await run('replay')).verdict).toBe('flaky');
});

test('what a failure leaves in the process does not make the next test evidence', async () => {
  const { write, run } = projectFor(JEST);
  write(source('Math.floor(n / 2)'));
  const [mark, clear] = ['true', 'false'].map((value) => `require('os').isBroken = ${value}`);
  write(
    testsOf(
      `${mark};\n  expect(sums.half(5)).toBe(2);\n  ${clear}`,
      "expect(require('os').isBroken).toBeFalsy()",
    ),
  );
  expect(verdictsOf(await run('replay'))).toEqual({ 'test 0': 'evidence', 'test 1': 'guard' });
});

test('what the change leaves in the process does not make its test pass before the change', async () => {
  const { write, run } = projectFor(JEST);
  write(source("require('os').isMended = true"));
  write(testsOf("sums.half(1);\n  expect(require('os').isMended).toBe(true)"));
  expect((await run('replay')).verdict).toBe('evidence');
});

test('code that the runner itself has loaded is not taken for the code of another state', async () => {
  const { write, run } = projectFor(JEST, {
    'package.json': '{ "jest": { "globalSetup": "./test/setup.js" } }',
    'test/setup.js': "module.exports = () => void (process.env.HALF = require('../src/sums').half(5));\n",
  });
  write(source('Math.floor(n / 2)', 'n + n'));
  write(testsOf("expect(process.env.HALF).toBe('2');\n  expect(sums.double(1)).toBe(2)"));
  const { verdict, hunks } = await run('check');
  expect([verdict, ...hunks.map(({ state }: { state: string }) => state)]).toEqual([
    'evidence',
    'backed',
    'unproven',
  ]);
});

test('a script with a step before the runner is run whole each time', async () => {
  const { write, run } = projectFor(JEST, {
    '.gitignore': 'node_modules\nmade.js\n',
    'package.json': '{ "scripts": { "pretest": "cp src/sums.js made.js", "test": "jest" } }',
  });
  write(source('Math.floor(n / 2)'));
  write(testsOf("expect(require('../made').half(5)).toBe(2)"));
  const { verdict, starts, runs } = await run('replay', 'npm test');
  expect([verdict, starts]).toEqual(['evidence', runs]);
});

test.for(COMMANDS)('%s keeps the name filter of the line', async (command) => {
  const { write, run } = projectFor(command);
  write(source('Math.floor(n / 2)', 'n + n + 1'));
  write(testsOf('expect(sums.half(5)).toBe(2)', 'expect(sums.double(1)).toBe(3)'));
  const { hunks } = await run('check', `${command} -t "test 0"`);
  expect(hunks.map(({ state }: { state: string }) => state)).toEqual(['backed', 'unreached']);
});

test.for(COMMANDS)('%s needs no new process to show that no test notices a part', async (command) => {
  const { write, run } = projectFor(command);
  write(source('Math.floor(n / 2)', 'n * 2', 'n / 3 + 0'));
  write(testsOf('expect(sums.half(5)).toBe(2)', 'expect(sums.third(3)).toBe(1)'));
  const { hunks, stderr } = await run('check');
  expect([...hunks.map(({ state }) => state), startsIn(stderr)]).toEqual(['backed', 'unproven', 1]);
});

test('pytest imports installed packages once for all versions of the change, whatever they alter', async (context) => {
  needs(context, 'python3 -m pytest --version');
  const { write, cli } = scratchRepository({
    '.gitignore': '__pycache__\n',
    'sums.py': 'LIMIT = 1\nONE = 1\n\n\ndef half(n):\n    return n / 2\n\n\ndef same(n):\n    return n\n',
  });
  write({
    'sums.py':
      'LIMIT = 2\nONE = 1\n\n\ndef half(n, by=2):\n    return n // by\n\n\ndef same(n):\n    return n * 1\n',
    'test_sums.py':
      'from sums import *\n\ndef test_half():\n    assert half(same(5)) == 2\n\ndef test_limit():\n    assert same(LIMIT) == 2\n',
  });
  const { json, stderr } = await cli(['check', '--json', '--verbose', '--', 'python3 -m pytest']);
  expect(json.hunks.map(({ state }) => state)).toEqual(['backed', 'backed', 'unproven']);
  expect(startsIn(stderr)).toBe(1);
});

test('a forked pytest also answers for a test file that does not load', async (context) => {
  needs(context, 'python3 -m pytest --version');
  const { write, cli } = scratchRepository({ '.gitignore': '__pycache__\n', 'sums.py': 'ONE = 1\n' });
  write({
    'halves.py': 'def half(n):\n    return n // 2\n',
    'test_halves.py': 'from halves import half\n\ndef test_half():\n    assert half(5) == 2\n',
  });
  const { json, stderr } = await cli(['check', '--json', '--verbose', '--', 'python3 -m pytest']);
  expect([json.verdict, json.hunks[0].state, startsIn(stderr)]).toEqual(['new-api', 'backed', 1]);
});

test('a test that fails on both sides costs a forked pytest no new process', async (context) => {
  needs(context, 'python3 -m pytest --version');
  const { write, cli } = scratchRepository({
    '.gitignore': '__pycache__\n',
    'sums.py': 'def half(n):\n    return n / 2\n',
    'test_other.py': 'def test_other():\n    assert 1 == 2\n',
  });
  write({
    'sums.py': 'def half(n):\n    return n // 2\n',
    'test_sums.py': 'from sums import half\n\ndef test_half():\n    assert half(5) == 2\n',
  });
  const { json, stderr } = await cli(['replay', '--json', '--verbose', '--', 'python3 -m pytest']);
  expect([verdictsOf(json), startsIn(stderr)]).toEqual([{ test_other: 'failing', test_half: 'evidence' }, 1]);
});

test('a new test that passes before the change gets its second look under another hash seed', async (context) => {
  needs(context, 'python3 -m pytest --version');
  const { write, cli, scratch } = scratchRepository({
    '.gitignore': '__pycache__\n',
    'sums.py': 'IS_MENDED = False\n',
  });
  write({
    'sums.py': 'IS_MENDED = True\n',
    'test_sums.py': `import os, sums

def test_passes_under_the_first_seed_alone():
    note = ${JSON.stringify(path.join(scratch, 'seed'))}
    if not os.path.exists(note):
        open(note, "w").write(str(hash("a")))
    assert sums.IS_MENDED or open(note).read() == str(hash("a"))
`,
  });
  expect((await cli(['replay', '--json', '--', 'python3 -m pytest'])).json.verdict).toBe('flaky');
});

test('bytecode outlasts a replay only for files that stay as they were', async (context) => {
  needs(context, 'python3 --version');
  const { write, cli } = scratchRepository({
    '.gitignore': '__pycache__\n',
    'steady.py': 'ONE = 1\n',
    'limit.py': 'LIMIT = 1\n',
  });
  write({ 'limit.py': 'LIMIT = 2\n' });
  const script = `PYTHONDONTWRITEBYTECODE= python3 -c "import glob; cached = glob.glob('__pycache__/*'); import steady, limit; assert limit.LIMIT == 2, ' '.join(['cached:'] + cached)"`;
  const { json } = await cli(['replay', '--json', '--', script]);
  expect([json.verdict, json.tests[0].reason]).toEqual([
    'evidence',
    expect.stringMatching(/cached: __pycache__.steady\S+$/),
  ]);
});
