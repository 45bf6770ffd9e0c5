// What the extension and the language server say to each other, beyond the Language Server Protocol.
import type { AccountBrief, TaskSummary, AccountTest, ShownReport } from './account';
import type { CheckSummary } from './checks';
import type { BaseChoice, Side } from './replay';
import type { HunkState } from './review';

/** The `source` of our diagnostics. */
export const DIAGNOSTIC_SOURCE = 'Probative';

/** The `initializationOptions`. An editor that sends none gets the defaults. */
export interface ServerOptions {
  /** When false, nothing is run, not even git, and the workspace's registry settings are not read. Default: true. */
  trusted?: boolean;
  /** Replay the project's tests each time the saved code changes. Default: false. */
  replayOnSave?: boolean;
}

export interface AgentState {
  id: string;
  label: string;
  /** Its program or its settings are on this machine. */
  found: boolean;
  /** In the project's settings. */
  connected: boolean;
  /** In the user's settings. */
  everywhere: boolean;
  /** When one of its hooks last reached this repository. A plugin shows only here. */
  heardAt?: number;
}

/** A repository that is open in the window, or a folder that lacks one. */
export interface ProjectState {
  /** The URI of its root, spelled as the editor spells it. */
  root: string;
  name: string;
  /** Why nothing can be replayed here, and the next step. */
  problem?: string;
  /** What went wrong last, such as a full disk or a broken probative.json. The checks may be out of date. */
  fault?: string;
  /** Absent until a check has been seen. */
  account?: AccountBrief;
  /** An open document of the code has edits that no check has run. */
  unsaved?: boolean;
  /** Newest first. */
  checks: CheckSummary[];
  /** Checks are replayed without being asked. */
  automatic: boolean;
  /** Present when this system has no barrier: whether the user lets tests be replayed unasked all the same. */
  withoutBarrier?: 'allowed' | 'declined' | 'unasked';
  agents?: AgentState[];
  /** Newest first. */
  tasks?: TaskSummary[];
}

export interface CommandStart {
  /** The same at the command's start and at its end. */
  run: number;
  source: 'terminal' | 'task';
  line: string;
  /** An absolute path. */
  directory: string;
  /** The terminal's shell, or the task's own process. */
  processId?: number;
  /** The shell's program, or the editor's name for it. By default a POSIX one. */
  shell?: string;
  /** The variables that the shell itself reported at its prompt. */
  reported?: Record<string, string | undefined>;
  /** What the editor knows that the terminal adds to its own environment. `null` unsets. */
  variables: Record<string, string | null>;
  /** As in `CommandEnd`. */
  unconfirmed?: boolean;
}

export interface CommandEnd {
  run: number;
  /** Shell integration can know the line better at the end than at the start. */
  line: string;
  exitCode?: number;
  /** The line was read off the screen or came without the shell's nonce, so any program's output could have forged it. */
  unconfirmed?: boolean;
}

export interface CheckId {
  root: string;
  id: string;
}

export type Scope = Exclude<BaseChoice['scope'], 'task' | undefined>;

export interface ReplayOptions {
  /** Makes this the change that every view is about. */
  scope?: Scope;
  base?: string;
  gold?: string;
  /** Files to put on the other side of the split. */
  sides?: Record<string, Side>;
  /** Examine the change for longer than the background does. */
  thorough?: boolean;
}

/**
 * A check that was seen, on its own tree or with `renew` on the present one; a line to run at the root; or the test
 * around a line of a file.
 */
export type ReplayTarget =
  { id: string; renew?: boolean } | { command: string } | { uri: string; line: number };

/** The tests that are declared on one line, which is several for a table of cases. */
export interface TestMark {
  check: CheckId;
  /** In the document as it is now, from 1. */
  line: number;
  tests: AccountTest[];
  base: string;
  stale: boolean;
}

/** Lines of the production change, of which the tests say the same. */
export interface ChangeMark {
  check: CheckId;
  lines: number[];
  state: HunkState;
  label: string;
  reason: string;
  /** The names of the tests that fail without them. */
  backedBy: string[];
  stale: boolean;
}

export interface FileMarks {
  tests: TestMark[];
  changes: ChangeMark[];
}

export interface CommitChoice {
  commit: string;
  subject: string;
  /** Such as "3 days ago". */
  when: string;
  /** `base`: the code from before the present change. `present`: its production code is the working tree's. */
  role?: 'base' | 'present';
}

/** A change to one of an agent's settings files. A file that is absent has no text. */
export interface SettingsEdit {
  file: string;
  before?: string;
  after?: string;
}

/** From the extension, each as its parameters and its result. A refusal's message is fit to show. */
export interface Requests {
  /**
   * Answers once the server has finished all that it was told of: recording, replays, examinations, searches and the
   * checks of open and changed files. It does not wait for other processes, such as an agent's hooks.
   */
  'probative/idle': [object, void];
  /** Answers once the open folders have been looked at. */
  'probative/projects': [object, { projects: ProjectState[] }];
  /** For a check that the account rests on, the tests, hunks and findings are the account's. */
  'probative/report': [CheckId, ShownReport | null];
  /** What to hand to an agent so that it writes the missing test. */
  'probative/requestForTest': [{ root: string }, string];
  /** Always about the present code. `id` may name a check of that code, whose base is then used. */
  'probative/reportMarkdown': [{ root: string; id?: string }, string];
  'probative/marks': [{ uri: string }, FileMarks];
  'probative/fileAt': [CheckId & { file: string; side: 'base' | 'candidate' }, string];
  'probative/commits': [{ root: string }, CommitChoice[]];
  /** The last check, else the project's test command. The project in the folder `near` comes before the root's. */
  'probative/usualTarget': [{ root: string; near?: string }, ReplayTarget | undefined];
  'probative/replay': [{ root: string; target: ReplayTarget } & ReplayOptions, CheckId];
  'probative/cancel': [{ root: string }, void];
  'probative/setAutomatic': [{ root: string; automatic: boolean }, void];
  'probative/setWithoutBarrier': [{ root: string; isAllowed: boolean }, void];
  'probative/grants': [{ root: string }, string[]];
  'probative/grantAccess': [{ root: string; addresses: string[] }, void];
  'probative/removeAccess': [{ root: string; addresses: string[] }, void];
  'probative/clearSandboxes': [object, { cleared: number; bytes: number; inUse: number }];
  'probative/planConnection': [
    { root: string; agent: string; action: 'connect' | 'disconnect' },
    { edits: SettingsEdit[]; notes: string[] },
  ];
  /** Makes the change that was last planned for this agent. */
  'probative/applyConnection': [{ root: string; agent: string }, void];
  /** Returns null if the user cancels it. */
  'probative/checkWorkspace': [object, { errors: number; warnings: number; unverified: number } | null];
}

export interface ClientNotifications {
  'probative/commandStarted': CommandStart;
  'probative/commandEnded': CommandEnd;
  /** Files that the editor does not watch may have changed. */
  'probative/refresh': object;
  'probative/replayOnSave': { isOn: boolean };
}

/** An install that has just started names a package that is missing, suspect or could not be verified. */
export type InstallWarning = { run: number; message: string; unverified?: boolean };

export interface ServerNotifications {
  'probative/projectsChanged': { projects: ProjectState[] };
  'probative/installWarning': InstallWarning;
}
