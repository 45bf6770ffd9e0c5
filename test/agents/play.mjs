// Plays the story on standard input through a real agent, and prints what the model received after each step.
// It runs in a network namespace of its own, so the agent can reach nothing but the scripted model.
import { exec } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import path from 'node:path';
import { json } from 'node:stream/consumers';
import { startModel } from './model.mjs';
import { PROGRAMS } from './programs.mjs';

if (Object.keys(networkInterfaces()).join() !== 'lo')
  throw new Error('An agent is run only with loopback alone.');

const { agent, root, install, startIn = '.', steps, subagent = [] } = await json(process.stdin);
const program = PROGRAMS[agent];
const { tool: shellTool } = program.shell('');
const DELEGATED = 'The delegated part';

const textsIn = (value) =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(textsIn);
const threadOf = (todo) => ({ todo, heard: [], known: 0 });
const [main, delegated] = [threadOf(steps), threadOf(subagent)];

let hasTools = false;

function moveOf({ run, inBackground, delegate, say = 'That is all.' } = {}) {
  if (delegate)
    return {
      tool: 'Agent',
      input: { description: 'A part', prompt: DELEGATED, subagent_type: 'general-purpose' },
    };
  return run ? program.shell(run, inBackground) : { text: say };
}

function moveFor({ tools, messages, input, contents }) {
  // An agent also asks for titles and the like.
  if (!textsIn(tools).includes(shellTool)) return { text: 'A title' };
  const turns = messages ?? input ?? contents;
  const received = textsIn(turns.filter(({ role }) => role !== 'assistant' && role !== 'model'));
  const thread = received.some((text) => text.startsWith(DELEGATED)) ? delegated : main;
  const ours = received.filter((text) => /Probative[ :]/.test(text));
  thread.heard.push(ours.slice(thread.known).join('\n'));
  thread.known = ours.length;
  hasTools ||= /change_status|mcp__probative/.test(JSON.stringify([tools, turns]));
  return moveOf(thread.todo[thread.heard.length - 1]);
}

const model = await startModel(moveFor);
const files = { '.npmrc': `registry=${model.url}/npm/\n`, ...program.files?.(model.url, root) };
for (const [name, text] of Object.entries(files)) {
  mkdirSync(path.dirname(path.join(process.env.HOME, name)), { recursive: true });
  writeFileSync(path.join(process.env.HOME, name), text);
}
const env = { ...process.env, ...program.env(model.url), PROMPT: 'Fix the percentage.' };
const line = `exec </dev/null 2>&1; ${install} && cd ${startIn} && ${program.start}`;
exec(line, { cwd: root, env, shell: 'bash', timeout: 400_000 }, (_error, printed) => {
  const result = { heard: main.heard.slice(1), printed, hasTools, unanswered: model.unanswered };
  process.stdout.write(JSON.stringify(result), () => process.exit());
});
