// What all hooks together cost an agent for each of its commands, on runs that mini-swe-agent recorded.
import { execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import path from 'node:path';

export const usage = 'CLONE BASE:TRAJECTORY.json...';

const CLI = path.resolve(import.meta.dirname, '../../dist/probative.cjs');
/** Bare starts of Node.js for each command. */
const BUDGET = 8;
const ACTION = /```bash\s*\n([^]*?)\n```/g;

function timed(program, args, input = '') {
  const started = performance.now();
  const result = spawnSync(program, args, { input, encoding: 'utf8', maxBuffer: 2 ** 28 });
  return { ...result, time: performance.now() - started };
}

/** Runs inside the barrier, in the checkout. The commands follow each other with no time for a model to think. */
export function play(file) {
  const cwd = process.cwd();
  const hook = (hook_event_name, fields) =>
    timed(
      process.execPath,
      [CLI, 'hook', 'claude'],
      JSON.stringify({ session_id: 'bench', cwd, hook_event_name, ...fields }),
    ).time;
  const answers = JSON.parse(readFileSync(file, 'utf8')).messages.filter(({ role }) => role === 'assistant');
  const lines = answers
    .map(({ content }) => [...content.matchAll(ACTION)])
    .filter(({ length }) => length === 1);
  const bare = [];
  let hooks = hook('UserPromptSubmit', { prompt: 'Fix the bug.' });
  // The last command only submits the patch.
  for (const [[, recorded]] of lines.slice(0, -1)) {
    const call = { tool_name: 'Bash', tool_input: { command: recorded.replaceAll('/testbed', cwd) } };
    hooks += hook('PreToolUse', call);
    const { status, stdout, stderr, time } = timed('timeout', ['60', 'bash', '-c', call.tool_input.command]);
    const ending =
      status === 0
        ? { tool_response: { stdout, stderr } }
        : { error: `Exit code ${status}\n${stdout}${stderr}` };
    hooks += hook(status === 0 ? 'PostToolUse' : 'PostToolUseFailure', {
      ...call,
      ...ending,
      duration_ms: time,
    });
    bare.push(timed(process.execPath, ['-e', '0']).time);
  }
  const stop = hook('Stop', { last_assistant_message: answers.at(-1).content.replace(ACTION, '') });
  const { state, offeredTest } = JSON.parse(timed(process.execPath, [CLI, 'status', '--json']).stdout);
  // A hook that is quick because it drops work would show here.
  const outcome = state + (offeredTest ? ', with an offered test' : '');
  console.log(JSON.stringify({ hooks, stop, bare, outcome }));
}

/** The commands are a model's, so bubblewrap gives them no network, and only a scratch folder to write to. */
function playIsolated(clone, base, trajectory) {
  const scratch = mkdtempSync('/var/tmp/probative-bench-');
  const [project, home, temporary, copy] = ['project', 'home', 'tmp', 'run.json'].map((name) =>
    path.join(scratch, name),
  );
  const own = path.resolve(import.meta.dirname, '../..');
  try {
    [home, temporary].forEach((folder) => mkdirSync(folder));
    copyFileSync(trajectory, copy);
    execFileSync('git', ['clone', '-q', '--shared', '--no-checkout', clone, project]);
    execFileSync('git', ['checkout', '-q', '-B', 'work', base], { cwd: project });
    const barrier = [
      ...['--ro-bind', '/', '/', '--dev', '/dev', '--proc', '/proc', '--bind', scratch, scratch],
      ...['--bind', temporary, '/tmp', '--ro-bind', own, own, '--chdir', project],
      ...['--unshare-net', '--unshare-pid', '--die-with-parent', '--cap-add', 'ALL'],
    ];
    const script = `import(${JSON.stringify(import.meta.url)}).then(({ play }) => play(process.argv[1]))`;
    const env = { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', PAGER: 'cat' };
    return JSON.parse(execFileSync('bwrap', [...barrier, process.execPath, '-e', script, copy], { env }));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Prints one row, and returns the number of bare starts for each command. */
function report(name, runs) {
  const bare = runs.flatMap((each) => each.bare).sort((a, b) => a - b);
  const start = bare[Math.floor(bare.length / 2)];
  const [hooks, stop] = ['hooks', 'stop'].map(
    (part) => runs.reduce((sum, each) => sum + each[part], 0) / bare.length / start,
  );
  const parts = `${hooks.toFixed(1)} before the stop, ${stop.toFixed(1)} at it`;
  console.log(
    `${name}: ${bare.length} commands, each ${(hooks + stop).toFixed(1)} starts of ${start.toFixed(0)} ms (${parts})`,
  );
  return hooks + stop;
}

export function run([clone, ...given]) {
  if (given.length === 0) throw new Error(`Usage: npm run bench -- recorded ${usage}`);
  const runs = given.map((each) => {
    const [base, trajectory] = each.split(/:(.*)/s);
    const played = playIsolated(path.resolve(clone), base, trajectory);
    report(`${path.basename(trajectory)} (${played.outcome})`, [played]);
    return played;
  });
  if (report(`All (budget ${BUDGET})`, runs) > BUDGET) process.exitCode = 1;
}
