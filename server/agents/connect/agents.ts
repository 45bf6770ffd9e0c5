import path from 'node:path';
import { traitsOf } from '../../platform/system';
import type { AgentId } from '../formats/format';
import { stopLimitOf } from '../hooks/deadline';
import type { HookCommand, Host } from '../../platform/launcher-script';
import { opencodePlugin } from './opencode-plugin';
import type { HookSettings } from './settings';

/** Seconds allowed for every hook but the stop's. */
const LIMIT = 30;

interface AgentFiles {
  label: string;
  /** What the user must know or do for this agent. */
  notes: string[];
  /** What starts it. */
  program: string;
  /** The files for one project, from its root. */
  files: string[];
  /** The one of `files` that teams commit. It gets no hook on Windows, where the command names a user's folder. */
  sharedFile?: string;
  /** The folder of the user's own settings. That it exists also shows that the agent is here. */
  userFolder(host: Host): string;
  /** The files for every project, from `userFolder`. */
  userFiles: string[];
  /** It reads a project's settings only when it is started at the root. */
  missesSubfolders?: boolean;
}

/** We add entries to each file, or else write it whole. */
export type AgentSetup = AgentFiles &
  (
    | { settings(command: HookCommand): HookSettings }
    | { script(command: string, host: Host): string; windowsEnding?: string }
  );

export const scriptNote = (agent: AgentId): string =>
  `Written by "probative init ${agent}", and removed by its --undo.`;

const CLINE_EVENTS = ['TaskStart', 'UserPromptSubmit', 'PreToolUse', 'PostToolUse', 'TaskComplete'];

const inHome =
  (folder: string, variable = '') =>
  ({ env, home }: Host): string =>
    env[variable] || path.join(home, folder);

function group(command: string, timeout: number, matcher?: string): object {
  return { ...(matcher && { matcher }), hooks: [{ type: 'command', command, timeout }] };
}

export const AGENT_SETUPS: Record<AgentId, AgentSetup> = {
  claude: {
    label: 'Claude Code',
    notes: ['Start a new Claude Code session, or review the hooks with /hooks.'],
    program: 'claude',
    // Started in a subfolder, it reads only the second. A hook that both hold runs once.
    files: ['.claude/settings.json', '.claude/settings.local.json'],
    sharedFile: '.claude/settings.json',
    userFolder: inHome('.claude', 'CLAUDE_CONFIG_DIR'),
    userFiles: ['settings.json'],
    settings: ({ own: command }) => ({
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
    program: 'cursor',
    files: ['.cursor/hooks.json'],
    userFolder: inHome('.cursor'),
    userFiles: ['hooks.json'],
    settings: ({ own: command }) => ({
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
    program: 'codex',
    files: ['.codex/hooks.json'],
    userFolder: inHome('.codex', 'CODEX_HOME'),
    userFiles: ['hooks.json'],
    settings: ({ own: command }) => ({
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
    program: 'copilot',
    files: ['.github/hooks/probative.json'],
    userFolder: inHome('.copilot', 'COPILOT_HOME'),
    userFiles: ['hooks/probative.json'],
    // Copilot refuses a tool whose hook fails, so the file holds a line for each system.
    settings({ posix, powershell }) {
      const entry = { type: 'command', command: posix, powershell, timeout: LIMIT };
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
    program: 'gemini',
    files: ['.gemini/settings.json'],
    userFolder: ({ env, home }) => path.join(env.GEMINI_CLI_HOME || home, '.gemini'),
    userFiles: ['settings.json'],
    missesSubfolders: true,
    // Its limits are in milliseconds.
    settings: ({ own: command }) => ({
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
    program: 'cline',
    files: CLINE_EVENTS.map((event) => `.clinerules/hooks/${event}`),
    userFolder: inHome('Documents/Cline'),
    userFiles: CLINE_EVENTS.map((event) => `Hooks/${event}`),
    windowsEnding: '.ps1',
    script: (command, { platform }) =>
      traitsOf(platform).isWindows
        ? `# ${scriptNote('cline')}\n$input | ${command}\n`
        : `#!/bin/sh\n# ${scriptNote('cline')}\nexec ${command}\n`,
  },
  opencode: {
    label: 'OpenCode',
    notes: ['Start a new OpenCode session. "opencode run" ends before a hold can reach it.'],
    program: 'opencode',
    files: ['.opencode/plugins/probative.js'],
    userFolder: ({ env, home }) => path.join(env.XDG_CONFIG_HOME || path.join(home, '.config'), 'opencode'),
    userFiles: ['plugins/probative.js'],
    script: (command) => `// ${scriptNote('opencode')}\n${opencodePlugin(command)}`,
  },
};
