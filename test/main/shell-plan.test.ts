import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { LANGUAGES } from '../../server/languages';
import { runnersOf } from '../../server/lab/language';
import { planCheck } from '../../server/shell/plan';
import { describePlan, renderScript } from '../../server/shell/render';
import { redactLine, redactorFor } from '../../server/shell/secrets';
import { scratchFolder, writeFiles } from '../support/scratch';
import { seeded } from '../support/seeded';

const SCRIPTS = {
  test: 'npm run lint && vitest --watch',
  lint: 'eslint .',
  build: 'tsc',
  release: 'npm test && node stamp.js && npm publish',
  dev: 'vite',
};

async function plan(line: string) {
  const root = scratchFolder();
  writeFiles(root, {
    'package.json': JSON.stringify({ scripts: SCRIPTS }),
    'app/package.json': '{ "scripts": { "test": "jest" } }',
  });
  const found = await planCheck(line, { root, cwd: root, env: {}, runners: await runnersOf(LANGUAGES) });
  return (
    found && {
      ...found,
      shown: describePlan(found, root),
      runners: found.invocations.flatMap(({ runner }) => runner ?? []),
    }
  );
}

describe('a check is recognised', () => {
  test.each([
    ['npm test', 'Vitest'],
    ['npm t -- a.test.ts', 'Vitest'],
    ['pnpm run test', 'Vitest'],
    ['pn test', 'Vitest'],
    ['pnx vitest run', 'Vitest'],
    ['yarn test', 'Vitest'],
    ['bun run test', 'Vitest'],
    ['node --run test', 'Vitest'],
    ['npm --prefix app test', 'Jest'],
    ['pnpm -C app test', 'Jest'],
    ['cd app && yarn test', 'Jest'],
    ['(cd app; npm test) | tail', 'Jest'],
    ['yarn jest -i', 'Jest'],
    ['pnpm --filter web exec vitest run', 'Vitest'],
    ['bunx vitest@3 run', 'Vitest'],
    ['CI=1 timeout 60 npx --yes cross-env A=b nyc -r text mocha', 'Mocha'],
    ['node --experimental-vm-modules node_modules/jest/bin/jest.js', 'Jest'],
    ['bash -lc "cd app && npm test"', 'Jest'],
    ['node --import tsx --test', 'node:test'],
  ])('%s', async (line, runner) => {
    expect(await plan(line)).toMatchObject({ kind: 'tests', runners: [runner] });
  });

  test.each([
    'make test',
    'just test',
    'npm test -ws',
    'yarn workspace web test',
    'pnpm -r test',
    'turbo run test',
    'python tests/runtests.py',
    'tox -e py',
  ])('behind a wrapper: %s', async (line) =>
    expect(await plan(line)).toMatchObject({ kind: 'tests', opaque: true }),
  );

  test.each([
    'git status',
    'ls -la',
    'npm install',
    'npm run dev',
    'npm run build',
    'npx jest --help',
    'node --version',
    'cat a.test.js',
    'make',
  ])('but not in: %s', async (line) => expect((await plan(line))?.kind ?? 'other').toBe('other'));
});

test.each([
  ['npm ci && npm run build && npm test && git push', 'npm run build && npm test'],
  [
    'source .venv/bin/activate; export A=1; cd app && npm test 2>&1 | tee log | tail',
    'source .venv/bin/activate && export A=1 && cd app && npm test',
  ],
  ['npx jest -u --watchAll > /tmp/out', 'npx jest'],
  ['npm test -- --update a.test.ts', 'npm test -- a.test.ts'],
  ['source ./use-db.sh && npm test && node scripts/notify.js', 'source ./use-db.sh && npm test'],
  ['(export A=1; git fetch); source a.sh | cat; npm test', 'npm test'],
  ['npm run db:test:reset && npm test', 'npm test'],
  ['node setup.js && node repro.js && node other.js', 'node repro.js'],
  [
    'echo 5 | node cli.js | sort | grep -q 2 && curl example.invalid',
    'echo 5 | node cli.js | sort | grep -q 2',
  ],
  [
    'node cli.js > out.txt && diff out.txt expected.txt',
    'node cli.js > out.txt && diff out.txt expected.txt',
  ],
  ['node cli.js | tail -3', 'node cli.js'],
])('of "%s" only "%s" is repeated', async (line, repeated) => {
  expect((await plan(line))?.shown).toBe(repeated);
});

test('package scripts lose their linters, watch flags and releases', async () => {
  const edits = (await plan('npm run release'))?.scriptEdits.map(({ name, text }) => [name, text]);
  expect(edits).toEqual([
    ['release', 'npm test'],
    ['test', 'vitest'],
  ]);
});

test.each([
  ['npm test', true, true],
  ['cd app && npm test', true, true],
  ['npm test && git push', true, false],
  ['set -o pipefail; npm test | tail', true, false],
  ['npm test | tail', false, false],
  [
    `ELECTRON_RUN_AS_NODE=1 TMPDIR="/t" "/code" "/app/sandbox-runtime/dist/cli.js" --settings "/t/s.json" -c 'npm test | tail'`,
    false,
    false,
  ],
  ['npm test || true', false, false],
  ['npm test; echo done', false, false],
  ['true || npm test', false, false],
  ['if npm test; then echo ok; fi', false, false],
  ['npm test &', false, false],
])('the exit status of "%s"', async (line, zeroMeansPassed, nonZeroMeansFailed) => {
  expect((await plan(line))?.status).toEqual({ zeroMeansPassed, nonZeroMeansFailed });
});

test.each([
  ['git stash && npm test; git stash pop', { before: 'git stash', after: 'git stash pop' }],
  ['node repro.js; rm repro.js', { after: 'rm repro.js' }],
  ['sed -i s/a/b/ a.js && npm test', { before: 'sed -i s/a/b/ a.js' }],
  ['npm test && git checkout -b done && git commit -am fix; rm -rf coverage', {}],
])('steps of "%s" that change the tree', async (line, change) => {
  expect((await plan(line))?.treeChange).toEqual(change);
});

test.each([
  ['TAG=$(git push) npm test', 'would also run'],
  ['cd "$(mktemp -d)" && npm test', "can't be told"],
  ['for f in a b; do node --test $f; done', 'from a loop'],
  ['npm test "unclosed', 'not valid'],
  ['source ./deploy.sh; npm test', 'never repeated'],
  ['source gone.sh && npm test', 'no longer exists'],
  ['eval "$(aws configure export-credentials)"; npm test', 'would also run'],
  ['git fetch || export OFFLINE=1; npm test', 'without a condition'],
  ['if git fetch; then export A=1; fi; npm test', 'without a condition'],
  ['dotenv -e .env.test -- bash -c "npm test"', 'directly before the test command'],
])('"%s" cannot be repeated faithfully', async (line, cause) => {
  expect((await plan(line))?.obstacle).toContain(cause);
});

test.each([
  'source use-db.sh && mocha',
  '. ./use-db.sh; mocha',
  'set -a; . ./test.env; set +a; mocha',
  'eval "$(sh print-env.sh)" && mocha',
  'eval "export STORE=test" && mocha',
  'export $(grep -v "^#" test.env | sed s/x/y/ | xargs) && mocha',
  'env $(cat test.env) mocha',
  'env STORE=test bash -c mocha',
  'declare -x STORE=test; mocha',
  'unset STORE; mocha',
  '[ -f test.env ] && export STORE=test; mocha',
  '[ -f absent ] && export STORE=test; mocha',
  'export STORE=test || export STORE=other; mocha',
  'if [ -f test.env ]; then export STORE=test; else export STORE=other; fi; mocha',
  'while read -r line; do export "$line"; done < test.env; mocha',
  '(export STORE=test); mocha',
  'nvm use 22 && mocha',
])('the replay of "%s" has the variables that the line had', async (line) => {
  const root = scratchFolder();
  writeFiles(root, {
    'bin/mocha': '#!/bin/sh\necho "store: $STORE"\n',
    'nvm.sh': 'nvm() { export STORE=$2; }\n',
    'use-db.sh': 'export STORE=test\n',
    'print-env.sh': 'echo export STORE=test\n',
    'test.env': 'STORE=test\n',
  });
  const env = { PATH: `${root}/bin${path.delimiter}${process.env.PATH}`, STORE: 'own', NVM_DIR: root };
  const output = (script: string) =>
    execFileSync('bash', ['--norc', '-c', script], {
      cwd: root,
      env,
      encoding: 'utf8',
      stdio: ['ignore', 'pipe', 'pipe'],
    });
  const found = await planCheck(line, { root, cwd: root, env, runners: await runnersOf(LANGUAGES) });
  expect(found).toMatchObject({ kind: 'tests', obstacle: undefined });
  const script = renderScript(found!, { relocate: (text) => text, argvOf: ({ argv }) => argv });
  expect(output(script)).toBe(output(`. ./nvm.sh; ${line}`));
});

test('tests that a shell script starts in a container cannot be repeated', async () => {
  const root = scratchFolder();
  writeFiles(root, {
    'bin/test': '#!/bin/sh\nset -e\nsh in-app.sh pytest\n',
    'in-app.sh': 'exec docker compose exec app "$@"\n',
    'with-db-test.sh': 'docker exec db createdb test\npytest\n',
  });
  const context = { root, cwd: root, env: {}, runners: await runnersOf(LANGUAGES) };
  expect((await planCheck('bin/test', context))?.obstacle).toContain('in a container');
  expect(await planCheck('sh with-db-test.sh', context)).toMatchObject({ obstacle: undefined });
});

test('no step outside the check is ever repeated, whatever the line', async () => {
  const root = scratchFolder();
  const log = path.join(root, 'log');
  const logger = `#!/bin/sh\necho "$(basename "$0")" >> "${log}"\n`;
  const outward = [
    'git push',
    'npm publish',
    'npm install x',
    'curl -X POST h',
    'deploy',
    'docker push i',
    'node release.js',
    'make install',
    'rm -r x',
    'X=$(deploy)',
    'source deploy.sh',
    'eval deploy',
    'echo `deploy`',
    'cat <(deploy)',
  ];
  const checks = [
    'mocha',
    'A=1 mocha -g "a;b"',
    'mocha 2>&1',
    'mocha $(deploy)',
    'mocha <<< "$(deploy)"',
    'env B="`deploy`" mocha',
  ];
  writeFiles(
    root,
    Object.fromEntries(
      ['git', 'npm', 'curl', 'deploy', 'docker', 'node', 'make', 'rm', 'mocha'].map((name) => [
        `bin/${name}`,
        logger,
      ]),
    ),
  );
  writeFiles(root, { 'deploy.sh': 'deploy\n' });
  const random = seeded(8);
  const wrap = (text: string) =>
    random.pick([text, text, text, `( ${text} )`, `{ ${text}; }`, `if true; then ${text}; fi`, `! ${text}`]);
  let repeated = 0;
  for (let round = 0; round < 400; round += 1) {
    const steps = Array.from({ length: 1 + random.below(3) }, () => random.pick(outward));
    steps.splice(random.below(steps.length + 1), 0, random.pick(checks));
    const line = steps
      .map(wrap)
      .reduce((left, right) => left + random.pick([' && ', ' || ', '; ', ' | ', '\n', ' & ']) + right);
    const found = await planCheck(line, { root, cwd: root, env: {}, runners: await runnersOf(LANGUAGES) });
    if (!found || found.obstacle) continue;
    fs.writeFileSync(log, '');
    const script = renderScript(found, { relocate: (text) => text, argvOf: ({ argv }) => argv });
    execFileSync('bash', ['--norc', '-c', script], {
      env: { PATH: `${root}/bin${path.delimiter}${process.env.PATH}` },
    });
    expect(fs.readFileSync(log, 'utf8'), line).toBe('mocha\n');
    repeated += 1;
  }
  expect(repeated).toBeGreaterThan(100);
});

describe('secrets', () => {
  test.each([
    ['API_TOKEN=abc123xyz npm test', 'API_TOKEN=[redacted] npm test'],
    [
      'DB_PASSWORD="two words" pytest --api-key s3cr3t-1 -k token',
      'DB_PASSWORD=[redacted] pytest --api-key [redacted] -k token',
    ],
    ['URL=postgres://me:hunter22@db/x npm test', 'URL=postgres://me:[redacted]@db/x npm test'],
    ['TOKEN=$OTHER npm test -- test/token.test.js', 'TOKEN=$OTHER npm test -- test/token.test.js'],
    ['TOKENIZERS_PARALLELISM=false pytest', 'TOKENIZERS_PARALLELISM=false pytest'],
  ])('%s', (line, redacted) => expect(redactLine(line)).toBe(redacted));

  test("values from the line and the environment are taken out of a test's output", () => {
    const redact = redactorFor('MY_SECRET=from-the-line npm test', {
      NPM_TOKEN: 'from-the-env',
      HOME: '/home/me',
      USE_AUTH: 'true',
    });
    expect(redact('from-the-line from-the-env /home/me true')).toBe('[redacted] [redacted] /home/me true');
  });
});
