import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';
import manifest from '../../../package.json';
import { claimTool, dependencyTool, existingPath, replayTool, statusTool, type ToolAnswer } from './tools';

const cwd = z.string().optional().describe("A folder of the project. By default the server's own.");

/** What a tool throws, the SDK hands to the model as an error result. */
async function resultOf(answer: Promise<ToolAnswer>): Promise<CallToolResult> {
  const { text, fields } = await answer;
  return { content: [{ type: 'text', text }], structuredContent: { schema: 1, ...fields } };
}

/** The tools for agents. `home` is the folder for calls that name none. */
export function createMcpServer(home: string): McpServer {
  const server = new McpServer({ name: 'probative', version: manifest.version });
  const folderOf = (input: { cwd?: string }): string => existingPath(home, input.cwd);

  server.registerTool(
    'replay_check',
    {
      title: 'Replay a check',
      description:
        'Runs a test command on the working tree and on the code from before the change, both in a copy of the project. A test that fails only without the change is evidence; one that passes on both is a regression guard, and no proof of a fix. Use it before saying that a bug is fixed.',
      inputSchema: {
        command: z.string().min(1).describe('A shell line that runs tests, such as "npm test".'),
        base: z
          .string()
          .min(1)
          .optional()
          .describe('The commit from before the change. By default it is detected.'),
        cwd,
      },
    },
    (input, { signal }) => resultOf(replayTool(folderOf(input), input, signal)),
  );

  server.registerTool(
    'check_dependencies',
    {
      title: 'Check dependencies',
      description:
        "Finds packages, versions, modules, APIs and compiler flags that don't exist, and package names that are near a popular one. It installs and runs nothing. Without paths or text it checks the whole folder.",
      inputSchema: {
        paths: z.array(z.string().min(1)).optional().describe('Files or folders.'),
        text: z.string().optional().describe('An install command, code or Markdown that is in no file yet.'),
        cwd,
      },
      annotations: { readOnlyHint: true },
    },
    (input, { signal }) => resultOf(dependencyTool(folderOf(input), input, signal)),
  );

  server.registerTool(
    'change_status',
    {
      title: 'Status of the change',
      description:
        'Says whether the present change is backed by a test that failed before it, and lists the latest checks with their verdicts. It runs no test.',
      inputSchema: { cwd },
      annotations: { readOnlyHint: true, openWorldHint: false },
    },
    (input) => resultOf(statusTool(folderOf(input))),
  );

  server.registerTool(
    'verify_claim',
    {
      title: 'Verify a claim about tests',
      description:
        'Confirms or refutes, by running the tests, a claim that you are about to make. "triggers": exactly these tests fail without the change. "runs": this one test runs these lines. "passes": these tests, or some check, passed since the last edit.',
      inputSchema: {
        kind: z.enum(['triggers', 'runs', 'passes']),
        tests: z
          .array(z.string().min(1))
          .optional()
          .describe('Full names or titles, each optionally after "FILE::".'),
        lines: z.array(z.string()).optional().describe('For "runs": each is FILE:LINE or FILE:FIRST-LAST.'),
        command: z
          .string()
          .min(1)
          .optional()
          .describe('The line that runs the tests. By default the last check.'),
        cwd,
      },
    },
    (input, { signal }) => resultOf(claimTool(folderOf(input), input, signal)),
  );
  return server;
}
