import { once } from 'node:events';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { createMcpServer } from '../../agents/mcp/server';
import { UserError } from '../../platform/errors';
import { EXIT } from '../command';

export const help = `Usage: probative mcp

Serves tools for agents over the Model Context Protocol, on standard input and output: replay_check,
check_dependencies, change_status and verify_claim. Start it in the project's folder.`;

export async function run(args: string[]): Promise<number> {
  if (args.length > 0) throw new UserError('"probative mcp" takes no arguments.');
  const server = createMcpServer(process.cwd());
  await server.connect(new StdioServerTransport());
  await once(process.stdin, 'end');
  // Closing aborts the calls under way, which ends their tests.
  await server.close();
  return EXIT.ok;
}
