// The process that does the work of an agent's hooks for one turn. Whatever happens to it, each hook is answered.
import { spawn, type ChildProcess } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { isAlive } from '../../server/platform/process';
import { agentProject, scriptedAgent } from '../support/agent-project';
import { CLI, writeFiles } from '../support/scratch';
import { DIALECTS } from '../support/scripted-agents';

const { claude } = DIALECTS;
const eventually = (look: () => unknown) => expect.poll(look, { timeout: 120_000 });

/** A turn whose resident process is up. Its git notes who called it, and waits while a file names that process. */
async function turn() {
  const project = await agentProject();
  const notes = path.join(project.scratch, 'notes');
  writeFiles(notes, {
    git: `#!/bin/sh
echo $PPID >> '${notes}/callers'
while [ -e '${notes}'/hold-$PPID ]; do touch '${notes}/is-held'; sleep 0.1; done
exec '${project.sh('command -v git').trim()}' "$@"\n`,
  });
  project.env.PATH = notes + path.delimiter + project.env.PATH;
  const agent = scriptedAgent(project, claude);
  let edits = 0;

  /** Adds an invented dependency, expects to hear of it, and gives the process that did the work. */
  async function workerOfNextHook() {
    const name = `invented-${(edits += 1)}`;
    project.write({ 'package.json': JSON.stringify({ dependencies: { [name]: '1.0.0' } }) });
    fs.writeFileSync(path.join(notes, 'callers'), '');
    expect((await agent.send(claude.edit('package.json', project.root))).context).toContain(name);
    return Number.parseInt(fs.readFileSync(path.join(notes, 'callers'), 'utf8'), 10);
  }

  /** A hook's own process has ended by the time that it has answered. */
  async function resident() {
    let pid = 0;
    await eventually(async () => isAlive((pid = await workerOfNextHook()))).toBe(true);
    return pid;
  }

  await agent.prompt();
  // The first clean-up calls git too.
  await project.settled();
  return { project, agent, notes, workerOfNextHook, resident };
}

test('one process does the work of a turn, and ends with it', async () => {
  const { agent, resident } = await turn();
  const pid = await resident();
  expect(await resident()).toBe(pid);
  await eventually(async () => (await agent.stop(), isAlive(pid))).toBe(false);
});

test("a hook with other variables is not served with an earlier hook's", async () => {
  const { project, workerOfNextHook, resident } = await turn();
  const pid = await resident();
  project.env.CHANGED = 'yes';
  expect(await workerOfNextHook()).not.toBe(pid);
  expect(await resident()).not.toBe(pid);
  await eventually(() => isAlive(pid)).toBe(false);
});

test('a hook does its own work when the process is stuck, and replaces one that was killed', async () => {
  const { workerOfNextHook, resident } = await turn();
  const pid = await resident();
  process.kill(pid, 'SIGSTOP');
  try {
    expect(await workerOfNextHook()).not.toBe(pid);
  } finally {
    process.kill(pid, 'SIGKILL');
  }
  expect(await resident()).not.toBe(pid);
});

test('a second hook does not wait for the first, and the work of a hook that is killed ends', async () => {
  const { project, notes, workerOfNextHook, resident } = await turn();
  const pid = await resident();
  const hold = path.join(notes, `hold-${pid}`);
  fs.writeFileSync(hold, '');
  onTestFinished(() => fs.rmSync(hold));
  const payload = JSON.stringify({ ...claude.common(project.root, 'one'), ...claude.prompt('Go on.') });
  let hook: ChildProcess | undefined;
  await eventually(() => {
    // On a busy machine a hook may not wait to be greeted, and then ends by itself.
    if (hook?.exitCode !== null) {
      hook = spawn(process.execPath, [CLI, 'hook', 'claude'], { cwd: project.root, env: project.env });
      hook.stdin!.end(payload);
    }
    return fs.existsSync(path.join(notes, 'is-held'));
  }).toBe(true);

  expect(await workerOfNextHook()).not.toBe(pid);
  hook!.kill('SIGKILL');
  await eventually(() => isAlive(pid)).toBe(false);
});

test('the process ends when its project is removed', async () => {
  const { project, resident } = await turn();
  const pid = await resident();
  fs.rmSync(project.root, { recursive: true });
  await eventually(() => isAlive(pid)).toBe(false);
});
