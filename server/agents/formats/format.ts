// This folder is part of the launcher's fast path, so it imports nothing but small modules of Node.js.

export type AgentId = 'claude' | 'cursor' | 'codex' | 'copilot' | 'gemini' | 'cline' | 'opencode';

/** Where a hook is installed, if not in the project's settings. `subfolders` serves connected projects only. */
export const HOOK_ORIGINS = ['user', 'plugin', 'subfolders'] as const;
export type HookOrigin = (typeof HOOK_ORIGINS)[number];

export type Payload = Record<string, unknown>;

export interface BeforeCommand {
  kind: 'before-command';
  lines: string[];
}

export interface AfterCommand {
  kind: 'after-command';
  lines: string[];
  /** As a shell would give it (endings.ts). Absent where the agent reports none. */
  exitCode?: number;
  /** Milliseconds. */
  duration?: number;
  /** What it printed, where the agent reports that. */
  output?: string;
  /** The agent has left it running in the background. */
  isRunning?: boolean;
  /** The name under which the agent will report its end. */
  backgroundId?: string;
  /** Names the shell that ran it, if that shell keeps its variables for later commands. */
  lastingShell?: string;
}

/** Work in the background has ended. It comes as a prompt, but is not the user's. */
export interface Notice {
  kind: 'notice';
  ended: { backgroundId: string; exitCode?: number }[];
}

export interface Stop {
  kind: 'stop';
  /** How often hooks have made the agent go on; a huge number where it says only that one just did. */
  continuations: number;
  lastMessage?: string;
}

export type Action =
  | { kind: 'prompt'; text: string }
  | BeforeCommand
  | AfterCommand
  | Notice
  | { kind: 'edit'; files: string[] }
  | Stop
  /** The start or end of any other tool, which can still carry a late verdict. */
  | { kind: 'other' };

/** One hook call, in terms that are the same for every agent. It must survive being sent as JSON. */
export interface HookCall {
  action: Action;
  session: string;
  cwd: string;
  /** Whether a `tell` in answer to this call reaches the model. */
  isHeard: boolean;
}

/** One state of a repository's code. */
export interface CodeVersion {
  root: string;
  code: string;
}

export interface Reply {
  /** `ask` is a warning where the agent can't ask its user. `notify` is for the user alone. */
  kind: 'notify' | 'tell' | 'ask' | 'deny' | 'hold';
  text: string;
  /** If it has to wait, it is told only while this is the code. */
  about?: CodeVersion;
}

export interface HookFormat {
  id: AgentId;
  /** Nothing for an event that is none of our concern. */
  read(payload: Payload): HookCall | undefined;
  write(reply: Reply, payload: Payload): object;
  /** What says "go on", where printing nothing does not. It never grants a permission. */
  silence?: object;
  /** A command's folder, where that is costly to find. */
  directoryOf?(payload: Payload): string | undefined;
  /** What the agent said last, where its stop does not carry that. */
  lastMessageOf?(payload: Payload): Promise<string | undefined> | string | undefined;
  /** A stop hook can show the user a message without holding the agent. */
  notifiesUser?: boolean;
  /** Lines of JSON to print before the answer. */
  prefaceOf?(reply: Reply, payload: Payload): object[];
  /** The agent ends its turn whatever its stop hook answers. */
  ignoresHold?: boolean;
  /** The agent does not wait for its prompt's hook. */
  outrunsPrompt?: boolean;
}
