import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { agentProject, FIX, REAL_TEST, scriptedAgent } from '../support/agent-project';
import { scratchFolder } from '../support/scratch';
import { DIALECTS } from '../support/scripted-agents';

const { claude, cursor } = DIALECTS;

/** It is evidence only while STORE names the test store. */
const STORE_TEST = {
  'test/store.test.js': `require('node:test')('stops at the whole', () => {
  if (process.env.STORE?.endsWith('test')) require('node:assert').equal(require('../src/percent.js').percent(130), 100);
});\n`,
};

async function fixing(dialect = claude, files: Record<string, string> = STORE_TEST) {
  const project = await agentProject();
  project.env.XDG_RUNTIME_DIR = scratchFolder();
  const agent = scriptedAgent(project, dialect);
  await agent.prompt();
  project.write({ ...FIX, ...files });
  const ran = (line: string, exitCode = 0) => agent.send(dialect.after(line, exitCode));
  const status = async () => (await project.cli(['status', '--json'])).json;
  return { project, agent, ran, status };
}

test('a new file that the line sources gives its variables to both sides', async () => {
  const settings = { 'db/use.sh': 'export STORE=test NODE_OPTIONS=--no-warnings\n' };
  const { agent } = await fixing(claude, { ...STORE_TEST, ...settings });
  expect(await agent.check('source db/use.sh && node --test')).toMatch(
    /evidence for it: "stops at the whole"/,
  );
});

test('a shell that lasts carries its variables to later checks, until they are unset', async () => {
  const { project, agent, ran, status } = await fixing(cursor);
  const settings = path.join(project.scratch, 'use.sh');
  fs.writeFileSync(settings, 'export STORE=test\n');
  await ran(`source ${settings}`);
  expect(await agent.check()).toMatch(/which is evidence/);
  await ran('unset STORE');
  await agent.check();
  expect((await status()).checks[0].verdict).toBe('guard');
  fs.rmSync(settings);
  await agent.check('node --test test/store.test.js');
  expect((await status()).checks[0]).toMatchObject({
    verdict: 'inconclusive',
    reason: expect.stringContaining('no longer exists'),
  });
});

test('an agent that starts a new shell for each command carries nothing', async () => {
  const { agent, ran } = await fixing(claude);
  await ran('export STORE=test');
  expect(await agent.check()).toMatch(/regression guard/);
});

test.runIf(process.platform === 'linux')(
  'an exported secret reaches the replay, and no lasting file',
  async () => {
    const { project, agent, ran, status } = await fixing(cursor);
    await ran('export STORE=db://me:hunter22@test');
    expect(await agent.check()).toMatch(/which is evidence/);
    const holders = fs
      .readdirSync(project.scratch, { recursive: true, withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map((entry) => path.join(entry.parentPath, entry.name))
      .filter((file) => fs.readFileSync(file, 'utf8').includes('hunter22'));
    expect(holders).toEqual([]);

    project.env.XDG_RUNTIME_DIR = scratchFolder();
    await agent.check('node --test test/store.test.js');
    expect((await status()).checks[0]).toMatchObject({
      verdict: 'inconclusive',
      reason: expect.stringContaining('set a secret'),
    });
  },
);

test('an interrupted run is no failure, and a later pass does not have it replayed', async () => {
  const { agent, ran, status } = await fixing();
  await ran('node --test', 130);
  expect((await status()).state).toBe('unchecked');
  await agent.check('STORE=test node --test');
  expect(await status()).toMatchObject({ state: 'backed', checks: [{}, { state: 'listed' }] });
});

test('a run in the background that the agent stops is not replayed', async () => {
  const { project, agent, status } = await fixing(claude, REAL_TEST);
  const started = claude.after('API_TOKEN=abcdef12 node --test', 0);
  await agent.send({ ...started, tool_response: { backgroundTaskId: 'b1' } });
  await agent.send({ hook_event_name: 'PostToolUse', tool_name: 'TaskStop', tool_input: { task_id: 'b1' } });
  await project.settled();
  expect((await status()).checks).toMatchObject([
    { state: 'listed', reason: expect.stringContaining('interrupted') },
  ]);
});

test('tests in a container are recorded, and the agent learns why they are not replayed', async () => {
  const { agent, status } = await fixing(claude, REAL_TEST);
  expect(await agent.check('docker compose exec -T app node --test')).toMatch(
    /container.*probative replay --/,
  );
  expect((await status()).checks).toMatchObject([{ verdict: 'inconclusive' }]);
});
