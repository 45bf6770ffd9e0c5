// The scripts that an agent writes, runs and deletes, as its hooks see them.
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { CheckService } from '../../server/checks/service';
import { Ledger } from '../../server/ledger/ledger';
import { namesIn } from '../../server/platform/files';
import { lockInOrder } from '../../server/platform/lock';
import { findRepository } from '../../server/project/repository';
import { agentProject, FIX, HOLLOW_TEST, REAL_TEST, scriptedAgent } from '../support/agent-project';
import { DIALECTS } from '../support/scripted-agents';
import { needs } from '../support/toolchain';

const { claude } = DIALECTS;
const PATIENCE = { timeout: 100_000 };
const printing = (input: number) =>
  `console.log('percent is', require('./src/percent.js').percent(${input}));\n`;

async function fixed(files = {}) {
  const project = await agentProject(files);
  const agent = scriptedAgent(project, claude);
  await agent.prompt();
  project.write(FIX);
  const stop = async () => {
    const payload = { ...claude.common(project.root, 'one'), ...claude.stop(false) };
    return (await project.cli(['hook', 'claude'], JSON.stringify(payload))).json;
  };
  return { project, agent, stop, status: async () => (await project.cli(['status', '--json'])).json };
}

test('a difference in output is told by a later hook, and outlasts its script but not the next edit', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, stop, status } = await fixed();
  project.write({ 'repro.js': printing(130) });
  expect(await agent.send(claude.after('node repro.js', 0))).toEqual({});
  await project.settled();
  project.sh('rm repro.js');
  expect((await agent.propose('ls')).context).toMatch(
    /before the change:\n {2}"percent is 130".*"percent is 100"/s,
  );
  expect(await stop()).toEqual({ systemMessage: expect.stringContaining('no lasting test covers') });
  expect(await status()).toMatchObject({ state: 'shown', outcome: 'failed', checks: [{ stale: false }] });

  project.write({ 'src/percent.js': 'exports.percent = (n) => Math.min(n, 99);\n' });
  expect((await status()).state).toBe('unchecked');
});

test("the agent's own run before its edit stands for a run on the base, and its output is not stored", async (context) => {
  needs(context, 'unshare -rm true');
  const project = await agentProject();
  const agent = scriptedAgent(project, claude);
  await agent.prompt();
  // It is slow enough to need two runs a side. It fails if the base has run more often than the exit status needs.
  const log = "require('os').tmpdir() + '/runs.log'";
  project.write({
    'repro.js': `const fs = require('fs'), result = require('./src/percent.js').percent(130);
fs.appendFileSync(${log}, result + ' ');
setTimeout(() => console.log(result), 600);
if (result === 100 && fs.readFileSync(${log}, 'utf8').split('130').length > 3) process.exit(1);`,
  });
  await agent.send({ ...claude.after('node repro.js', 0), tool_response: { stdout: '130\nswordfish-42\n' } });
  project.write(FIX);
  expect(await agent.check('node repro.js')).toContain('prints something else');
  expect(project.sh('grep -rl swordfish .git ../home || true')).toBe('');
});

test('a replay that has no verdict yet is cancelled by a run on newer code', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, status } = await fixed();
  await agent.send(claude.after('node -e "setInterval(() => {}, 999)"', 0));
  project.write({ 'src/percent.js': 'exports.percent = (n) => Math.min(n, 99);\n' });
  await agent.check('node -e 0');
  expect((await status()).checks).toMatchObject([{ state: 'done' }, { state: 'cancelled' }]);
});

test('a script that prints the same is called no proof, and one that only reads the source is passed over', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, stop } = await fixed();
  expect(await agent.check(`node -p "fs.readFileSync('src/percent.js', 'utf8')"`)).toBe('');
  project.write({ 'try.js': printing(50) });
  expect(await agent.check('node try.js')).toContain('prints the same with and without the change');
  project.sh('rm try.js');
  expect((await stop()).reason).toMatch(/^(?!.*No test run).*Not backed/s);
});

test('a new file that the code imports is no scratch script, even if it was run by hand', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, status } = await fixed();
  project.write({
    ...REAL_TEST,
    'src/limit.js': 'exports.limit = 100;\n',
    'src/percent.js': "exports.percent = (n) => Math.min(n, require('./limit.js').limit);\n",
  });
  await agent.check('node src/limit.js');
  await agent.check();
  expect((await status()).state).toBe('backed');
  project.write({ 'src/limit.js': 'exports.limit = 7;\n' });
  expect((await status()).state).toBe('unchecked');
});

test("the project's own program, run by hand, shows a change and does not back it", async (context) => {
  needs(context, 'unshare -rm true');
  const { agent, status } = await fixed({
    'package.json': '{"scripts":{"cli":"node cli.js"}}\n',
    'cli.js': "console.log(require('./src/percent.js').percent(Number(process.argv[2])));\n",
  });
  expect(await agent.check('npm run -s cli -- 130')).toMatch(/"130".*"100"/s);
  expect((await status()).state).toBe('shown');
});

test('a test made from the script is offered and not written, and backs the change once it is taken', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, stop, status } = await fixed(HOLLOW_TEST);
  project.write({ 'repro.js': printing(130) });
  expect(await agent.check('node repro.js')).toMatch(/test\/percent-regression\.test\.js.*percent is 100/s);
  project.sh('rm repro.js');
  expect(project.sh('git status --short').trim()).toBe('M src/percent.js');
  expect((await stop()).systemMessage).toContain('prints a test that would last');
  const { file, code } = (await status()).offeredTest;
  project.write({ [file]: code });
  await agent.check();
  expect((await status()).state).toBe('backed');
});

test('of two scripts on one line, the offered test asserts only what its own script prints', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, status } = await fixed(HOLLOW_TEST);
  project.write({
    'check_one.js': printing(130),
    'check_two.js': printing(140).replace('percent is', 'also'),
  });
  await agent.check('node check_one.js && node check_two.js');
  const { code } = (await status()).offeredTest;
  expect([code.includes('percent is 100'), code.includes('also')]).toEqual([true, false]);
});

test('a Python script becomes a test in the style of the tests nearest the change', async (context) => {
  needs(context, 'unshare -rm python3 --version');
  const { project, agent, status } = await fixed({
    'calc.py': 'def half(x):\n    return x // 2\n',
    'tests/__init__.py': '',
    'tests/test_calc.py':
      'import unittest\n\n\nclass Calc(unittest.TestCase):\n    def test_one(self):\n        self.assertEqual(1, 1)\n',
  });
  project.sh('git checkout -q src');
  project.write({ 'calc.py': 'def half(x):\n    return x / 2\n' });
  await agent.check(
    `python3 - <<'EOF'\nfrom calc import *\nif __name__ == "__main__":\n    print(half(3))\nEOF`,
  );
  expect((await status()).offeredTest).toEqual({
    file: 'tests/test_calc_regression.py',
    code: expect.stringMatching(/^from calc import \*$.*unittest\.TestCase.*self\.assertIn\("1\.5", /ms),
  });
});

test.for([
  ['written before the line', { 'repro.js': printing(130) }, 'node repro.js && rm repro.js'],
  ['written by the line', {}, `cat > repro.js <<'EOF'\n${printing(130)}EOF\nnode repro.js; rm -f repro.js`],
] as const)(
  'a script that is %s, which also deletes it, shows the change',
  async ([, files, line], context) => {
    needs(context, 'unshare -rm true');
    const { project, agent, status } = await fixed();
    project.write(files);
    await agent.propose(line);
    project.sh(line);
    expect(await agent.check(line)).toMatch(/"percent is 130".*"percent is 100"/s);
    expect((await status()).state).toBe('shown');
  },
);

test('what a script showed outlasts a new test and the removal of its input', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, status } = await fixed();
  project.write({ 'repro.js': printing(130), 'sample/notes.csv': '130\n' });
  await agent.check('node repro.js');
  project.sh('rm -r repro.js sample');
  project.write(HOLLOW_TEST);
  expect((await status()).state).toBe('shown');
});

test('a deleted draft outdates nothing, nor does a script whose name follows "from" in a sentence', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, status } = await fixed({ 'line.py': '"""Draws a line\nfrom two points."""\n' });
  project.write({ ...REAL_TEST, 'draft.js': 'Math.min(1, 2);\n' });
  await agent.check();
  project.sh('rm draft.js');
  project.write({ 'two.js': printing(2) });
  await agent.check('node two.js');
  expect((await status()).state).toBe('backed');
});

test('a test that was run and then deleted shows the change, and does not back it', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, status } = await fixed(HOLLOW_TEST);
  project.write(REAL_TEST);
  await agent.check('node --test test/whole.test.js');
  project.sh('rm test/whole.test.js');
  expect((await status()).state).toBe('shown');
});

test("the project's own runner counts as replayed although it never reaches the change", async (context) => {
  needs(context, 'unshare -rm true');
  const { agent, status } = await fixed({ 'test.sh': 'true\n' });
  await agent.check('sh test.sh');
  expect((await status()).state).toBe('hollow');
});

test('a helper that only the script imports is there before the change too', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent } = await fixed();
  project.write({
    'sample.js': 'exports.large = 130;\n',
    'repro.js': "console.log(require('./src/percent.js').percent(require('./sample.js').large));\n",
  });
  expect(await agent.check('node repro.js')).toMatch(/"130".*"100"/s);
});

test('a cancelled replay is resumed at the stop if the agent went back to its code', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, stop } = await fixed();
  // The test ends only once this file exists, so its first replay can't have a verdict before it is cancelled.
  const signal = `${project.scratch}/home/go`;
  const waiting = `while (!require('fs').existsSync(${JSON.stringify(signal)}));\n`;
  project.write({ 'test/whole.test.js': waiting + REAL_TEST['test/whole.test.js'] });
  await agent.send(claude.after('node --test', 0));
  project.write(HOLLOW_TEST);
  await agent.check('node --test test/half.test.js');
  project.sh(`rm test/half.test.js && touch '${signal}'`);
  expect(await stop()).toEqual({ systemMessage: expect.stringContaining('1 new test fails without') });
});

test('once a script has shown the change, the stop does not wait for unchanged tests that passed', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, stop } = await fixed({ 'test/endless.test.js': 'setInterval(() => {}, 999);\n' });
  project.write({ 'repro.js': printing(130) });
  // A failure on a draft of the change is no sign that a test fails without the change.
  project.write({ 'src/percent.js': 'exports.percent = () => 0;\n' });
  await agent.send({ ...claude.after('node --test', 1), duration_ms: 5000 });
  project.write(FIX);
  await agent.check('node repro.js');
  await agent.send(claude.after('node --test', 0));
  expect((await stop()).systemMessage).toContain('the old ones are still being replayed');
  // A stop on newer code ends that replay.
  project.write({ 'src/percent.js': 'exports.percent = (n) => Math.min(n, 99);\n' });
  await agent.stop();
});

test('the stop waits for unchanged tests that failed before the change', async (context) => {
  needs(context, 'unshare -rm true');
  const project = await agentProject(REAL_TEST);
  const agent = scriptedAgent(project, claude);
  await agent.prompt();
  project.write({ 'repro.js': printing(130) });
  await agent.check('node repro.js');
  await agent.send({ ...claude.after('node --test', 1), duration_ms: 5000 });
  project.write(FIX);
  await agent.check('node repro.js');
  await agent.send(claude.after('node --test', 0));
  await agent.stop();
  expect((await project.cli(['status', '--json'])).json.state).toBe('backed');
});

test('an edited test goes before scripts that have waited longer, and is examined to its end', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, status } = await fixed();
  const repository = (await findRepository(project.root))!;
  const turns = path.join(repository.stateDir, 'turns');
  const endTurn = await lockInOrder(turns, 0);
  onTestFinished(endTurn);
  const runs = [
    ['node first.js', { ...REAL_TEST, 'first.js': printing(130) }],
    ['node second.js', { 'second.js': printing(120) }],
    ['node --test', {}],
    ['node --test test/whole.test.js', {}],
  ] as const;
  for (const [at, [line, files]] of runs.entries()) {
    project.write(files);
    await agent.send(claude.after(line, 0));
    await expect.poll(() => namesIn(path.join(turns, 'waiting')), PATIENCE).toHaveLength(at + 1);
  }
  endTurn();
  await project.settled();

  const [first, ...others] = new Ledger(repository)
    .checks()
    .toSorted((a, b) => a.reportedAt! - b.reportedAt!);
  expect(first).toMatchObject({ command: 'node --test test/whole.test.js', isExamined: true });
  expect(others.map(({ command }) => command)).toEqual(['node first.js', 'node second.js', 'node --test']);
  expect((await status()).state).toBe('backed');
});

test('a replay of old tests gives way to a new test, and then starts again', async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, status } = await fixed({ 'test/endless.test.js': 'setInterval(() => {}, 999);\n' });
  const stateOfOldTests = async () => (await status()).checks.at(-1).state;
  project.write(REAL_TEST);
  await agent.send(claude.after('node --test test/endless.test.js', 0));
  try {
    await expect.poll(stateOfOldTests, PATIENCE).toBe('replaying');
    await agent.send(claude.after('node --test test/whole.test.js', 0));
    await expect.poll(async () => (await status()).checks[0].verdict, PATIENCE).toBe('evidence');
    await expect.poll(stateOfOldTests, PATIENCE).toBe('replaying');
  } finally {
    new CheckService((await findRepository(project.root))!).cancel();
  }
});

test("the summary names the project's own runner, and not a runner that was missing", async (context) => {
  needs(context, 'unshare -rm true');
  const { project, agent, stop } = await fixed({ 'test.sh': 'true\n' });
  project.write({ 'repro.js': printing(130) });
  await agent.check('node repro.js');
  await agent.send(claude.after('pytest', 127));
  await agent.check('sh test.sh');
  expect((await stop()).systemMessage).toMatch(/^Probative: "sh test.sh" ran after the last edit\./);
});

test('"probative replay" offers the test too', async (context) => {
  needs(context, 'unshare -rm true');
  const { project } = await fixed({ 'test/old.test.js': "require('node:test')('runs', () => {});\n" });
  project.write({ 'repro.js': printing(130) });
  const { json } = await project.cli(['replay', '--json', '--', 'node repro.js']);
  expect(json.offeredTest).toEqual({
    file: 'test/percent-regression.test.js',
    code: expect.stringContaining('percent is 100'),
  });
});
