// Plays a run that mini-swe-agent recorded, as if its model were at work.
import path from 'node:path';
import * as z from 'zod/mini';
import { findBarrier } from '../platform/barrier';
import { UserError } from '../platform/errors';
import { parseJson, readText, remove } from '../platform/files';
import { toPosix } from '../platform/paths';
import type { ShellResult } from '../platform/process';
import type { Channel } from './capture/channel';
import type { Checkout } from './checkout';
import { runIsolated } from './shell';

const trajectorySchema = z.object({
  messages: z.array(z.object({ role: z.string(), content: z.unknown() })),
});
const ACTION = /```(?:bash|mswea_bash_command)\s*\n([^]*?)\n```/g;
const SUBMISSION = /\b(COMPLETE_TASK_AND_SUBMIT|MINI_SWE_AGENT)_FINAL_OUTPUT\b/;
/** Where SWE-bench's images hold the project. */
const RECORDED_ROOT = /(?<![\w./-])\/testbed\b/g;
/** The recording agent's own limit for a command on SWE-bench. */
const LONGEST_COMMAND = 60_000;

/** The commands that ran. The agent runs none from an answer that holds several. */
function commandsIn(file: string): string[] {
  const trajectory = trajectorySchema.safeParse(parseJson(readText(file))).data;
  const commands = (trajectory?.messages ?? []).flatMap(({ role, content }) => {
    const [action, ...others] =
      role === 'assistant' && typeof content === 'string' ? content.matchAll(ACTION) : [];
    return action?.[1] && others.length === 0 && !SUBMISSION.test(action[1]) ? action[1] : [];
  });
  if (commands.length === 0)
    throw new UserError(`${file} is missing, or is no mini-swe-agent run with commands in it.`);
  return commands;
}

/** The commands were written for a throwaway container, so they run behind the barrier and can write only to the checkout. */
export async function playRecorded(
  file: string,
  checkout: Checkout,
  channel: Channel,
  budget: number,
): Promise<ShellResult> {
  const { root: cwd, env, site } = checkout;
  const commands = commandsIn(file);
  if (!(await findBarrier(env)))
    throw new UserError('Recorded commands are played only in isolation, and this system has no barrier.');
  const temporary = path.join(site.folder, 'recorded');
  const started = performance.now();
  const isLate = (): boolean => performance.now() - started > budget;
  remove(temporary);
  for (const command of commands) {
    if (isLate()) break;
    site.signal.throwIfAborted();
    const line = command.replace(RECORDED_ROOT, () => toPosix(cwd));
    const run = { script: line, cwd, env, deadline: LONGEST_COMMAND, signal: site.signal };
    const { exitCode = 124 } = await runIsolated(run, temporary);
    await channel.ask({ moment: 'end', line, cwd, exitCode });
  }
  return { exitCode: 0, timedOut: isLate(), output: '', duration: performance.now() - started };
}
