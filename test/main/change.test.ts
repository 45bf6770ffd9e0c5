import { describe, expect, test } from 'vitest';
import { splitChange } from '../../server/change/split';
import { currentCode } from '../../server/checks/code-state';
import { CheckService } from '../../server/checks/service';
import { LANGUAGES } from '../../server/languages';
import { openRepository } from '../../server/project/repository';
import { takeSnapshot } from '../../server/project/snapshot';
import { ObjectStore } from '../../server/project/store';
import { scratchRepository } from '../support/scratch';

const storeOf = async (root: string) => new ObjectStore(await openRepository(root));
const testOf = (body: string) => `require('node:test')('t', () => { ${body} });\n`;

async function changesAfter(before: Record<string, string>, edits: Record<string, string>, config = {}) {
  const { root, write } = scratchRepository(before);
  write(edits);
  const store = await storeOf(root);
  const { head, commit } = await takeSnapshot(store);
  return (await splitChange(store, head, commit, { languages: LANGUAGES, config })).changes;
}

describe('the role of a file', () => {
  test.each([
    ['doc/render.js', 'test/a.test.js', "require('../doc/render.js');", 'production'],
    ['tools/search.js', 'src/a.js', "import { find } from '../tools/search';", 'production'],
    ['tools/search.js', 'tools/search.test.js', "require('./search');", 'production'],
    ['scripts/tidy.py', 'tests/test_a.py', 'from scripts import tidy', 'production'],
    ['prompts/system.md', 'src/a.js', "read(join(root, 'prompts', 'system.md'));", 'production'],
    ['prompts/system.md', 'src/a.js', 'read(`prompts/${name}.md`);', 'if read'],
    ['tools/gen/gen.go', 'tools/gen/main_test.go', 'package main', 'if read'],
    ['tools/cli/index.js', 'tools/cli/test/a.js', "require('..');", 'if read'],
    ['README.md', 'test/a.test.js', "read('../README.md');", 'if read'],
    ['README.md', 'src/lib.rs', '#![doc = include_str!("../README.md")]', 'other'],
    ['docs/setup.md', 'src/a.js', "fail('See docs/setup.md', 'https://a.example/docs/setup.md');", 'other'],
    ['src/styles/site.css', 'src/a.js', "import './styles/site.css';", 'other'],
    ['scripts/lib.js', 'scripts/release.js', "require('../scripts/lib.js');", 'other'],
    ['Dockerfile', 'src/a.js', 'f();', 'other'],
  ])('%s, where %s has %s', async (file, user, line, role) => {
    const [change] = await changesAfter({ [file]: 'a\n', [user]: `${line}\n` }, { [file]: 'b\n' });
    expect(change.mayBeRead ? 'if read' : change.side).toBe(role);
  });

  test('only the attributes of the base mark a file as generated', async () => {
    const changes = await changesAfter(
      { '.gitattributes': 'gen/** linguist-generated\ngen/own.js -linguist-generated\n' },
      {
        '.gitattributes': '* linguist-vendored\n',
        'gen/a.js': '',
        'gen/own.js': '',
        'src/template/a.js': '',
      },
    );
    expect(changes.filter(({ isGenerated }) => isGenerated).map(({ path }) => path)).toEqual(['gen/a.js']);
  });

  test('a file whose folder the code names needs a test only if the tests read it', async () => {
    const { cli, write, sh } = scratchRepository({
      'package.json': '{"scripts":{"test":"node --test"}}',
      'prompts/used.md': 'a',
      'prompts/spare.md': 'a',
      'src/load.js': "module.exports = (name) => require('fs').readFileSync(`prompts/${name}.md`);\n",
      'test/a.test.js': testOf("require('../src/load.js')('used');"),
    });
    write({ 'prompts/spare.md': 'b' });
    expect((await cli(['check', '--offline'])).status).toBe(0);
    sh('git checkout -q .');
    write({ 'prompts/used.md': 'b' });
    expect((await cli(['check', '--offline'])).status).toBe(1);
    expect((await cli(['status', '--json'])).json.state).toBe('hollow');
  });

  test('an edit outdates verdicts unless it is to documentation that no code names', async () => {
    const { root, write } = scratchRepository({ 'test/a.test.js': "read('../docs/' + name);\n" });
    const outdates = async (file: string) => {
      const before = (await currentCode(await storeOf(root))).code;
      write({ [file]: 'edited\n' });
      return (await currentCode(await storeOf(root))).code !== before;
    };
    const outdating = [];
    for (const file of ['README.md', 'doc/a.md', 'docs/a.md', 'doc/a.js', 'prompts/a.md'])
      if (await outdates(file)) outdating.push(file);
    expect(outdating).toEqual(['docs/a.md', 'doc/a.js', 'prompts/a.md']);
  });
});

describe('the change that status speaks of', () => {
  const PROJECT = {
    'package.json': '{"scripts":{"test":"node --test"}}',
    'src/a.js': 'exports.a = () => 1;\n',
    'src/b.js': 'exports.b = () => 1;\n',
    'test/old.test.js': testOf("require('../src/b.js').b();"),
  };
  const BACKED = {
    'src/a.js': 'exports.a = () => 2;\n',
    'test/a.test.js': testOf("require('assert').equal(require('../src/a.js').a(), 2);"),
  };
  const HOLLOW = { 'src/b.js': 'exports.b = () => 2;\n' };

  test("is the gate's, after the gate has failed a branch", async () => {
    const { cli, write, sh } = scratchRepository(PROJECT);
    write(HOLLOW);
    sh(
      'git checkout -qb topic && git commit -qam one && echo "exports.c = 3;" >> src/b.js && git commit -qam two',
    );
    expect((await cli(['check', '--offline'])).status).toBe(1);
    expect((await cli(['status', '--json'])).json).toMatchObject({
      state: 'hollow',
      base: sh('git rev-parse main').trim(),
    });
  });

  test('is the second of two fixes that were tested together and committed apart', async () => {
    const { cli, write, sh } = scratchRepository(PROJECT);
    write({ ...BACKED, ...HOLLOW });
    expect((await cli(['replay', '--', 'node --test'])).status).toBe(0);
    sh('git add src/a.js test && git commit -qm one');
    const base = sh('git rev-parse HEAD').trim();
    expect((await cli(['status', '--json'])).json).toMatchObject({ state: 'unchecked', base });
    sh('git commit -qam two');
    expect((await cli(['status', '--json'])).json).toMatchObject({ state: 'unchecked', base });
  });

  test("is the user's last commit after a reload, and not a commit that was cloned", async () => {
    const { root, write, sh, env } = scratchRepository(PROJECT);
    write(HOLLOW);
    sh('git commit -qam fix && git clone -q . ../clone');
    const stateAfterRun = async (cwd: string) => {
      const openedAt = sh('git rev-parse HEAD').trim();
      const service = new CheckService(await openRepository(cwd), { openedAt });
      await service.ended({ line: 'node --test', cwd, env, source: 'terminal', exitCode: 0 });
      await service.idle();
      return (await service.overview()).account.state;
    };
    expect(await stateAfterRun(root)).toBe('hollow');
    expect(await stateAfterRun(sh('cd ../clone && pwd').trim())).toBe('no-change');
  });
});
