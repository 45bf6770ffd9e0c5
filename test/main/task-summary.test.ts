import { expect, test } from 'vitest';
import { agentProject, FIX, HOLLOW_TEST, REAL_TEST, scriptedAgent } from '../support/agent-project';
import { DIALECTS } from '../support/scripted-agents';

const { claude } = DIALECTS;

async function started(prompt: string, dialect = claude) {
  const project = await agentProject(HOLLOW_TEST);
  const agent = scriptedAgent(project, dialect);
  await agent.prompt(prompt);
  const stop = (last_assistant_message: string, more = {}) => {
    const payload = {
      ...dialect.common(project.root, 'one'),
      ...dialect.stop(false),
      last_assistant_message,
      ...more,
    };
    return project.cli(['hook', dialect.hook], JSON.stringify(payload));
  };
  return { project, agent, stop };
}

test('a false claim holds the agent once, and the user is then shown the facts, which status keeps', async () => {
  const { project, agent, stop } = await started('Cap *it* with TOKEN=hunter2-hunter2\nSecond line.');
  project.write({ ...FIX, ...REAL_TEST });
  await agent.send(claude.after('npx tsc --noEmit', 2));
  await agent.send(claude.after('npx eslint . | tail', 0));
  await agent.check('node --test test/whole.test.js');
  const message = 'The full suite passes. The type check passes. Lint is clean.';
  const { reason } = (await stop(message)).json;
  expect(reason).toMatch(/"The full suite passes.", but only .* 1 of 2 test files.*type check failed/s);
  expect(reason).not.toContain('Lint is clean');

  const { systemMessage, decision } = (await stop('Capped.')).json;
  expect(decision).toBeUndefined();
  expect(systemMessage).toMatch(
    /^Probative: 1 of 2 test files ran after the last edit. 1 new test fails without the change.\n.*The type check failed \("tsc --noEmit"\). The linter ran, with an unknown result./,
  );
  expect((await project.cli(['status', '--markdown'])).stdout).toContain(
    '#### Task: Cap \\*it\\* with TOKEN=\\[redacted\\]\n\n- 1 of 2 test files ran',
  );
  expect(project.sh('grep -rlE "hunter2|Second line" .git || true')).toBe('');

  await agent.prompt('What does it do?');
  expect((await agent.propose('ls')).context).toBeUndefined();
  expect((await stop('All tests pass.')).stdout).toBe('');
});

test('a run is outdated by an edit to the code, but not by one to a comment', async () => {
  const { project, agent, stop } = await started('Fix it.');
  const answer = async () => (await stop('Lint is clean.', { stop_hook_active: true })).json.systemMessage;
  project.write(FIX);
  await agent.send(claude.after('npx eslint .', 0));
  project.write({ 'src/percent.js': `// A share.\n${FIX['src/percent.js']}` });
  expect(await answer()).not.toContain('The message says');
  project.write({ 'src/percent.js': 'exports.percent = () => 1;\n' });
  expect(await answer()).toContain('the code has changed since the last run of the linter');
  project.write({ 'src/percent.js': 'exports.percent = () => 2;\n' });
  await agent.send(claude.after('make ci', 0));
  expect(await answer()).not.toContain('The message says');
});

test('a clean-up needs only guards, and their verdict does not reach the next task', async () => {
  const { project, agent, stop } = await started('Clean up, same behaviour.');
  project.write({ 'src/percent.js': 'exports.percent = (share) => share;\n' });
  await agent.send(claude.after('node --test', 0));
  expect((await stop('Done.')).json).toEqual({
    systemMessage: expect.stringContaining('declares a refactor'),
  });
  await agent.prompt('Thanks.');
  await project.settled();
  expect((await agent.propose('ls')).context).toBeUndefined();
});

test.for([
  ['codex', {}, ['systemMessage']],
  ['gemini', {}, ['systemMessage']],
  ['copilotInEditor', {}, ['systemMessage']],
  ['copilotCli', { stop_reason: 'end_turn' }, ['type,message', 'systemMessage']],
] as const)('%s gets the summary in the form that it shows', async ([name, more, keys]) => {
  const { project, stop } = await started('Fix it.', DIALECTS[name]);
  project.write(FIX);
  const lines = (await stop('Done.', { ...more, stop_hook_active: true })).stdout.trim().split('\n');
  expect(lines.map((line) => Object.keys(JSON.parse(line)).join())).toEqual(keys);
  expect(lines[0]).toContain('Probative: No test run was seen after the last edit.');
});
