#!/usr/bin/env node
// An agent calls its hooks around every tool, and most calls are answered here with nothing more loaded.
import { isAgentId } from '../agents/formats';
import { HOOK_ORIGINS, type HookCall } from '../agents/formats/format';
import { isIdleLine } from '../agents/idle-lines';
import { serveHook } from '../agents/stdio';

const args = process.argv.slice(2);
const [command, agent, ...others] = args;
const origin = HOOK_ORIGINS.find((each) => others.join(' ') === `--via ${each}`);

/** The commands that run all day. */
const FREQUENT = ['check', 'deps', 'replay', 'status'];

/** A command that only writes files needs the same code as an edit. */
const useOf = ({ action }: HookCall): string =>
  action.kind === 'after-command' && action.lines.every(isIdleLine) ? 'edit' : action.kind;

const program = async (use?: string): Promise<typeof import('./program')> =>
  (await import('./load-program')).loadProgram(use);

if (command === 'hook' && isAgentId(agent) && (others.length === 0 || origin)) {
  void serveHook({ agent, origin }, async (request) =>
    (await import('../agents/resident/client')).workOfResident(request, async (missing) =>
      (await program(useOf(request.call))).workInOwnProcess(request, missing),
    ),
  );
} else {
  const isVerbose = args.includes('--verbose');
  if (isVerbose) process.setSourceMapsEnabled(true);
  void program(isVerbose ? undefined : FREQUENT.find((name) => name === command)).then(({ runCommand }) =>
    runCommand(args),
  );
}
