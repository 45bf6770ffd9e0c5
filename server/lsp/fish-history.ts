import { homedir } from 'node:os';
import path from 'node:path';
import { readText } from '../platform/files';

/** Its clock counts whole seconds, and the editor reports a start a little late. */
const SLACK_SECONDS = 30;

/**
 * Whether fish has written down that this line was typed. VS Code's script for fish loses the nonce by which a shell
 * vouches for a line, and without that any output could pose as a command. `startedAt` is in milliseconds since 1970.
 */
export function isInFishHistory(line: string, startedAt: number, env: NodeJS.ProcessEnv): boolean {
  const data = env.XDG_DATA_HOME || path.join(env.HOME ?? homedir(), '.local/share');
  const history = readText(path.join(data, 'fish', `${env.fish_history || 'fish'}_history`)) ?? '';
  const entry = `- cmd: ${line.trim().replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}\n  when: `;
  const at = `\n${history}`.lastIndexOf(`\n${entry}`);
  return at >= 0 && parseInt(history.slice(at + entry.length)) >= startedAt / 1000 - SLACK_SECONDS;
}
