#!/usr/bin/env node
// CommonJS starts faster than a module, so the entry stays apart from the code it loads.
// An agent calls its hooks around every tool, and most calls are answered here with nothing more loaded.
import { isAgentId } from '../agents/formats';
import { serveHook } from '../agents/stdio';

const args = process.argv.slice(2);
const [command, agent, ...others] = args;

if (command === 'hook' && isAgentId(agent) && others.length === 0) {
  void serveHook(agent, async (request) => {
    const responder = './hook-responder.js';
    const { respond } = (await import(responder)) as typeof import('../agents/workers/hook-responder');
    return respond(request);
  });
} else {
  void import('./main.js').then(({ main }) => main(args));
}
