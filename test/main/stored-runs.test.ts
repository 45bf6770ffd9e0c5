// What an earlier replay stored never stands against what a fresh one would find.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { HALF_CHECK, HALF_TEST, halfProject, verdictsOf } from '../support/half-project';
import { scratchRepository, writeFiles } from '../support/scratch';
import { needs } from '../support/toolchain';

/** The old test's input comes from `expression`. Only 5 shows the fix. */
async function projectReading(expression: string) {
  const project = await halfProject({
    '.gitignore': 'node_modules\ninput.json\n',
    'test/old.test.js': HALF_TEST.replace("'rounds down'", "'old'").replace('half(5)', `half(${expression})`),
  });
  let edits = 0;
  const replay = async () => {
    project.write({ 'src/half.js': `exports.half = (n) => Math.floor(n / 2) + 0 * ${(edits += 1)};\n` });
    const { json, stderr } = await project.cli(['replay', '--json', '--verbose', '--', 'node --test']);
    return { old: verdictsOf(json).old, isStored: stderr.includes('An earlier replay made') };
  };
  return { ...project, replay };
}

test('a run on the base is used again while only production code changes', async () => {
  const { replay } = await projectReading('4');
  expect([await replay(), await replay()]).toEqual([
    { old: 'guard', isStored: false },
    { old: 'guard', isStored: true },
  ]);
});

test.for([
  ['a variable', 'process.env.SESSION_INPUT', ({ env }, value) => (env.SESSION_INPUT = value)],
  ['an ignored file', "require('../input.json')", ({ write }, value) => write({ 'input.json': value })],
  [
    'a linked package',
    "require('linked/lib/input.json')",
    ({ scratch, sh }, value) => {
      writeFiles(scratch, { 'linked/lib/input.json': value });
      sh('mkdir -p node_modules && ln -sfn ../../linked node_modules/linked');
    },
  ],
] as const)('a change of %s voids it', async ([, expression, set]) => {
  const project = await projectReading(expression);
  // Ignored files that are newer than the change would be suspected of holding it.
  const setBeforeTheChange = (value: string) => {
    set(project, value);
    project.sh(`touch -c -d '${value} days ago' input.json`);
  };
  setBeforeTheChange('4');
  expect((await project.replay()).old).toBe('guard');
  setBeforeTheChange('5');
  expect(await project.replay()).toEqual({ old: 'evidence', isStored: false });
});

test('a stored failure is withdrawn when something that no key holds has changed', async () => {
  const project = await projectReading("require(process.env.XDG_CACHE_HOME + '/input.json')");
  writeFiles(project.env.XDG_CACHE_HOME, { 'input.json': '5' });
  expect((await project.replay()).old).toBe('evidence');
  writeFiles(project.env.XDG_CACHE_HOME, { 'input.json': '4' });
  expect((await project.replay()).old).toBe('guard');
});

test('an upgrade in a Python environment outside the project voids it', async (context) => {
  needs(context, 'python3 -m venv --help');
  const { scratch, sh, write, cli } = scratchRepository({
    '.gitignore': '__pycache__\n',
    'half.py': 'def half(n):\n    return n / 2\n',
    'test_half.py': `import unittest, half, inputs\nclass Half(unittest.TestCase):\n    def test_old(self):\n        self.assertEqual(half.half(inputs.N), 2)\n`,
  });
  sh('python3 -m venv --without-pip ../env');
  const site = sh('echo ../env/lib/*/site-packages').trim();
  const verdictWith = async (input: number) => {
    write({
      [`${site}/inputs/__init__.py`]: `N = ${input}\n`,
      'half.py': `def half(n):\n    return n // 2  # ${input}\n`,
    });
    return (await cli(['replay', '--json', '--', `${scratch}/env/bin/python -B -m unittest`])).json.verdict;
  };
  expect([await verdictWith(4), await verdictWith(5)]).toEqual(['guard', 'evidence']);
});

test('an old test is no evidence because a run with the change migrated a database outside the project', async (context) => {
  needs(context, 'unshare -rm true');
  const store = (version: number) => `const fs = require('fs'), file = process.env.DATABASE;
exports.open = () => {
  fs.appendFileSync(file, '');
  if (Number(fs.readFileSync(file)) > ${version}) throw new Error('The schema is too new.');
  fs.writeFileSync(file, '${version}');
};\n`;
  const { env, scratch, write, sh, cli } = scratchRepository({
    'store.js': store(1),
    'test/half.test.js': "require('node:test')('opens', () => require('../store').open());",
  });
  env.DATABASE = path.join(scratch, 'database');
  write({ 'store.js': store(2) });
  sh(HALF_CHECK);
  expect((await cli(['replay', '--json', '--', HALF_CHECK])).json.verdict).toBe('guard');
  expect(fs.readFileSync(env.DATABASE, 'utf8')).toBe('2');
});
