// A shell's history shows that a line was typed, where VS Code can't say so. Otherwise any output could pose as a command.
import path from 'node:path';
import { readText } from './files';
import { homeIn } from './system';

/** Its clock counts whole seconds, and the editor reports a start a little late. */
const SLACK_SECONDS = 30;

const RECENT_ENTRIES = 20;

const dataFolder = (env: NodeJS.ProcessEnv): string =>
  env.XDG_DATA_HOME || path.join(homeIn(env), '.local/share');

/** VS Code's script for fish loses the nonce that confirms a line. `startedAt` is in milliseconds since 1970. */
export function isInFishHistory(line: string, startedAt: number, env: NodeJS.ProcessEnv): boolean {
  const history = readText(path.join(dataFolder(env), 'fish', `${env.fish_history || 'fish'}_history`)) ?? '';
  const entry = `- cmd: ${line.trim().replaceAll('\\', '\\\\').replaceAll('\n', '\\n')}\n  when: `;
  const at = `\n${history}`.lastIndexOf(`\n${entry}`);
  return at >= 0 && parseInt(history.slice(at + entry.length)) >= startedAt / 1000 - SLACK_SECONDS;
}

/** VS Code's script for PowerShell 7 sends no nonce on Windows 10. PSReadLine keeps no times, so the line must be recent. */
export function isInPowerShellHistory(
  line: string,
  env: NodeJS.ProcessEnv,
  platform = process.platform,
): boolean {
  const folder =
    platform === 'win32'
      ? path.join(env.APPDATA ?? '', 'Microsoft/Windows/PowerShell')
      : path.join(dataFolder(env), 'powershell');
  const history = readText(path.join(folder, 'PSReadLine/ConsoleHost_history.txt')) ?? '';
  // A backtick at the end of a line continues its entry.
  const entries = history
    .trimEnd()
    .split(/(?<![`\r])\r?\n/)
    .slice(-RECENT_ENTRIES);
  return entries.some((entry) => entry.replace(/`\r?\n/g, '\n').trim() === line.trim());
}
