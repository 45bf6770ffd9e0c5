import { appendFileSync } from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { formatOfCaller } from '../../server/agents/formats';
import type { AgentId, Payload, Reply } from '../../server/agents/formats/format';
import { isIdleLine, needsNoPreparation } from '../../server/agents/idle-lines';
import { scratchFolder, writeFiles } from '../support/scratch';
import { DIALECTS } from '../support/scripted-agents';

type Name = keyof typeof DIALECTS;
const ROOT = path.resolve('/project');

function received(name: Name, event: object) {
  const payload: Payload = { ...DIALECTS[name].common(ROOT, 'one'), ...event };
  const format = formatOfCaller(DIALECTS[name].hook as AgentId, payload);
  return { format, payload, call: format.read(payload) };
}

describe.each(Object.keys(DIALECTS) as Name[])('%s', (name) => {
  const dialect = DIALECTS[name];

  test('is read', () => {
    const actionOf = (event: object) => received(name, event).call?.action;
    expect(received(name, dialect.prompt('Hi')).call).toMatchObject({
      session: 'one',
      cwd: ROOT,
      action: { text: 'Hi' },
    });
    expect(actionOf(dialect.before('npm test'))).toEqual({ kind: 'before-command', lines: ['npm test'] });
    expect(actionOf(dialect.edit('a.js', ROOT))).toEqual({
      kind: 'edit',
      files: [expect.stringMatching(/a\.js$/)],
    });
    const reportsStatus = !['codex', 'copilotInEditor', 'cline'].includes(name);
    for (const exitCode of [0, 2])
      expect(actionOf(dialect.after('npm test', exitCode))).toMatchObject(
        reportsStatus ? { exitCode } : expect.not.objectContaining({ exitCode: expect.any(Number) }),
      );
  });

  test('takes a field of the wrong type for an absent one', () => {
    const event = dialect.after('npm test', 0);
    for (const key of Object.keys({ ...dialect.common(ROOT, 'one'), ...event }))
      for (const value of [null, 7, [], {}, '{'])
        expect(() => received(name, { ...event, [key]: value })).not.toThrow();
  });
});

const inner = (hookEventName: string, fields: object) => ({
  hookSpecificOutput: { hookEventName, ...fields },
});
const denial = { permissionDecision: 'deny', permissionDecisionReason: 'why' };
const block = { decision: 'block', reason: 'why' };
const context = { additionalContext: 'why' };

test.each<[Name, Reply['kind'], object]>([
  ['claude', 'deny', inner('PreToolUse', denial)],
  ['claude', 'ask', inner('PreToolUse', { ...denial, permissionDecision: 'ask', ...context })],
  ['claude', 'tell', inner('PostToolUse', context)],
  ['claude', 'hold', block],
  ['codex', 'deny', inner('PreToolUse', denial)],
  ['codex', 'ask', inner('PreToolUse', context)],
  ['codex', 'hold', block],
  ['copilotCli', 'deny', { ...denial, ...inner('PreToolUse', denial) }],
  ['copilotCli', 'tell', { ...context, ...inner('PostToolUse', context) }],
  ['copilotCli', 'hold', { ...block, ...inner('Stop', block) }],
  ['cursor', 'ask', { permission: 'ask', user_message: 'why', agent_message: 'why' }],
  ['cursor', 'tell', { additional_context: 'why' }],
  ['cursor', 'hold', { followup_message: 'why' }],
  ['gemini', 'deny', { decision: 'deny', reason: 'why' }],
  ['gemini', 'tell', inner('AfterTool', context)],
  ['gemini', 'ask', { systemMessage: 'why' }],
  ['cline', 'ask', { cancel: false, contextModification: 'why' }],
  ['cline', 'deny', { cancel: true, errorMessage: 'why', contextModification: 'why' }],
])('%s gets exactly its own keys for %s', (name, kind, expected) => {
  const { before, after, stop } = DIALECTS[name];
  const { format, payload } = received(
    name,
    { deny: before('x'), ask: before('x'), tell: after('x', 0), hold: stop(false) }[kind],
  );
  expect(format.write({ kind, text: 'why' }, payload)).toEqual(expected);
});

const traceback = (...files: string[]) =>
  `Traceback (most recent call last):\n${files.map((file) => `  File "${file}", line 1\n    import x\n`).join('')}ModuleNotFoundError: No module named 'x'`;
const clineResult = (result: string) => ({
  postToolUse: { toolName: 'execute_command', parameters: { command: 'x' }, result, success: true },
});
const cursorFailure = { hook_event_name: 'postToolUseFailure', failure_type: 'error' };

test.each<[number | undefined, Name, object]>([
  [130, 'claude', { error: 'Exit code 1', is_interrupt: true }],
  [130, 'claude', { error: 'Command timed out after 2m 0s' }],
  [130, 'claude', { error: 'Exit code 2\n!!!!!! KeyboardInterrupt !!!!!!\n1 passed in 3s' }],
  [130, 'codex', { tool_response: 'command timed out after 10000 milliseconds\n# tests 2' }],
  [130, 'codex', { tool_response: 'Wall time: 3 seconds\naborted by user' }],
  [130, 'copilotInEditor', { tool_response: 'tests/test_a.py ..^C\n' }],
  [130, 'copilotInEditor', { tool_response: 'Note: Command timed out after 5000ms.' }],
  [130, 'cursor', { ...cursorFailure, failure_type: 'timeout' }],
  [130, 'cursor', { ...cursorFailure, is_interrupt: true }],
  [130, 'gemini', { tool_response: { llmContent: 'Output: ok\nSignal: 2' } }],
  [130, 'cline', clineResult('Command timed out after 30000ms')],
  [127, 'claude', { error: 'Exit code 1\n/env/bin/python: No module named pytest' }],
  [127, 'claude', { error: 'Exit code 1\nnpm error Missing script: "test"' }],
  [127, 'claude', { error: `Exit code 1\n${traceback('runtests.py')}` }],
  [1, 'claude', { error: `Exit code 1\n${traceback('runtests.py', 'app/cart.py')}` }],
  [127, 'codex', { tool_response: 'error: no such command: `nextest`' }],
  [1, 'claude', { error: 'Exit code 1\nsh: 1: convert: not found\nnot ok 1 - resizes' }],
  [1, 'claude', { error: "Exit code 1\nE   ModuleNotFoundError: No module named 'app'" }],
  [1, 'cursor', cursorFailure],
  [undefined, 'codex', { tool_response: '✔ command timed out is reported\n' }],
])('the status is %s when %s reports %j', (exitCode, name, ending) => {
  expect(received(name, { ...DIALECTS[name].after('x', 1), ...ending }).call?.action).toMatchObject({
    exitCode,
  });
});

test('OpenCode gives no status to a command that it has ended', () => {
  const payload = { event: 'after', tool: 'bash', args: { command: 'x' }, exit: null };
  expect(formatOfCaller('opencode', payload).read(payload)?.action).toMatchObject({ exitCode: 130 });
});

test('only some agents keep a shell from command to command', () => {
  const keeps = (name: Name) =>
    Reflect.get(received(name, DIALECTS[name].after('x', 0)).call!.action, 'lastingShell');
  expect((Object.keys(DIALECTS) as Name[]).filter(keeps)).toEqual([
    'copilotInEditor',
    'copilotCli',
    'cursor',
    'cline',
  ]);
});

test("Cursor's last message is read from its transcript", () => {
  const folder = scratchFolder();
  const said = (role: string, text: string) =>
    JSON.stringify({ role, message: { content: [{ type: 'text', text }] } });
  writeFiles(folder, {
    'log.jsonl': [said('assistant', 'First.'), said('assistant', 'Shall I?'), said('user', 'No.')].join('\n'),
  });
  const payload = { transcript_path: path.join(folder, 'log.jsonl') };
  expect(formatOfCaller('cursor', payload).lastMessageOf?.(payload)).toBe('Shall I?');
});

test("Copilot CLI's last message is read once its transcript has caught up with the stop", async () => {
  const [earlier, timestamp] = ['2027-01-04T10:00:00.000Z', '2027-01-04T10:00:00.300Z'];
  const payload = {
    transcript_path: path.join(scratchFolder(), 'events.jsonl'),
    stop_reason: 'end_turn',
    timestamp,
  };
  const endTurn = (content: string, at: string) =>
    [
      { type: 'assistant.message', data: { content } },
      { type: 'hook.start', data: { hookType: 'agentStop' }, timestamp: at },
    ].forEach((event) => appendFileSync(payload.transcript_path, `${JSON.stringify(event)}\n`));
  endTurn('All tests pass.', earlier);
  const message = formatOfCaller('copilot', payload).lastMessageOf?.(payload);
  setTimeout(() => endTurn('Shall I?', timestamp));
  expect(await message).toBe('Shall I?');
});

const clineRun = (parameters: object) => ({
  hookName: 'PreToolUse',
  preToolUse: { toolName: 'run_commands', parameters },
});

test.each<[string, Name, object, object | undefined]>([
  [
    'an interrupted command',
    'claude',
    { ...DIALECTS.claude.after('x', 0), tool_response: { interrupted: true } },
    { exitCode: 130 },
  ],
  [
    'a background command',
    'claude',
    { ...DIALECTS.claude.after('x', 0), tool_response: { backgroundTaskId: 'b' } },
    { isRunning: true },
  ],
  [
    'a timeout',
    'gemini',
    {
      ...DIALECTS.gemini.after('x', 0),
      tool_response: { llmContent: 'Command was automatically cancelled' },
    },
    { exitCode: 130 },
  ],
  [
    'a command that VS Code has left running',
    'copilotInEditor',
    {
      ...DIALECTS.copilotInEditor.after('x', 0),
      tool_response: 'Note: This terminal execution was moved to the background using the ID 1\nok',
    },
    { isRunning: true },
  ],
  ['a stop by the user', 'cursor', { ...DIALECTS.cursor.stop(false), status: 'aborted' }, undefined],
  [
    'several commands',
    'cline',
    clineRun({ commands: '["a",{"command":"b","args":["c d"]}]' }),
    { lines: ['a', "b 'c d'"] },
  ],
  ['a single command', 'cline', clineRun({ command: '[ -f a ] && b' }), { lines: ['[ -f a ] && b'] }],
])('%s of %s', (_what, name, event, expected) => {
  expect(received(name, event).call?.action).toEqual(expected && expect.objectContaining(expected));
});

test("Codex's working directory is found in its transcript", () => {
  const folder = scratchFolder();
  const call = {
    type: 'function_call',
    call_id: 'call_1',
    arguments: '{"cmd":"npm test","workdir":"/project/app"}',
  };
  writeFiles(folder, { 'rollout.jsonl': `${JSON.stringify({ type: 'response_item', payload: call })}\n` });
  const directoryIn = (file: string) => {
    const { format, payload } = received('codex', {
      ...DIALECTS.codex.after('npm test', 0),
      transcript_path: path.join(folder, file),
    });
    return format.directoryOf?.(payload);
  };
  expect([directoryIn('rollout.jsonl'), directoryIn('gone.jsonl')]).toEqual(['/project/app', undefined]);
});

test.each([
  'git status && git diff | head -50',
  'find . -name "*.py" -print0 | xargs -0 grep -l symbols',
  'grep -rn "npm test|pytest" src 2>&1',
  "git commit -m 'Fix; npm test passes'",
  "cat > a.js <<'EOF'\nnpm install x\nEOF",
])('%j is idle', (line) => expect(isIdleLine(line)).toBe(true));

test.each([
  'npm test',
  'cd app && pytest',
  'ls; ./run.sh',
  'echo "$(npm i x)"',
  'echo `npm i x`',
  'cat <(npm test)',
  'A=1 npm test',
  "ls # it's\nnpm test # it's",
  'find . -exec npm test ;',
  'ls test | xargs node --test',
  'ls test | xargs -I cat node cat',
  "cat > a.js <<'EOF' && npm test\nx\nEOF",
  "cat > a.js <<'EOF'\nx\nEOF\nnode --test",
])('%j is not', (line) => expect(isIdleLine(line)).toBe(false));

test.for([
  ["cat > try.py <<'EOF'\nprint(1)\nEOF\npython try.py", true],
  ['python test_fix.py && node -e "0"', true],
  ['python try.py; rm try.py', false],
  ['cd app && python try.py', false],
  ['python try.py && pip install six', false],
  ['python tests/runtests.py', false],
] as const)('whether %j may start without a look at it: %s', ([line, isPlain]) =>
  expect(needsNoPreparation(line)).toBe(isPlain),
);
