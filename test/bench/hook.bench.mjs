// What a hook call costs an agent, beside the start of Node.js itself.
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

export const usage = '[ROUNDS]';

const CLI = path.resolve(import.meta.dirname, '../../dist/probative.cjs');
const BUDGET = 1.5;

const tool = (hook_event_name, tool_name, tool_input) => ({ hook_event_name, tool_name, tool_input });
const IDLE_CALLS = {
  'after a read': tool('PostToolUse', 'Read', { file_path: 'a.js' }),
  'before git status': tool('PreToolUse', 'Bash', { command: 'git status | head' }),
  'before a script': tool('PreToolUse', 'Bash', { command: 'python repro.py' }),
  'after grep': tool('PostToolUse', 'Bash', { command: 'grep -rn "a|b" .' }),
};
const WORKING_CALLS = {
  'before a test run': tool('PreToolUse', 'Bash', { command: 'node --test' }),
  'after an edit': tool('PostToolUse', 'Write', { file_path: 'a.js' }),
  'after a script': tool('PostToolUse', 'Bash', { command: 'node a.js' }),
};
/** The prompt starts the resident process, and the stop ends it. */
const ENDS_OF_A_TURN = {
  prompt: { hook_event_name: 'UserPromptSubmit', prompt: 'Hello' },
  'stop, nothing changed': { hook_event_name: 'Stop' },
};

const median = (times) => times.toSorted((a, b) => a - b)[Math.floor(times.length / 2)];

/** The cases take turns, so that a busy machine slows them all alike. */
function medianTimes(cases, rounds, cwd) {
  const times = cases.map(() => []);
  for (let round = 0; round < rounds; round += 1) {
    cases.forEach(({ args, input }, at) => {
      const started = performance.now();
      const { status, stderr } = spawnSync(process.execPath, args, { cwd, input });
      times[at].push(performance.now() - started);
      if (status !== 0 || stderr.length > 0) throw new Error(`The hook failed: ${stderr}`);
    });
  }
  return times.map(median);
}

const caseOf = (call, cwd) => ({
  args: [CLI, 'hook', 'claude'],
  input: JSON.stringify({ session_id: 'bench', cwd, ...call }),
});

function measure(calls, rounds, cwd) {
  const cases = Object.values(calls).map((call) => caseOf(call, cwd));
  const [bare, ...times] = medianTimes([{ args: ['-e', '0'], input: '' }, ...cases], rounds, cwd);
  console.log(`${'node -e 0'.padEnd(24)}${bare.toFixed(1).padStart(7)} ms`);
  return Object.keys(calls).map((name, at) => {
    console.log(
      `${name.padEnd(24)}${times[at].toFixed(1).padStart(7)} ms  ${(times[at] / bare).toFixed(2)}x`,
    );
    return times[at] / bare;
  });
}

export function run([rounds = '60']) {
  const cwd = mkdtempSync(path.join(tmpdir(), 'probative-bench-'));
  try {
    writeFileSync(path.join(cwd, 'a.js'), "require('node:fs');\n");
    const identity = ['-c', 'user.name=Bench', '-c', 'user.email=bench@example.invalid'];
    for (const args of [
      ['init', '-q'],
      ['add', '-A'],
      [...identity, 'commit', '-qm', 'base'],
    ])
      execFileSync('git', args, { cwd });
    console.log(`With nothing to do (budget ${BUDGET}x):`);
    if (measure(IDLE_CALLS, Number(rounds), cwd).some((ratio) => ratio > BUDGET)) process.exitCode = 1;
    console.log('\nWith work to do:');
    medianTimes([caseOf(ENDS_OF_A_TURN.prompt, cwd)], 1, cwd);
    measure(WORKING_CALLS, Math.ceil(Number(rounds) / 3), cwd);
    console.log('\nAt the ends of a turn:');
    measure(ENDS_OF_A_TURN, Math.ceil(Number(rounds) / 3), cwd);
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}
