import { once } from 'node:events';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { createMcpServer } from '../../agents/mcp/server';
import { UserError } from '../../platform/errors';
import { EXIT } from '../command';

export const help = `Usage: probative mcp [FOLDER]

Serves tools for agents over the Model Context Protocol, on standard input and output: replay_check,
check_dependencies, change_status and verify_claim. FOLDER is the project's, and by default the current one.`;

export async function run(args: string[]): Promise<number> {
  if (args.length > 1 || (args[0] && !existsSync(args[0])))
    throw new UserError('"probative mcp" takes at most one argument, the folder of a project.');
  const server = createMcpServer(path.resolve(args[0] ?? ''));
  await server.connect(new StdioServerTransport());
  await once(process.stdin, 'end');
  // Closing aborts the calls under way, which ends their tests.
  await server.close();
  return EXIT.ok;
}
