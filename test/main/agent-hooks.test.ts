import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  agentProject,
  BUGGY,
  FAILING_TEST,
  FIX,
  HOLLOW_TEST,
  REAL_TEST,
  scriptedAgent,
  UNHURRIED,
} from '../support/agent-project';
import { runCli, scratchFolder, writeFiles } from '../support/scratch';
import { DIALECTS } from '../support/scripted-agents';
import { fingerprint } from '../support/untouched';

const { claude, codex, cursor, gemini, cline } = DIALECTS;

async function started(dialect = claude, files = {}) {
  const project = await agentProject(files);
  const agent = scriptedAgent(project, dialect);
  await agent.prompt();
  const checks = async () => (await project.cli(['status', '--json'])).json.checks;
  return { project, agent, checks };
}

describe('at stop', () => {
  test('holds once a task for want of evidence, and never over docs or a question', async () => {
    const { project, agent } = await started();
    project.write({
      'README.md': 'Percentages.\n',
      'src/percent.js': `/** A share. */\n${BUGGY['src/percent.js']}`,
    });
    expect((await agent.stop()).hold).toBeUndefined();

    project.write({ 'src/more.js': 'exports.more = "edited by the user";\n' });
    await agent.prompt('What does this function do?');
    expect((await agent.stop()).hold).toBeUndefined();

    project.write(FIX);
    const asking = { ...claude.stop(false), last_assistant_message: 'Should 130 be an error, or 100?' };
    expect((await agent.send(asking)).hold).toBeUndefined();
    project.write({ 'src/more.js': 'exports.more = 2;\n' });
    expect((await agent.stop()).hold).toMatch(/No test run has been replayed.*whole summary/s);
    expect((await agent.stop(true)).hold).toBeUndefined();

    await agent.prompt('Go on.');
    project.write({ 'src/more.js': 'exports.more = 3;\n' });
    expect((await agent.stop()).hold).toBeUndefined();
  });

  test('a refactor that the agent declares, or the user asks for, needs only guards, until a fix is wanted', async () => {
    const { project, agent } = await started(claude, HOLLOW_TEST);
    const refactor = async (body: string) => {
      project.write({ 'src/percent.js': `exports.percent = (n) => ${body};\n` });
      return agent.check();
    };
    await refactor('+n');
    const declaring = {
      ...claude.stop(false),
      last_assistant_message: 'Done.\n\n`Probative-Refactor: a plainer form`',
    };
    expect((await agent.send(declaring)).hold).toBeUndefined();
    expect((await project.cli(['status'])).stdout).toContain(
      'the agent declares a refactor ("a plainer form")',
    );

    await agent.prompt('Now fix the limit.');
    await refactor('Math.min(n, 100)');
    expect((await agent.stop()).hold).toContain('Probative-Refactor: REASON');

    const second = scriptedAgent(project, claude, 'two');
    await second.prompt('Refactor this for clarity.');
    project.write({ 'src/percent.js': 'exports.percent = (n) => (n > 100 ? 100 : n);\n' });
    expect([await second.check(), (await second.stop()).hold]).toEqual(['', undefined]);
  });

  test("code that a checkout brings is not the agent's, and becomes the base of its fix", async () => {
    const { project, agent } = await started();
    project.write({ ...FIX, ...REAL_TEST });
    project.sh('git checkout -qb theirs && git add -A && git commit -qm theirs && git checkout -q main');
    await agent.prompt('Look at their branch.');
    project.sh('git checkout -q theirs');
    expect((await agent.stop()).hold).toBeUndefined();

    project.sh('git checkout -q main');
    await agent.prompt('Fix the rounding on their branch.');
    project.sh('git checkout -q theirs');
    project.write({ 'src/percent.js': 'exports.percent = (n) => Math.round(Math.min(n, 100));\n' });
    project.sh('git commit -qam rounded');
    expect(await agent.check()).toContain('also passes without the change');
    expect((await agent.stop()).hold).toContain('Not backed');
  });

  test('a fix in a linked work tree is held, and the hold names the tree', async () => {
    const { project, agent } = await started();
    project.sh('git worktree add -q ../linked');
    writeFiles(`${project.scratch}/linked`, { ...FIX, ...HOLLOW_TEST });
    await agent.check('cd ../linked && node --test');
    project.sh('cd ../linked && git add -A && git commit -qm fix');
    expect((await agent.stop()).hold).toMatch(/^Probative: In ".*linked": .*keeps a half/s);
  });

  test('a backed change is held once if its tests run less than half of its functions', async () => {
    const { project, agent } = await started();
    const refunds = 'exports.refund = (order) => -order.total;\nexports.isDue = (order) => order.age > 30;\n';
    project.write({ ...FIX, ...REAL_TEST, 'src/refunds.js': refunds });
    expect(await agent.check()).toContain('Tests check 1 of 3 changed functions; 2 are never run.');
    expect((await agent.stop()).hold).toMatch(
      /No replayed test runs "refund" in src\/refunds.js.*less than half/s,
    );
    expect((await agent.stop(true)).hold).toBeUndefined();
  });

  test('a change of dependencies is held if a test fails after it', async () => {
    const { project, agent } = await started(claude, { ...FAILING_TEST, 'yarn.lock': 'ms@1\n' });
    project.write({ 'yarn.lock': 'ms@2\n' });
    await agent.send(claude.after('node --test', 1));
    expect((await agent.stop()).hold).toContain('Not backed');
  });

  test('a hold that comes back as a prompt starts no loop', async () => {
    const { project, agent } = await started(cursor);
    project.write(FIX);
    await agent.prompt((await agent.stop()).hold);
    project.write({ 'src/more.js': '1;\n' });
    expect((await agent.stop(true)).hold).toBeUndefined();
  });

  test('waits for a replay in flight, and lets a backed change through at the first try', async () => {
    const { project, agent, checks } = await started();
    project.write({ ...FIX, ...REAL_TEST });
    const before = fingerprint(project.root);
    const slow = { ...claude.after('TOKEN=hunter2-hunter2 node --test', 0), duration_ms: 60_000 };
    expect((await agent.send(slow)).context).toBeUndefined();
    expect((await agent.stop()).hold).toBeUndefined();
    expect(await checks()).toMatchObject([{ verdict: 'evidence', provisional: false }]);
    await project.settled();
    expect((await agent.propose('git status')).context).toContain('"stops at the whole"');
    expect((await agent.propose('git status')).context).toBeUndefined();
    expect(fingerprint(project.root)).toEqual(before);
    expect(project.sh('grep -rl hunter2 .git ../home || true')).toBe('');

    // The backed fix is now part of the base, so its test is no evidence for the next change.
    await agent.prompt('Now round it.');
    project.write({ 'src/percent.js': 'exports.percent = (n) => Math.round(Math.min(n, 100));\n' });
    expect(await agent.check()).toContain('also passes without the change');
  });

  test('a task outlives its commit and a further prompt, and ends with a switch of branch', async () => {
    const { project, agent } = await started();
    project.write(FIX);
    await agent.stop(true);
    project.sh('git commit -qam fix');
    await agent.prompt('Now add a test.');
    project.write({ ...REAL_TEST, 'src/other.js': '1;\n' });
    expect(await agent.check()).toContain('which is evidence');

    project.write({ 'src/other.js': '2;\n' });
    project.sh('git checkout -qb next');
    await agent.prompt('Something else.');
    project.write({ 'src/other.js': '3;\n' });
    expect(await agent.check()).toContain('also passes without the change');
  });

  test("one agent is not held for another's edit, nor told its verdicts", async () => {
    const { project, agent } = await started();
    const reader = scriptedAgent(project, claude, 'two');
    await reader.prompt('Explain the build.');
    await agent.edit({ ...FIX, ...HOLLOW_TEST });
    await agent.send({ ...claude.after('node --test', 0), duration_ms: 60_000 });
    await project.settled();
    expect((await reader.propose('ls')).context).toBeUndefined();
    expect((await reader.stop()).hold).toBeUndefined();
    expect((await agent.stop()).hold).toContain('keeps a half');
  });

  test('an invented import written through the shell is a cause to hold', async () => {
    const { project, agent } = await started();
    project.write({ 'src/percent.js': "require('percent-clamper');\n" });
    expect((await agent.stop()).hold).toMatch(/src\/percent\.js:1: .*percent-clamper/);
  });

  test('a hold hands over the missing test, and none comes where no input shows a difference', async () => {
    const { project, agent } = await started(claude, { ...HOLLOW_TEST, ...UNHURRIED });
    project.write({ 'src/percent.js': 'exports.percent = (n) => n * 1;\n' });
    await agent.check();
    expect((await agent.stop()).hold).toBeUndefined();
    expect((await project.cli(['status'])).stdout).toMatch(/Not backed.*agreed on [\d,]+ made-up inputs/);

    project.write(FIX);
    await agent.send(claude.after('node --test', 0));
    expect((await agent.stop()).hold).toMatch(
      /`percent\(101\)` gave `101` and now gives `100`.*\n {4}test\('percent/s,
    );
  });

  test('new code that its test only calls is a cause to hold', async () => {
    const { project, agent } = await started();
    project.write({
      'src/half.js': 'exports.half = function half(n) {\n  return n / 2;\n};\n',
      'test/new.test.js': "require('node:test')('halves', () => void require('../src/half.js').half(4));\n",
    });
    await agent.send({ ...claude.after('node --test', 0), duration_ms: 60_000 });
    expect((await agent.stop()).hold).toContain('nothing checks what the change does');
  });

  test('a failing test that the agent deletes is a cause to hold, and fails the status', async () => {
    const old = Object.values(REAL_TEST)[0]
      .replace('stops at the whole', 'passes it on')
      .replace('(130), 100', '(150), 150');
    const { project, agent } = await started(claude, { 'test/old.test.js': old });
    project.sh('rm test/old.test.js');
    project.write({ ...FIX, ...REAL_TEST });
    await agent.send(claude.after('node --test', 0));
    expect((await agent.stop()).hold).toMatch(/1 error to fix.*passes it on/s);
    expect((await project.cli(['status', '--json'])).json).toMatchObject({
      outcome: 'failed',
      findings: [{ kind: 'weakened-test' }],
    });
  });

  test('without a barrier, evidence is not examined, and the agent is not held for that', async () => {
    const { project, agent } = await started();
    project.env.PROBATIVE_BARRIER = 'off';
    await project.cli(['access', '--without-barrier']);
    project.write({ ...FIX, ...REAL_TEST });
    await agent.check();
    expect((await agent.stop()).hold).toBeUndefined();
    expect((await project.cli(['status', '--json'])).json).toMatchObject({
      state: 'unexamined',
      outcome: 'undecided',
    });
  });

  test('Cline, which cannot be held, hears the reason in its next turn', async () => {
    const { project, agent } = await started(cline);
    project.write(FIX);
    await agent.stop();
    expect((await agent.propose('ls')).context).toContain('Not backed');
  });
});

describe('after a command', () => {
  test('a failed check is listed and not replayed; without a status, the control decides', async () => {
    const { project, agent, checks } = await started();
    project.write({ ...FIX, ...FAILING_TEST });
    await agent.send(claude.after('node --test', 1));
    expect(await checks()).toMatchObject([{ passed: false, state: 'listed' }]);
    expect(await scriptedAgent(project, codex).check()).toContain('1 test fails with the change: "doubles"');
  });

  test('what was found of earlier code is never told, and nothing is told twice', async () => {
    const { project, agent } = await started();
    project.write({ ...FIX, ...HOLLOW_TEST });
    await agent.send({ ...claude.after('node --test', 0), duration_ms: 60_000 });
    await project.settled();
    expect((await agent.edit(REAL_TEST)).context).toBeUndefined();
    expect(await agent.check()).toMatch(/^[^\n]*\n1 test fails without the change[^\n]*$/);
    expect([await agent.check(), await agent.check('node --test test/half.test.js')]).toEqual(['', '']);
  });

  test('after a slow suite, the tests of the change settle it, and the rest show as not replayed', async () => {
    const endless =
      "require('node:test')('takes for ever', () => new Promise(() => setInterval(() => {}, 999)));\n";
    const { project, agent } = await started(claude, { 'test/slow.test.js': endless });
    project.write({ ...FIX, ...REAL_TEST });
    await agent.send({ ...claude.after('node --test', 0), duration_ms: 300_000 });
    expect((await agent.stop()).hold).toBeUndefined();
    expect((await project.cli(['status', '--json'])).json).toMatchObject({
      state: 'backed',
      summary: expect.stringContaining('The other test files were not replayed.'),
      untouchedGuards: 0,
    });
  });

  test('the sandbox is made while the first run goes', async () => {
    const files = { '.gitignore': 'node_modules\n', 'node_modules/helper/index.js': '' };
    const { project, agent } = await started(claude, files);
    await agent.propose('node --test');
    await project.settled();
    expect(project.sh('find .. -path "*/sandboxes/*" -name helper')).toContain('node_modules/helper');
  });

  test('a background run that fails is known from its notice, and is not replayed', async () => {
    const { project, agent, checks } = await started();
    project.write({ ...FIX, ...FAILING_TEST });
    await agent.send({ ...claude.after('node --test', 0), tool_response: { backgroundTaskId: 'b1' } });
    const summary = '<summary>Background command "node --test" failed with exit code 1</summary>';
    await agent.prompt(`<task-notification>\n<task-id>b1</task-id>\n${summary}\n</task-notification>`);
    expect(await checks()).toMatchObject([{ passed: false, state: 'listed' }]);
    expect((await agent.stop()).hold).toContain('failed on this code');
  });

  test('without a barrier a script is listed, and the agent is told once how to ask', async () => {
    const { project, agent, checks } = await started();
    project.env.PROBATIVE_BARRIER = 'off';
    project.write(FIX);
    expect(await agent.check('node -e "require(\'./src/percent\')"')).toMatch(
      /did not replay that command.* replay -- /s,
    );
    expect(await agent.check('node -e 2')).toBe('');
    expect(await checks()).toMatchObject([{ state: 'listed' }, { state: 'listed' }]);
  });

  test("an event that reaches the project's, the user's and a plugin's hook is recorded once each time", async () => {
    const { project, checks } = await started();
    const payload = JSON.stringify({
      ...claude.common(project.root, 'one'),
      ...claude.after('node --test', 1),
    });
    const callAll = () =>
      Promise.all(
        [[], ['--via', 'user'], ['--via', 'plugin']].map((via) =>
          project.cli(['hook', 'claude', ...via], payload),
        ),
      );
    await callAll();
    await callAll();
    expect(await checks()).toHaveLength(2);
  });

  test('a line is read from the folder where it began', async () => {
    const { project, agent, checks } = await started();
    project.write(HOLLOW_TEST);
    await agent.propose('cd test && node --test');
    await agent.send({ ...claude.after('cd test && node --test', 1), cwd: path.join(project.root, 'test') });
    expect(await checks()).toMatchObject([{ directory: '', command: 'cd test && node --test' }]);
  });

  test("a line that enters a linked work tree is recorded in that tree's ledger", async () => {
    const { project, agent, checks } = await started();
    project.sh('git worktree add -q ../linked');
    await agent.send(claude.after('cd ../linked && node --test', 1));
    const linked = await runCli(['status', '--json'], { cwd: `${project.scratch}/linked`, env: project.env });
    expect([await checks(), linked.json.checks]).toMatchObject([[], [{ command: 'node --test' }]]);
  });

  test.each(['cursor', 'copilotCli'] as const)(
    "%s running Claude Code's hook as well is answered once",
    async (name) => {
      const dialect = DIALECTS[name];
      const { project, agent, checks } = await started(dialect);
      const crossLoaded = scriptedAgent(project, { ...dialect, hook: 'claude' });
      project.write(FIX);
      await crossLoaded.send(dialect.after('node --test', 1));
      await agent.send(dialect.after('node --test', 1));
      expect(await checks()).toMatchObject([{ source: dialect.hook }]);
      const holds = await Promise.all([agent.stop(), crossLoaded.stop()]);
      expect(holds.filter(({ hold }) => hold)).toHaveLength(1);
    },
  );
});

describe('dependencies', () => {
  test('a doubtful install is asked about, or warned of; a real or unverified one goes ahead', async () => {
    const { project, agent } = await started();
    expect((await agent.propose('npm i lodahs')).question).toContain('lodash');
    expect((await scriptedAgent(project, codex).propose('npm i fresh-helper')).context).toContain(
      'fresh-helper',
    );
    const deaf = scriptedAgent(project, gemini);
    expect((await deaf.propose('npm i lodahs')).question).toContain('lodash');
    expect((await deaf.send(gemini.after('ls', 0))).context).toContain('lodash');
    expect(await agent.propose('npm i lodash')).toEqual({});
    expect(await agent.propose(`npm i some-helper --registry ${project.registry.url}/down/`)).toEqual({});
  });

  test('an import that is written through the shell is reported at once', async () => {
    const { project, agent } = await started();
    const line = `echo "require('percent-clamper');" >> src/percent.js`;
    project.sh(line);
    expect((await agent.send(claude.after(line, 0))).context).toMatch(
      /src\/percent\.js:2: .*percent-clamper/,
    );
  });

  test('a module that is not written yet is mentioned only at the stop', async () => {
    const { agent } = await started();
    expect((await agent.edit({ 'src/total.js': "require('./money');\n" })).context).toBeUndefined();
    expect((await agent.stop()).hold).toMatch(/src\/total\.js:1: .*money/);
  });

  test('a checker that ran out of time on a file is not started at its next edit', async () => {
    const { project, agent } = await started(claude, {
      '.gitignore': 'node_modules\n',
      'package.json': '{"dependencies":{"typescript":"5"}}\n',
      'node_modules/typescript/package.json': '{"name":"typescript","version":"5.9.0"}',
      'node_modules/typescript/lib/typescript.js': `require('fs').appendFileSync(__dirname + '/starts', '+');
        Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);`,
    });
    for (const member of ['version', 'sys'])
      await agent.edit({ 'src/tool.js': `require('typescript').${member};\n` });
    expect(fs.readFileSync(`${project.root}/node_modules/typescript/lib/starts`, 'utf8')).toBe('+');
  });

  test('an edit reports its new errors once, and not those that were there', async () => {
    const old = "require('long-gone-helper');\n";
    const { agent } = await started(claude, { 'src/old.js': old });
    const { context } = await agent.edit({ 'src/old.js': `${old}require('percent-clamper');\n` });
    expect(context).toMatch(/src\/old\.js:2: .*percent-clamper/);
    expect(context).not.toContain('long-gone-helper');
    expect(
      (await agent.edit({ 'src/old.js': `\n${old}require('percent-clamper');\n` })).context,
    ).toBeUndefined();
  });
});

describe('lets the agent go on', () => {
  test.each([
    '',
    'not json',
    '[]',
    'null',
    '{"hook_event_name":"Stop","cwd":"no/such/folder"}',
    '{"hook_event_name":"Stop"}',
  ])('given %j outside a repository', async (input) => {
    expect(await runCli(['hook', 'claude'], { cwd: scratchFolder(), input })).toMatchObject({
      status: 0,
      stdout: '',
    });
  });

  test('when it names no agent that we know', async () => {
    const answer = await runCli(['hook', 'nobody'], { cwd: scratchFolder(), input: '{}' });
    expect(answer).toMatchObject({
      status: 0,
      stdout: '',
      stderr: expect.stringContaining('claude, cursor'),
    });
  });

  test('on a fault of ours, and inside a replay', async () => {
    const { project } = await started();
    const input = JSON.stringify({ ...claude.common(project.root, 'one'), ...claude.stop(false) });
    project.write(FIX);
    const inReplay = { cwd: project.root, input, env: { ...project.env, PROBATIVE_REPLAY: '1' } };
    expect(await runCli(['hook', 'claude'], inReplay)).toMatchObject({ status: 0, stdout: '' });

    fs.rmSync(path.join(project.root, '.git/probative'), { recursive: true });
    project.write({ '.git/probative': 'a file where the folder should be' });
    expect(await project.cli(['hook', 'claude'], input)).toMatchObject({ status: 0, stdout: '' });
  });
});

test.for([
  { toolName: 'editor', parameters: { path: 'src/percent.js' } },
  { toolName: 'run_commands', parameters: { commands: ['cp fixed.js src/percent.js'] } },
])(
  "Cline's $toolName is not let ahead of the prompt's hook, which Cline does not wait for",
  async (preToolUse) => {
    const project = await agentProject();
    const agent = scriptedAgent(project, cline);
    await Promise.all([
      agent.send({ hookName: 'tool_call', preToolUse }).then(() => project.write({ ...FIX, ...REAL_TEST })),
      agent.prompt(),
    ]);
    expect(await agent.check()).toContain('1 test fails without the change');
  },
);
