#!/usr/bin/env node
// An agent calls its hooks around every tool, and most calls are answered here with nothing more loaded.
import { isAgentId } from '../agents/formats';
import { HOOK_ORIGINS, type Action } from '../agents/formats/format';
import { isIdleLine } from '../agents/idle-lines';
import { serveHook } from '../agents/stdio';

const args = process.argv.slice(2);
const [command, agent, ...others] = args;
const origin = HOOK_ORIGINS.find((each) => others.join(' ') === `--via ${each}`);

/** The commands that run all day. */
const FREQUENT = ['check', 'deps', 'replay', 'status'];

/** A command that only writes files needs the same code as an edit. */
const useOf = (action: Action): string =>
  action.kind === 'after-command' && action.lines.every(isIdleLine) ? 'edit' : action.kind;

const program = async (use?: string): Promise<typeof import('./program')> =>
  (await import('./load-program')).loadProgram(use);

if (command === 'hook' && isAgentId(agent) && (others.length === 0 || origin)) {
  let responder: ReturnType<typeof import('./program').loadResponder> | undefined;
  const load = (use: string): NonNullable<typeof responder> =>
    (responder ??= program(use).then(({ loadResponder }) => loadResponder()));
  void serveHook(
    { agent, origin },
    {
      respond: async (request) => (await load(useOf(request.call.action))).respond(request),
      codeAt: async (root, wanted) => (await load('mail')).codeAt(root, wanted),
    },
  );
} else {
  const isVerbose = args.includes('--verbose');
  if (isVerbose) process.setSourceMapsEnabled(true);
  void program(isVerbose ? undefined : FREQUENT.find((name) => name === command)).then(({ runCommand }) =>
    runCommand(args),
  );
}
