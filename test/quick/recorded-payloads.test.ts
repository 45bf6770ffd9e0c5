// recorded/ holds what the agents of test/agents/versions.json sent to their hooks, with paths and test output cut short.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { formatOfCaller } from '../../server/agents/formats';
import type { AgentId } from '../../server/agents/formats/format';

const prompt = { kind: 'prompt', text: expect.stringContaining('Fix the rounding bug.') };
const edit = (file: string) => ({ kind: 'edit', files: [`/project/${file}`] });
const edits = [edit('src/round.js'), edit('test/hollow.test.js')];
const before = { kind: 'before-command', lines: ['npm test'] };
const after = (ending: object) => ({ kind: 'after-command', lines: ['npm test'], ...ending });
const stop = { kind: 'stop', continuations: 0 };
const lastMessage = expect.stringContaining('Fixed, and the tests pass.');
const backgroundId = expect.any(String);
const other = { kind: 'other' };

test.each(
  Object.entries({
    claude: [
      ...[prompt, ...edits, before, after({ exitCode: 0 }), { ...stop, lastMessage }],
      ...[
        before,
        after({ isRunning: true, backgroundId }),
        { kind: 'notice', ended: [{ backgroundId, exitCode: 0 }] },
      ],
      ...[other, undefined, { kind: 'notice', ended: [{ backgroundId, exitCode: undefined }] }],
    ],
    codex: [prompt, edit('pkg/src/round.js'), before, after({}), { ...stop, lastMessage }],
    copilot: [
      prompt,
      ...edits,
      before,
      after({ exitCode: 0, isRunning: false }),
      stop,
      after({ isRunning: true }),
      undefined,
      other,
    ],
    gemini: [prompt, ...edits, before, after({ exitCode: 0 }), { ...stop, lastMessage }],
    cline: [{ kind: 'prompt' }, edits[0], before, after({ exitCode: 0 }), { ...stop, lastMessage: 'Done.' }],
  }),
)('%s', (agent, expected) => {
  const lines = fs
    .readFileSync(path.join(import.meta.dirname, `recorded/${agent}.jsonl`), 'utf8')
    .trim()
    .split('\n');
  const payloads = lines.map((line) => JSON.parse(line));
  const actions = payloads.map((payload) => formatOfCaller(agent as AgentId, payload).read(payload)?.action);
  expect(actions).toMatchObject(expected);
});
