import { claude } from './claude';
import { cline } from './cline';
import { codex } from './codex';
import { copilot } from './copilot';
import { cursor } from './cursor';
import type { AgentId, HookFormat, Payload } from './format';
import { gemini } from './gemini';
import { opencode } from './opencode';

const FORMATS: Record<AgentId, HookFormat> = { claude, cursor, codex, copilot, gemini, cline, opencode };

export const AGENT_IDS = Object.keys(FORMATS) as AgentId[];

export function isAgentId(name: string | undefined): name is AgentId {
  return name !== undefined && Object.hasOwn(FORMATS, name);
}

/** Cursor and Copilot also run the hooks in Claude Code's settings, with payloads of their own. */
export function formatOfCaller(hook: AgentId, payload: Payload): HookFormat {
  if (hook !== 'claude') return FORMATS[hook];
  if ('cursor_version' in payload) return cursor;
  return 'timestamp' in payload && !('permission_mode' in payload) ? copilot : claude;
}
