// The line that stands in an agent's settings.
import { launcherCommands, type HookCommand, type Host } from '../../platform/launcher-script';
import type { AgentId, HookOrigin } from '../formats/format';

/** Cursor also runs Claude Code's hooks. It blocks a command when the answer is not JSON. */
const READ_BY_CURSOR: AgentId[] = ['claude', 'cursor'];

export function hookCommand(agent: AgentId, host: Host, origin?: HookOrigin): HookCommand {
  const words = `hook ${agent}${origin ? ` --via ${origin}` : ''}`;
  const fallback = READ_BY_CURSOR.includes(agent) ? 'echo {}' : 'true';
  // Copilot hands Claude Code's line to PowerShell on Windows, which has no `sh`, and refuses the tool if that fails.
  return launcherCommands(words, host, { fallback, endsWell: agent === 'claude' });
}

/** Ours in any form, also one written by hand, such as `npx probative hook claude`. */
export function isHookCommand(agent: AgentId, command: string): boolean {
  return new RegExp(String.raw`\bprobative(\.cmd|\.cjs)?['"]? hook ${agent}\b`).test(command);
}
