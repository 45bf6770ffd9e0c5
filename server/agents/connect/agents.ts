import type { AgentId } from '../formats/format';
import { stopLimitOf } from '../hooks/deadline';
import type { HookSettings } from './settings';

/** Seconds allowed for every hook but the stop's. */
const LIMIT = 30;

interface Described {
  label: string;
  /** What the user must know or do for this agent. */
  notes: string[];
}

/** Paths are from the project's root. */
export type AgentSetup =
  | (Described & { file: string; settings(command: string): HookSettings })
  /** One executable an event, in this folder. */
  | (Described & { folder: string; scripts: string[] });

function group(command: string, timeout: number, matcher?: string): object {
  return { ...(matcher && { matcher }), hooks: [{ type: 'command', command, timeout }] };
}

export const AGENT_SETUPS: Record<AgentId, AgentSetup> = {
  claude: {
    label: 'Claude Code',
    notes: ['Start a new Claude Code session, or review the hooks with /hooks.'],
    file: '.claude/settings.json',
    settings: (command) => ({
      events: {
        UserPromptSubmit: group(command, LIMIT),
        PreToolUse: group(command, LIMIT, 'Bash|PowerShell'),
        PostToolUse: group(command, LIMIT),
        PostToolUseFailure: group(command, LIMIT, 'Bash|PowerShell'),
        Stop: group(command, stopLimitOf('claude')),
      },
    }),
  },
  cursor: {
    label: 'Cursor',
    notes: [],
    file: '.cursor/hooks.json',
    settings: (command) => ({
      header: { version: 1 },
      events: {
        beforeSubmitPrompt: { command, timeout: LIMIT },
        beforeShellExecution: { command, timeout: LIMIT },
        postToolUse: { command, timeout: LIMIT },
        postToolUseFailure: { command, timeout: LIMIT, matcher: 'Shell' },
        afterFileEdit: { command, timeout: LIMIT },
        stop: { command, timeout: stopLimitOf('cursor') },
      },
    }),
  },
  codex: {
    label: 'Codex',
    notes: ['Codex runs a hook only once you trust it: review them with /hooks.'],
    file: '.codex/hooks.json',
    settings: (command) => ({
      events: {
        UserPromptSubmit: group(command, LIMIT),
        PreToolUse: group(command, LIMIT, 'Bash'),
        PostToolUse: group(command, LIMIT),
        Stop: group(command, stopLimitOf('codex')),
      },
    }),
  },
  copilot: {
    label: 'GitHub Copilot',
    notes: ['The one file serves Copilot in VS Code and the Copilot CLI.'],
    file: '.github/hooks/probative.json',
    settings(command) {
      const entry = { type: 'command', command, timeout: LIMIT };
      const stop = { ...entry, timeout: stopLimitOf('copilot') };
      return {
        header: { version: 1 },
        events: {
          UserPromptSubmit: entry,
          PreToolUse: entry,
          PostToolUse: entry,
          PostToolUseFailure: entry,
          Stop: stop,
        },
      };
    },
  },
  gemini: {
    label: 'Gemini CLI',
    notes: ['Start a new Gemini CLI session in a trusted folder.'],
    file: '.gemini/settings.json',
    // Its limits are in milliseconds.
    settings: (command) => ({
      events: {
        BeforeAgent: group(command, LIMIT * 1000),
        BeforeTool: group(command, LIMIT * 1000, 'run_shell_command'),
        AfterTool: group(command, LIMIT * 1000),
        AfterAgent: group(command, stopLimitOf('gemini') * 1000),
      },
    }),
  },
  cline: {
    label: 'Cline',
    notes: [
      'Turn on "Enable Hooks" in Cline\'s settings.',
      'Cline ends its task whatever a hook answers, so the reason for a hold reaches it in its next turn. A denied install ends the turn.',
    ],
    folder: '.clinerules/hooks',
    scripts: ['UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'TaskComplete'],
  },
};
