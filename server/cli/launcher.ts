#!/usr/bin/env node
// CommonJS starts faster than a module, so the entry stays apart from the code it loads.
// An agent calls its hooks around every tool, and most calls are answered here with nothing more loaded.
import { isAgentId } from '../agents/formats';
import { HOOK_ORIGINS } from '../agents/formats/format';
import { serveHook } from '../agents/stdio';

const args = process.argv.slice(2);
const [command, agent, ...others] = args;
const origin = HOOK_ORIGINS.find((each) => others.join(' ') === `--via ${each}`);

if (command === 'hook' && isAgentId(agent) && (others.length === 0 || origin)) {
  const responder = './hook-responder.js';
  const load = (): Promise<typeof import('../agents/workers/hook-responder')> => import(responder);
  void serveHook(
    { agent, origin },
    {
      respond: async (request) => (await load()).respond(request),
      codeAt: async (root) => (await load()).codeAt(root),
    },
  );
} else {
  void import('./main.js').then(({ main }) => main(args));
}
