import path from 'node:path';
import { expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { runnersOf } from '../../server/replay/language';
import { planBuild, planCheck } from '../../server/shell/plan';

const root = path.resolve('/no/such/project');
const scripts = (own: object) => JSON.stringify({ scripts: own });

async function contextOf(files: Record<string, string>) {
  const manifests = Object.keys(files).filter((file) => file.endsWith('package.json'));
  const project = {
    read: async (file: string) => files[path.relative(root, file)],
    manifests: async () => manifests.map((file) => path.join(root, file)),
  };
  return { root, cwd: root, env: {}, runners: await runnersOf(LANGUAGES), project };
}

async function edits(line: string, files: Record<string, string>) {
  const plan = await planCheck(line, await contextOf(files));
  return Object.fromEntries(
    plan?.scriptEdits.map(({ file, name, text }) => [name ?? path.basename(file), text]) ?? [],
  );
}

test.for([
  ['(cd a && jest) && npm publish', '(cd a && jest) && cd .'],
  ['(jest || curl -d failed hook) | coveralls', '(jest || false) | cat'],
  ['for p in a b; do jest $p; git push > log; done', 'for p in a b; do jest $p; cd .; done'],
  ['{ jest --watch; } && echo done', '{ jest; } && echo done'],
])('the script "%s" keeps its shape', async ([script, kept]) => {
  expect(await edits('npm test', { 'package.json': scripts({ test: script }) })).toEqual({ test: kept });
});

test('a script that holds a deploy and cannot be read is not run', async () => {
  const context = await contextOf({ 'package.json': scripts({ test: 'jest && npm publish && (' }) });
  expect((await planCheck('npm test', context))?.obstacle).toContain('npm publish');
});

test.for([
  'npm test -w core',
  'pnpm -r test',
  'yarn workspace core test',
  'npx turbo run test',
  'npx nx run-many -t test',
])('"%s" loses the upload and the deploy of each package', async (line) => {
  const core = scripts({ test: 'jest', posttest: 'node send.js', build: 'tsc && wrangler deploy' });
  expect(await edits(line, { 'package.json': '{}', 'core/package.json': core })).toEqual({
    posttest: 'exit 0',
    build: 'tsc',
  });
});

test.for([
  [
    'test: build\n\t@pytest\n\t-curl -T report x\nbuild:\n\tcc a.c && $(GIT) push\nGIT = git\n',
    'test: build\n\t@pytest\n\t-true\nbuild:\n\tcc a.c && cd .\nGIT = git\n',
  ],
  [
    'test:\n\tpytest\n\t$(MAKE) publish\npublish:\n\tcp a /srv\n',
    'test:\n\tpytest\n\t$(MAKE) publish\npublish:\n\ttrue\n',
  ],
  ['test:\n\tgit ls-files | xargs pytest\n\t./app & curl localhost | grep ok\n', undefined],
  ['test:\n\tdocker run -v $(PWD):/app tests\n', undefined],
])('the recipes of %j', async ([makefile, kept]) => {
  expect((await edits('make test', { Makefile: makefile ?? '' })).Makefile).toBe(kept);
});

test('a build that nobody ran, and nothing confines, keeps only what is plainly a build', async () => {
  const build = 'rm -rf dist && tsc && cp -r dist /srv/www && node finish.js';
  const context = await contextOf({ 'package.json': scripts({ build, postbuild: 'node after.js' }) });
  const { scriptEdits } = await planBuild('npm run build', { ...context, onlyPlainBuilds: true });
  expect(scriptEdits.map(({ text }) => text)).toEqual(['rm -rf dist && tsc', 'exit 0']);
});
