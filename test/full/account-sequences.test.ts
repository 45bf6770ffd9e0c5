// Random sequences of what a developer does, played on real git and a real language server beside a simple model.
// SEEDS=1,2,3 plays others.
import path from 'node:path';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { expect, onTestFinished, test } from 'vitest';
import type { FileMarks, ProjectState } from '../../server/protocol/messages';
import { AccountModel, type Code } from '../support/account-model';
import { agentProject } from '../support/agent-project';
import { soon, startLanguageServer } from '../support/lsp';
import { CLI } from '../support/scratch';
import { seeded } from '../support/seeded';

const SEEDS = (process.env.SEEDS ?? '7').split(',').map(Number);
const STEPS = 25;
const [SOURCE, PIN] = ['src/scale.js', 'test/pin.test.js'];
const LINES = { suite: 'node --test', subset: 'node --test test/zero.test.js' };

const testOf = (title: string, input: number, result: number) =>
  `const test = require('node:test');\ntest('${title}', () => require('node:assert').equal(require('../src/scale.js').scale(${input}), ${result}));\n`;

const filesOf = ({ factor, pinned }: Code) => ({
  [SOURCE]: `exports.scale = (n) => n * ${factor};\n`,
  [PIN]: testOf('pins the factor', pinned ? 10 : 0, pinned * 10),
});

test.for(SEEDS)('every surface agrees with the model, with seed %i', async (seed) => {
  const random = seeded(seed * 7919);
  const model = new AccountModel();
  const project = await agentProject({
    ...filesOf(model.code),
    'test/zero.test.js': testOf('keeps zero', 0, 0),
  });
  project.sh('git branch other');
  const start = () => startLanguageServer([project.root], project.env);
  let editor = await start();
  const root = editor.uriOf(project.root);
  const state = async (): Promise<ProjectState> => (await editor.ask('probative/projects')).projects[0];
  const mcp = new Client({ name: 'test', version: '1' });
  const env = project.env as Record<string, string>;
  await mcp.connect(
    new StdioClientTransport({ command: process.execPath, args: [CLI, 'mcp'], cwd: project.root, env }),
  );
  onTestFinished(() => mcp.close());

  const recorded = async (act: () => Promise<unknown>) => {
    const checks = async () =>
      JSON.stringify((await state()).checks.map(({ id, reportedAt }) => [id, reportedAt]));
    const before = await checks();
    await act();
    await soon(checks).not.toBe(before);
  };
  const run = (kind: keyof typeof LINES) => () =>
    recorded(async () => (await editor.startCommand(LINES[kind]))(model.run(kind) ? 0 : 1));
  const git = (isPossible: boolean, line: string) => isPossible && project.sh(line);
  const edit = (change: () => Partial<Code>) => () => project.write(filesOf(model.edit(change())));

  const actions = {
    fix: edit(() => ({ factor: random.pick([2, 3, 4].filter((each) => each !== model.code.factor)) })),
    pin: edit(() => ({ pinned: random.pick([model.code.factor, model.code.factor, 0, 2]) })),
    suite: run('suite'),
    subset: run('subset'),
    commit: () => git(model.commit(), 'git commit -qam change'),
    amend: () => git(model.amend(), 'git commit -qa --amend --allow-empty -m amended'),
    stash: () => git(model.stash(), 'git stash -q'),
    unstash: () => git(model.unstash(), 'git stash pop -q'),
    switch: () => git(model.switch(), `git switch -q ${model.branch}`),
    async replayAt() {
      const back = random.below(model.depth + 1);
      model.replayAt(back);
      await recorded(() =>
        editor.ask('probative/replay', { root, target: { command: LINES.suite }, base: `HEAD~${back}` }),
      );
    },
    async restart() {
      await editor.ask('shutdown');
      editor = await start();
      await state();
      model.restart();
    },
  };
  const often = ['fix', 'pin', 'suite', 'suite', 'subset', 'commit'] as const;
  const names = [...often, ...(Object.keys(actions) as (keyof typeof actions)[])];

  const story: string[] = [];
  await actions.suite();
  while (story.length < STEPS) {
    // Those not yet played are favoured, so that a short sequence has them all.
    const unplayed = names.filter((each) => !story.some((played) => played.startsWith(`${each} `)));
    const name = random.pick([...names, ...unplayed, ...unplayed]);
    if ((await actions[name]()) === false) continue;
    story.push(`${name} ${JSON.stringify(model.code)}`);
    await editor.written(SOURCE, PIN);
    const { state: wanted, baseFactor, isPinEvidence, isModified } = model.account();
    const said = `After ${story.join(', ')}`;

    const inEditor = async () => {
      const { account, checks } = await state();
      const marks: FileMarks = await editor.ask('probative/marks', {
        uri: editor.uriOf(path.join(project.root, PIN)),
      });
      return {
        said,
        isBusy: checks.some(({ state }) => state === 'queued' || state === 'replaying'),
        state: account?.state,
        base: project.sh(`git show ${account?.base.commit}:${SOURCE}`),
        gutter: marks.tests.some(({ stale, tests }) => !stale && tests[0].verdict === 'evidence'),
      };
    };
    const base = filesOf({ factor: baseFactor, pinned: 0 })[SOURCE];
    await soon(inEditor).toEqual({ said, isBusy: false, state: wanted, base, gutter: isPinEvidence });

    const stop = { hook_event_name: 'Stop', session_id: `step-${story.length}`, cwd: project.root };
    const [status, tool, hook] = await Promise.all([
      project.cli(['status', '--json']),
      mcp.callTool({ name: 'change_status', arguments: {} }, undefined, { timeout: 200_000 }),
      project.cli(['hook', 'claude'], JSON.stringify(stop)),
    ]);
    expect(
      [status.json.state, (tool.structuredContent as { state: string }).state, hook.json?.decision],
      said,
    ).toEqual([
      wanted,
      wanted,
      isModified && wanted !== 'backed' && wanted !== 'no-change' ? 'block' : undefined,
    ]);
  }
  if (process.env.SEEDS) console.log(story.join('\n'));
});
