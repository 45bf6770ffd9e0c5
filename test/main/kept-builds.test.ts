// Ignored output that tests read is built once for each state.
import { expect, test } from 'vitest';
import { HALF_CHECK, HALF_TEST, halfProject, HALF_VERDICTS, verdictsOf } from '../support/half-project';

const COPY = "require('fs').cpSync('src', 'dist', { recursive: true });";

async function builtProject(script: string, files = {}) {
  const project = await halfProject({
    '.gitignore': 'dist\nnode_modules\n',
    'package.json': '{ "scripts": { "build": "node build.js" } }',
    'build.js': script,
    ...files,
  });
  const testText = HALF_TEST.replace('../src', '../dist');
  project.write({ 'test/half.test.js': testText });
  const replay = async (command = HALF_CHECK) => {
    project.sh('node build.js');
    const { json, stderr } = await project.cli(['replay', '--json', '--verbose', '--', command]);
    return {
      verdicts: verdictsOf(json),
      notes: json.notes,
      builds: stderr.match(/(npm run build|node build.js): exit/g)?.length ?? 0,
    };
  };
  return { ...project, testText, replay };
}

test('each state is built once, whatever is edited next', async () => {
  const { write, replay, testText } = await builtProject(COPY);
  const first = await replay();
  expect(first).toMatchObject({ verdicts: HALF_VERDICTS, builds: 2 });

  write({ 'src/half.js': 'exports.half = (n) => n >> 1;\n' });
  expect(await replay()).toEqual({ ...first, builds: 1 });

  write({ 'test/half.test.js': testText.replace('half(4)', 'half(5)') });
  expect(await replay()).toMatchObject({
    verdicts: { ...HALF_VERDICTS, 'halves an even number': 'evidence' },
    builds: 0,
  });
});

test('a build that reads the tests is repeated when they are edited', async () => {
  const { write, replay } = await builtProject(
    `${COPY}\nrequire('fs').cpSync('test/input.json', 'dist/input.json');`,
  );
  const testText = HALF_TEST.replace('../src', '../dist').replace(
    'half(4)',
    "half(require('../dist/input.json'))",
  );
  write({ 'test/half.test.js': testText, 'test/input.json': '4' });
  expect((await replay()).verdicts).toEqual(HALF_VERDICTS);
  write({ 'test/input.json': '5' });
  expect(await replay()).toMatchObject({ verdicts: { 'halves an even number': 'evidence' }, builds: 2 });
});

test('a build that writes among the installed packages is never put back', async () => {
  const intoPackages = `${COPY}\nrequire('fs').cpSync('src/half.js', 'node_modules/made/index.js');
require('fs').writeFileSync('dist/half.js', "module.exports = require('made');");`;
  const { replay } = await builtProject(intoPackages);
  expect(await replay()).toMatchObject({ verdicts: HALF_VERDICTS, builds: 4 });
});

test('a build that probative.json names runs before every run', async () => {
  const { replay } = await builtProject(COPY, {
    'probative.json': '{ "version": 1, "build": "node build.js" }',
  });
  expect(await replay()).toMatchObject({ verdicts: HALF_VERDICTS, builds: 4 });
});

test("a build that copies the user's .env leaves no copy in the cache", async () => {
  const { replay, write, sh } = await builtProject(`${COPY}\nrequire('fs').cpSync('.env', 'dist/.env');`);
  write({ '.env': 'PASSWORD=MadeUp-42\n' });
  expect((await replay()).verdicts).toEqual(HALF_VERDICTS);
  expect(sh('grep -rl MadeUp "$XDG_CACHE_HOME"; true')).toBe('');
});
