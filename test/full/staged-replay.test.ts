// Wherever the test that backs a change lies, a replay in stages gives the answer of a whole one, from fewer files.
import { expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { openRepository } from '../../server/project/repository';
import { replayCheck } from '../../server/replay';
import { verdictsOf } from '../support/half-project';
import { copyInstalled, runnerPackage } from '../support/installed-runners';
import { scratchRepository } from '../support/scratch';
import { seeded } from '../support/seeded';
import { needs } from '../support/toolchain';

const script = (head: string) => ({
  source: (body: string) => ({ 'src/half.js': `exports.half = (n) => ${body};\n` }),
  test: (name: string, input: number) => ({
    [`test/${name}.test.js`]: `${head}it('test_${name}', () => require('assert').equal(require('../src/half').half(${input}), 2));\n`,
  }),
});
const python = {
  source: (body: string) => ({
    'half.py': `def half(n):\n    return ${body.replace('Math.floor', 'int')}\n`,
  }),
  test: (name: string, input: number) => ({
    [`tests/test_${name}.py`]: `from half import half\n\ndef test_${name}():\n    assert half(${input}) == 2\n`,
  }),
};
const RUNNERS = {
  'node --test': script("const { it } = require('node:test');\n"),
  'npx jest': script(''),
  'npx mocha': script(''),
  'npx vitest run --globals': script(''),
  'python3 -m pytest': python,
};
/** The change's own test file, the one named after the changed file, and one that is neither. */
const FILES = ['own', 'half', 'far'];
const random = seeded(Number(process.env.SEEDS ?? 1));

test.for([
  ...[0, 1, 2, 3].map((backing) => ({ command: 'node --test', backing })),
  ...Object.keys(RUNNERS)
    .slice(1)
    .map((command) => ({ command, backing: random.below(2) })),
])('$command, with the backing test in place $backing', async ({ command, backing }, context) => {
  const { source, test: testOf } = RUNNERS[command as keyof typeof RUNNERS];
  if (command.startsWith('python')) needs(context, `${command} --version`);
  const [own, ...old] = FILES.map((name, at) => testOf(name, at === backing ? 5 : 4));
  const settings = { '.gitignore': 'node_modules\n__pycache__\n', 'package.json': '{}' };
  const { root, env, write } = scratchRepository(Object.assign(settings, source('n / 2'), ...old));
  if (command.startsWith('npx')) copyInstalled(runnerPackage(command.split(' ')[1])!, root);
  write({ ...source('Math.floor(n / 2)'), ...own });

  const request = { languages: LANGUAGES, repository: await openRepository(root), command, cwd: root, env };
  const staged = await replayCheck({
    ...request,
    observed: { passed: true, duration: 60_000 },
    likelyFiles: [],
  });
  const whole = await replayCheck(request);
  expect([staged.verdict, whole.verdict]).toEqual(
    Array(2).fill(backing < FILES.length ? 'evidence' : 'guard'),
  );
  expect(verdictsOf(whole)).toMatchObject(verdictsOf(staged));
  expect([staged.tests.length, whole.tests.length]).toEqual([
    Math.min(backing + 1, FILES.length),
    FILES.length,
  ]);
});
