// After any sequence of edits, runs, commits and gate calls, every surface gives the same answer about the change.
// SEED=3 RUNS=20 plays other sequences, and shrinks one that fails.
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { agentProject } from '../support/agent-project';
import { startLanguageServer } from '../support/lsp';
import { CLI } from '../support/scratch';

const [SOURCE, PIN] = ['src/scale.js', 'test/pin.test.js'];
const testOf = (title: string, input: number, result: number) =>
  `require('node:test')('${title}', () => require('node:assert').equal(require('../src/scale.js').scale(${input}), ${result}));\n`;

/** The code multiplies by `factor`. One test expects the factor `pinned`, or checks nothing of it if that is 0. */
const filesOf = (factor: number, pinned: number) => ({
  [SOURCE]: `exports.scale = (n) => n * ${factor};\n`,
  [PIN]: testOf('pins the factor', pinned ? 10 : 0, pinned * 10),
});

const STEPS = [
  'fix',
  'fix and pin',
  'unpin',
  'suite',
  'subset',
  'replay',
  'gate',
  'commit',
  'branch',
] as const;
type Step = (typeof STEPS)[number];

async function play(steps: Step[]) {
  let [factor, pinned, committedFactor] = [2, 2, 2];
  const project = await agentProject({
    ...filesOf(factor, pinned),
    'test/zero.test.js': testOf('keeps zero', 0, 0),
  });
  const editor = await startLanguageServer([project.root], project.env);
  const mcp = new Client({ name: 'test', version: '1' });
  const env = project.env as Record<string, string>;
  await mcp.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: project.root, env }),
  );
  onTestFinished(() => mcp.close());
  const passes = () => pinned === 0 || pinned === factor;
  const run = async (line: string, isPassing: boolean) =>
    (await editor.startCommand(line))(isPassing ? 0 : 1);
  const answerOf = ({ outcome, state, summary }: Record<string, unknown>) => ({ outcome, state, summary });

  for (const [at, step] of steps.entries()) {
    if (step === 'fix' || step === 'fix and pin') factor += 1;
    if (step === 'fix and pin' || step === 'unpin') pinned = step === 'unpin' ? 0 : factor;
    project.write(filesOf(factor, pinned));
    if (step === 'suite') await run('node --test', passes());
    if (step === 'subset') await run('node --test test/zero.test.js', true);
    if (step === 'replay') await project.cli(['replay', '--', 'node --test']);
    if (step === 'branch') project.sh(`git switch -qc topic-${at}`);
    if (step === 'commit') project.sh('git commit -qam change --allow-empty');
    if (step === 'commit') committedFactor = factor;
    const gate = step === 'gate' ? (await project.cli(['check', '--offline', '--json'])).json : undefined;
    await editor.written(SOURCE, PIN, '.git/HEAD');
    await editor.idle();

    const stop = { hook_event_name: 'Stop', session_id: `step-${at}`, cwd: project.root };
    const [{ json: status }, tool, hook, { projects }] = await Promise.all([
      project.cli(['status', '--json']),
      mcp.callTool({ name: 'change_status', arguments: {} }, undefined, { timeout: 200_000 }),
      project.cli(['hook', 'claude'], JSON.stringify(stop)),
      editor.ask('probative/projects'),
    ]);
    const said = `After ${steps.slice(0, at + 1).join(', ')}`;
    const answer = answerOf(status);
    expect(answerOf(tool.structuredContent as Record<string, unknown>), said).toEqual(answer);
    // The editor says nothing until a check has been recorded.
    const { account } = projects[0];
    if (status.checks.length > 0)
      expect(answerOf({ ...account, summary: account.text }), said).toEqual(answer);
    if (gate)
      expect(answerOf(gate), said).toEqual({
        ...answer,
        summary: [status.summary, status.next].join(' ').trim(),
      });
    // A new session answers for the code that is not committed.
    expect(hook.json?.decision === 'block', said).toBe(
      factor !== committedFactor && status.outcome !== 'passed',
    );
    if (status.state === 'backed') expect(pinned, said).toBe(factor);
    if (step === 'suite' && !passes()) expect(status.state, said).toBe('failing');
  }
}

test('the gate, status, the stop hook, MCP and the language server agree', { timeout: 900_000 }, async () => {
  const sequences = fc.array(fc.constantFrom(...STEPS), { minLength: 1, maxLength: 10, size: 'max' });
  await fc.assert(fc.asyncProperty(sequences, play), {
    seed: Number(process.env.SEED ?? 7),
    numRuns: Number(process.env.RUNS ?? 4),
    endOnFailure: !process.env.SEED,
    examples: [[['branch', 'fix and pin', 'replay', 'suite', 'commit', 'fix', 'subset', 'unpin', 'gate']]],
  });
});
