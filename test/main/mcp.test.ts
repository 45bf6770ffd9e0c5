import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import { agentProject, FIX, HOLLOW_TEST, REAL_TEST } from '../support/agent-project';
import { CLI } from '../support/scratch';

test('an MCP client replays a check, reads the status and checks dependencies', async () => {
  const project = await agentProject();
  const client = new Client({ name: 'test', version: '1' });
  const env = project.env as Record<string, string>;
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: project.root, env }),
  );
  onTestFinished(() => client.close());
  const call = (name: string, input = {}) =>
    client.callTool({ name, arguments: input }, undefined, { timeout: 200_000 });
  const saying = (text: string) => [{ type: 'text', text: expect.stringContaining(text) }];

  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual([
    'replay_check',
    'check_dependencies',
    'change_status',
    'verify_claim',
  ]);

  project.write({ ...FIX, ...HOLLOW_TEST, ...REAL_TEST });
  expect((await call('change_status')).structuredContent).toMatchObject({ state: 'unchecked', checks: [] });
  expect(await call('replay_check', { command: 'node --test' })).toMatchObject({
    content: saying('"stops at the whole"'),
    structuredContent: {
      verdict: 'evidence',
      tests: [
        { name: 'stops at the whole', verdict: 'evidence' },
        { name: 'keeps a half', verdict: 'guard' },
      ],
    },
  });
  expect((await call('change_status')).structuredContent).toMatchObject({
    state: 'backed',
    checks: [{ source: 'mcp' }],
  });

  expect(
    (await call('verify_claim', { kind: 'triggers', tests: ['keeps a half'] })).structuredContent,
  ).toMatchObject({
    answer: 'refuted',
    triggers: { omitted: [expect.stringContaining('stops at the whole')] },
  });
  expect(await call('verify_claim', { kind: 'runs' })).toMatchObject({
    isError: true,
    content: saying('exactly one'),
  });

  project.write({ 'src/clamp.js': "require('percent-clamper');\n" });
  const checked = await call('check_dependencies', {
    cwd: 'src',
    paths: ['clamp.js'],
    text: 'npm install lodash@9.9.9',
  });
  expect(checked.structuredContent).toMatchObject({
    findings: [
      { kind: 'missing-version', file: '-' },
      { kind: 'missing-package', name: 'percent-clamper', file: 'src/clamp.js' },
    ],
  });

  expect(await call('replay_check', { command: 'git push' })).toMatchObject({
    isError: true,
    content: saying('no check'),
  });
  expect(await call('replay_check', { command: 'node --test', base: 'nope' })).toMatchObject({
    isError: true,
    content: saying('names no commit'),
  });
  expect(await call('change_status', { cwd: 'gone' })).toMatchObject({
    isError: true,
    content: saying('no file or folder'),
  });
});
