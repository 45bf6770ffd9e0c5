import { SYSTEM } from '../../platform/system';
import type { Shell } from '../../protocol/checks';
import { shellNamed } from '../../shell/dialects';
import type { AgentId, Payload } from '../formats/format';

/** These start Bash whatever the user's own shell is, except for Copilot's terminal tool in VS Code. */
const ALWAYS_BASH: AgentId[] = ['gemini', 'copilot'];

/** The shell that an agent ran a line in. No payload says so, but for the name of a PowerShell tool. */
export function shellOf(
  agent: AgentId,
  payload: Payload,
  env: NodeJS.ProcessEnv = process.env,
  system = SYSTEM,
): Shell {
  if (/^powershell$/i.test(String(payload.tool_name ?? payload.toolName))) return 'powershell';
  if (system.isWindows) return agent === 'claude' ? 'bash' : 'powershell';
  const usesOwnShell = !ALWAYS_BASH.includes(agent) || payload.tool_name === 'run_in_terminal';
  return usesOwnShell && shellNamed(env.SHELL) === 'zsh' ? 'zsh' : 'bash';
}
