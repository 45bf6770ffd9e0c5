import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { SourceParser } from '../../server/change/source/parser';
import { splitChange } from '../../server/change/split';
import { treeOf } from '../../server/change/tree';
import { LANGUAGES } from '../../server/languages';
import { openRepository } from '../../server/project/repository';
import { takeSnapshot } from '../../server/project/snapshot';
import { ObjectStore } from '../../server/project/store';
import { findUnusedCode } from '../../server/questions/unused';
import { useFinder } from '../../server/questions/unused/uses';
import { agentProject, FAILING_TEST, FIX, HOLLOW_TEST, REAL_TEST } from '../support/agent-project';
import { CLI, scratchRepository } from '../support/scratch';

type Files = Record<string, string>;

const HEAD = "const test = require('node:test');\nconst assert = require('node:assert');\n";

async function check(before: Files, after: Files) {
  const project = await agentProject(before);
  project.write(after);
  return project.cli(['check', '--offline', '--json']);
}

describe('unused code', () => {
  async function unused(before: Files, after: Files) {
    const project = scratchRepository(before);
    project.write(after);
    const store = new ObjectStore(await openRepository(project.root));
    const { head, commit } = await takeSnapshot(store);
    const rules = { languages: LANGUAGES, config: {} };
    const [base, candidate] = [
      treeOf(store, await store.files(head)),
      treeOf(store, await store.files(commit)),
    ];
    const { changes } = await splitChange(store, head, commit, rules);
    const findUses = useFinder(store, commit, candidate, rules);
    const findings = await findUnusedCode(changes, {
      parser: new SourceParser(LANGUAGES),
      base,
      candidate,
      findUses,
    });
    return findings.map(({ name }) => name);
  }

  const ORDERS = 'export const listOrders = () => [];\n';
  const MOUNTS = "import { listOrders } from './routes/orders.js';\nserve(listOrders);\n";
  const APP = { 'package.json': '{"private":true}', 'src/app.js': MOUNTS, 'src/routes/orders.js': ORDERS };
  const FUNCTION = {
    'src/routes/orders.js': `${ORDERS}export function countOrders() { return 0; }\n`,
    'test/orders.test.js': "import { countOrders } from '../src/routes/orders.js';\n",
  };
  const ROUTER = {
    'src/routes/refunds.js': "const router = Router();\nrouter.get('/', () => []);\nexport default router;\n",
    'test/refunds.test.js': "import router from '../src/routes/refunds.js';\n",
  };
  const SHOP = { 'shop/cli.py': 'def main():\n    pass\n' };
  const GO_OLD = 'package tax\n\nfunc init() {}\n';
  const python = (head = '') => ({
    'shop/tax.py': `${head}def levy(n):\n    return n\n`,
    'tests/test_tax.py': 'from shop.tax import levy\n',
  });
  const go = (folder: string) => ({
    [`${folder}/tax.go`]: 'package tax\n\nfunc Levy() {}\n',
    [`${folder}/tax_test.go`]: 'package tax\n\nvar _ = Levy\n',
  });
  const rust = {
    'src/tax.rs':
      'pub fn levy() {}\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn runs() { super::levy(); }\n}\n',
  };
  const cli = (more: string) => ({ 'cli.py': `parser.add_argument("--path")\n${more}\nremove(args.path)\n` });
  const DRY_RUN = 'parser.add_argument("--dry-run", action="store_true")';
  const commander = (more: string) => ({
    'cli.js': `program.option('--path <p>')${more};\nremove(options.path);\n`,
  });

  test.each<[string, Files, Files, string]>([
    ['a function that only its test calls', APP, FUNCTION, 'countOrders'],
    [
      'one that is imported and never called',
      APP,
      { ...FUNCTION, 'src/app.js': MOUNTS.replace('{ ', '{ countOrders, ') },
      'countOrders',
    ],
    ['a router that is never mounted', APP, ROUTER, 'refunds'],
    ['a function of a Python application', SHOP, python(), 'levy'],
    ['an export of an internal Go package', { 'internal/tax/old.go': GO_OLD }, go('internal/tax'), 'Levy'],
    ['a function of a Rust program', { 'src/main.rs': 'fn main() {}\n' }, rust, 'levy'],
    ['an option of argparse', cli(''), cli(DRY_RUN), '--dry-run'],
    ['an option of Commander', commander(''), commander(".option('-n, --dry-run')"), '--dry-run'],
  ])('is found in %s', async (_, before, after, name) => {
    expect(await unused(before, after)).toEqual([name]);
  });

  test.each<[string, Files, Files]>([
    [
      'a function that the program calls',
      APP,
      { ...FUNCTION, 'src/app.js': `${MOUNTS}serve(countOrders);\n` },
    ],
    [
      'one that a file of settings names',
      APP,
      { ...FUNCTION, 'serverless.yml': 'handler: orders.countOrders\n' },
    ],
    [
      'one of a module that is taken whole',
      { ...APP, 'src/all.js': "import * as all from './routes/orders.js';\n" },
      FUNCTION,
    ],
    [
      'the exports of a published package',
      { ...APP, 'package.json': '{"name":"till"}' },
      { ...FUNCTION, ...ROUTER },
    ],
    [
      'code beside old code that nothing names',
      { ...APP, 'src/app.js': 'mountFolder();\n' },
      { ...FUNCTION, ...ROUTER },
    ],
    ['a decorated function', SHOP, python('@app.route("/")\n')],
    ['a Python library', { ...SHOP, 'pyproject.toml': '[build-system]\n' }, python()],
    ['a Go library', { 'tax/old.go': GO_OLD }, go('tax')],
    ['the first code of a project', {}, python()],
    ['a Rust library', { 'src/lib.rs': 'pub mod tax;\npub fn old() {}\n' }, rust],
    ['an option that is read', cli(''), cli(`${DRY_RUN}\nprint(args.dry_run)`)],
    ['options that are handed on whole', cli(''), cli(`${DRY_RUN}\nrun(**vars(args))`)],
  ])('is not found in %s', async (_, before, after) => {
    expect(await unused(before, after)).toEqual([]);
  });
});

describe('the gate', () => {
  test('names a module that is only mocked, and evidence that is only the calls of a mock', async () => {
    const { json } = await check(
      {},
      {
        'src/due.js': 'exports.isDue = (age) => age < 30;\n',
        'src/remind.js':
          "const due = require('./due.js');\nexports.remind = (age, send) => {\n  if (due.isDue(age)) send('hello');\n};\n",
        'test/remind.test.js': `${HEAD}test('reminds', (t) => {
  t.mock.method(require('../src/due.js'), 'isDue', () => true);
  const send = t.mock.fn();
  require('../src/remind.js').remind(1, send);
  assert.equal(send.mock.callCount(), 1);
});\n`,
      },
    );
    expect(json.counts).toEqual({ checked: 1, onlyRun: 0, neverRun: 1, notExamined: 0 });
    expect(json.summary).toContain(
      'The tests only mock the changed code in src/due.js. The evidence is only the calls that a mock received.',
    );
  });

  test("warns of a new test that skips itself, and of one that the project's script leaves out", async () => {
    const script = { 'package.json': '{"scripts":{"test":"node --test test/half.test.js"}}' };
    const skips =
      "test('needs a key', (t) => {\n  if (!process.env.NO_SUCH_KEY) return t.skip();\n  require('node:assert').fail();\n});\n";
    const { json } = await check(
      { ...script, ...HOLLOW_TEST },
      { ...FIX, ...REAL_TEST, 'test/half.test.js': HOLLOW_TEST['test/half.test.js'] + skips },
    );
    expect(json).toMatchObject({
      state: 'backed',
      findings: [
        { kind: 'test-not-run', name: 'needs a key', message: expect.stringContaining('is skipped') },
        { kind: 'test-not-run', file: 'test/whole.test.js' },
      ],
    });
  });

  test('warns of a test in a new folder that the script leaves out, unless it looks like a suite of its own', async () => {
    const script = { 'package.json': '{"scripts":{"test":"node --test test/*.test.js"}}' };
    const source = REAL_TEST['test/whole.test.js'].replace('stops at the whole', 'is left out');
    const { json } = await check(
      { ...script, ...HOLLOW_TEST },
      { ...FIX, ...REAL_TEST, 'src/percent.test.js': source, 'e2e/percent.test.js': source },
    );
    expect(json.findings).toMatchObject([{ kind: 'test-not-run', file: 'src/percent.test.js' }]);
  });

  test('runs the tests after a change of dependencies, and passes only if they do', async () => {
    const manifest = (version: string) => ({
      'package.json': JSON.stringify({
        scripts: { test: 'node --test' },
        devDependencies: { lodash: version },
      }),
    });
    expect(await check({ ...manifest('1'), ...HOLLOW_TEST }, manifest('2'))).toMatchObject({
      status: 0,
      json: { command: 'npm test', summary: expect.stringContaining('only dependencies changed') },
    });
    expect(await check({ ...manifest('1'), ...HOLLOW_TEST, ...FAILING_TEST }, manifest('2'))).toMatchObject({
      status: 3,
      json: { summary: expect.stringContaining('the change of dependencies may be the cause') },
    });
  });

  describe('in a large suite', () => {
    // These count towards its size, and the script runs none of them.
    const LARGE = {
      ...Object.fromEntries(
        Array.from({ length: 61 }, (_, at) => [`e2e/${at}.test.js`, 'run(); // Old words.\n']),
      ),
      'package.json': '{"scripts":{"test":"node --test test/*.test.js"}}',
    };

    test('runs the changed tests first, also when a comment changed in another test file', async () => {
      const { json } = await check(LARGE, {
        ...FIX,
        ...REAL_TEST,
        'e2e/7.test.js': 'run(); // New words.\n',
      });
      expect(json).toMatchObject({ outcome: 'passed', command: 'npm test -- test/whole.test.js' });
    });

    test('goes on to all the tests while a part is open', async () => {
      const { json } = await check(LARGE, {
        ...FIX,
        ...REAL_TEST,
        'src/more.js': 'exports.more = (n) => n + 1;\n',
      });
      expect(json.parts).toMatchObject([
        { name: 'more', state: 'never-run' },
        { name: 'percent', state: 'checked' },
      ]);
    });
  });

  test.skipIf(process.platform === 'win32')(
    'prints the verdicts that it has when it is interrupted',
    async () => {
      const project = await agentProject();
      // The test hangs only when `twice` is emptied or gives a wrong result, so the examination can't end first.
      project.write({
        'src/twice.js': 'exports.twice = (n) => 2 * n;\n',
        'test/twice.test.js': `${HEAD}const { twice } = require('../src/twice.js');\ntest('doubles', () => {\n  while (twice(2) !== 4);\n});\n`,
      });
      const gate = spawn(process.execPath, [CLI, 'check', '--offline', '--json'], {
        cwd: project.root,
        env: project.env,
      });
      gate.stderr.on(
        'data',
        (progress) => !gate.killed && String(progress).includes('Trying the tests') && gate.kill('SIGTERM'),
      );
      const [output, [status]] = await Promise.all([text(gate.stdout), once(gate, 'close')]);
      expect({ status, ...JSON.parse(output) }).toMatchObject({
        status: 3,
        outcome: 'undecided',
        tests: [{ name: 'doubles', verdict: 'new-api' }],
        summary: expect.stringContaining('The gate was interrupted'),
      });
    },
  );
});

test('a helper that was moved out of an old function is checked by the old tests', async () => {
  const half = (body: string) => `exports.half = function (n) {\n  return ${body};\n};\n`;
  const tests = `${HEAD}test('halves', () => assert.equal(require('../src/half.js').half(4), 2));\n`;
  const { json } = await check(
    { 'src/half.js': half('n / 2'), 'test/halves.test.js': tests },
    {
      ...FIX,
      ...REAL_TEST,
      'src/half.js': `function share(n, of) {\n  return n / of;\n}\n${half('share(n, 2)')}`,
    },
  );
  expect(json.parts).toContainEqual(expect.objectContaining({ name: 'share', state: 'checked' }));
});
