import path from 'node:path';
import { expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { runnersOf } from '../../server/lab/language';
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
  ['test:\n\t. ./use-db.sh && eval "$$(direnv export bash)" && pytest\n', undefined],
])('the recipes of %j', async ([makefile, kept]) => {
  expect((await edits('make test', { Makefile: makefile ?? '' })).Makefile).toBe(kept);
});

/** A project in which this line is the script or the recipe of that name. */
const behind = (name: string, line: string) =>
  contextOf({ 'package.json': scripts({ [name]: line }), Makefile: `${name}:\n\t${line}\n` });

test.for([
  ['. ./use-db.sh && jest && npm publish', '. ./use-db.sh && jest'],
  ['[ -f .env ] && . ./.env; eslint . && jest', '[ -f .env ] && . ./.env && jest'],
  ['eval "$(./print-env)" && eslint . && jest', 'eval "$(./print-env)" && jest'],
  ['dotenv -- sh -c "eslint . && jest"', 'dotenv -- sh -c "cd . && jest"'],
])('the script "%s" keeps its variables', async ([script, kept]) => {
  expect(await edits('npm run ci', { 'package.json': scripts({ ci: script }) })).toEqual({ ci: kept });
});

test.for([
  'dotenv -e .env.test -- jest',
  'dotenv -f .env.test run -- pytest',
  'op run --env-file=.env.test -- jest',
  'env $(cat .env.test | xargs) jest',
  'set -a; source .env.test; jest',
])('"%s" runs tests, with variables from its file', async (line) => {
  const plan = await planCheck(line, await contextOf({}));
  expect(plan).toMatchObject({ kind: 'tests', runsKnownRunner: true, obstacle: undefined });
  expect(plan?.settingsFiles).toContain(path.join(root, '.env.test'));
});

test.for(['deploy:test', 'migrate:test', 'release:e2e', 'db:test:reset', 'ship:test', 'test:deploy'])(
  'the name %s does not make a test run of a script or a recipe',
  async (name) => {
    const target = name.replaceAll(':', '-');
    for (const [called, line] of [
      [name, `npm run ${name}`],
      [name, `pnpm -r run ${name}`],
      [target, `make ${target}`],
    ] as const)
      expect((await planCheck(line, await behind(called, 'shipper up')))?.kind ?? 'other', line).toBe(
        'other',
      );
  },
);

test.for([
  ['test', 'pytest', true],
  ['api-test', 'pytest', true],
  ['test-release', 'cargo test --release', true],
  ['test', 'karma start', false],
] as const)('%s, which runs "%s", is a test run. Its runner is known: %s', async ([name, line, isKnown]) => {
  for (const call of [`npm run ${name}`, `make ${name}`])
    expect(await planCheck(call, await behind(name, line)), call).toMatchObject({
      kind: 'tests',
      runsKnownRunner: isKnown,
      obstacle: undefined,
    });
});

test.for([
  'docker compose exec -T app pytest',
  'docker compose -f ci.yml run --rm tests',
  'sudo docker-compose exec app sh -c "cd api && npm test"',
  'podman run --rm -v .:/app node:22 npx jest',
  'kubectl -n dev exec api -- go test ./...',
  "ssh box 'cd app && make test'",
])('"%s" is a test run that cannot be repeated, typed or behind a name', async (line) => {
  for (const call of [line, 'npm test', 'make test'])
    expect(await planCheck(call, await behind('test', line)), call).toMatchObject({
      kind: 'tests',
      runsKnownRunner: false,
      obstacle: expect.stringMatching(/in a container or on another machine.*probative replay --/),
    });
});

test.for([
  ['tsc && docker exec app ./go', /in a container/],
  ['curl -f localhost:3000/selftest', /never repeated/],
] as const)('"%s" would pass on any code without the step that is left out', async ([line, cause]) => {
  for (const call of ['npm test', 'make test'])
    expect((await planCheck(call, await behind('test', line)))?.obstacle, call).toMatch(cause);
});

test('a container that only serves the tests is left out, and one that runs no tests is no check', async () => {
  const line = 'docker compose up -d && docker exec db createdb test && pytest';
  for (const call of [line, 'npm test', 'make test'])
    expect(await planCheck(call, await behind('test', line))).toMatchObject({ obstacle: undefined });
  expect(await planCheck('docker exec app pip install pytest', await contextOf({}))).toBeUndefined();
});

test.for(['pytest', 'karma start'])(
  'a helper target that is left out whole does not stop %s',
  async (tests) => {
    const up = 'docker compose up -d && docker exec db createdb test';
    const context = await contextOf({
      'package.json': scripts({ test: `npm run db && ${tests}`, db: 'docker compose up -d' }),
      Makefile: `test:\n\t$(MAKE) db\n\t${tests}\ndb:\n\t${tests === 'pytest' ? up : 'docker compose up -d'}\n`,
    });
    for (const call of ['npm test', 'make test'])
      expect(await planCheck(call, context), call).toMatchObject({ kind: 'tests', obstacle: undefined });
  },
);

test('a build that nobody ran, and nothing confines, keeps only what is plainly a build', async () => {
  const build = 'rm -rf dist && tsc && cp -r dist /srv/www && node finish.js';
  const context = await contextOf({ 'package.json': scripts({ build, postbuild: 'node after.js' }) });
  const { scriptEdits } = await planBuild('npm run build', { ...context, onlyPlainBuilds: true });
  expect(scriptEdits.map(({ text }) => text)).toEqual(['rm -rf dist && tsc', 'exit 0']);
});
