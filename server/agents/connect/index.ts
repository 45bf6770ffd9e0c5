import path from 'node:path';
import { visit } from 'jsonc-parser';
import { traitsOf } from '../../platform/system';
import { UserError } from '../../platform/errors';
import { readText } from '../../platform/files';
import { AGENT_IDS, isAgentId } from '../formats';
import type { AgentId, HookOrigin } from '../formats/format';
import { AGENT_SETUPS, scriptNote } from './agents';
import { applyEdits, contentOf, isChange, type FileEdit } from './file-edits';
import {
  launcherPath,
  launcherScript,
  thisHost,
  type HookCommand,
  type Host,
} from '../../platform/launcher-script';
import { hookCommand, isHookCommand } from './hook-command';
import { connectedFiles, forgetting, recordOf, remembering } from './records';
import { SettingsText, type Skeleton } from './settings';

export interface ConnectionPlan {
  /** None when all is as it should be. */
  edits: FileEdit[];
  /** Our own records, which are not worth showing. */
  records: FileEdit[];
  /** To be shown before the edits are made. */
  notes: string[];
}

interface Connection {
  agent: string;
  root: string;
  action: 'connect' | 'disconnect';
  /** A project with its subfolders, by default; every project of the user; or a project when started at its root. */
  scope?: 'project' | 'user' | 'root';
}

/** One file, and the hook command that it is to hold, if any. */
interface HookFile {
  file: string;
  command?: HookCommand;
  /** No folder at or above this is ever removed. */
  top: string;
}

const SANDBOX_NOTE =
  "Replays run outside the agent's own sandbox and permission prompts: the tests that the agent runs are run again, on a copy of the project, with your user's rights.";
const SUBFOLDER_NOTE =
  "Started in a subfolder, it reads only your user's settings, so those get a hook too. That one does nothing outside the projects that you connect.";

export function hookFiles(agent: AgentId, root: string, host: Host): Record<'project' | 'user', string[]> {
  const setup = AGENT_SETUPS[agent];
  const ending = ('script' in setup && traitsOf(host.platform).isWindows && setup.windowsEnding) || '';
  return {
    project: setup.files.map((file) => path.join(root, file + ending)),
    user: setup.userFiles.map((file) => path.join(setup.userFolder(host), file + ending)),
  };
}

/** A hook that serves every project. That for subfolders does not. */
export function holdsHook(agent: AgentId, file: string): boolean {
  const text = readText(file)?.replaceAll('\\"', '"') ?? '';
  return isHookCommand(agent, text) && !text.includes('--via subfolders');
}

/** The first of our hook's lines that stands in this file of settings. Returns undefined for a script. */
export function commandIn(agent: AgentId, file: string, key: 'command' | 'powershell'): string | undefined {
  const lines: string[] = [];
  visit(readText(file) ?? '', {
    onLiteralValue(value: unknown, _offset, _length, _line, _column, pathOf) {
      if (pathOf().at(-1) === key && typeof value === 'string') lines.push(value);
    },
  });
  return 'settings' in AGENT_SETUPS[agent] ? lines.find((line) => isHookCommand(agent, line)) : undefined;
}

/** An agent runs one script of a name, so one of the user's own is never replaced. */
function scriptAfter(
  agent: AgentId,
  { file, command }: HookFile,
  before: string | undefined,
  ours?: string,
): string | undefined {
  if (before === undefined || before.includes(scriptNote(agent))) return ours;
  if (!command || isHookCommand(agent, before)) return before;
  throw new UserError(
    `${file} is a hook of your own, and ${AGENT_SETUPS[agent].label} runs one of that name. Nothing was changed. Move it, or have it pass its input to: ${command.own}`,
  );
}

function planFile(agent: AgentId, wanted: HookFile, host: Host): { edit: FileEdit; record: FileEdit[] } {
  const { file, command, top } = wanted;
  const setup = AGENT_SETUPS[agent];
  const [before, known] = [contentOf(file), recordOf(file, host)];
  const planned = (
    after: string | undefined,
    isNew: boolean,
    skeleton?: Skeleton,
  ): ReturnType<typeof planFile> => ({
    edit: { file, before, after, within: known?.within ?? top },
    record: !command ? [forgetting(file, host)] : isNew ? [remembering(file, skeleton, host)] : [],
  });
  if ('script' in setup)
    return planned(
      scriptAfter(agent, wanted, before, command && setup.script(command.own, host)),
      before === undefined,
    );

  const text = new SettingsText(file, before, (line) => isHookCommand(agent, line), known?.skeleton);
  const settings = setup.settings(command ?? hookCommand(agent, host));
  const [isNew, skeleton] = [!text.isConnected, text.skeletonFor(settings)];
  return planned(command ? text.connected(settings) : text.disconnected(settings), isNew, skeleton);
}

function wantedFiles(
  agent: AgentId,
  { root, action, scope = 'project' }: Connection,
  host: Host,
): HookFile[] {
  const { files, sharedFile, missesSubfolders } = AGENT_SETUPS[agent];
  const { project, user } = hookFiles(agent, root, host);
  const isConnecting = action === 'connect';
  const ofUser = (origin: HookOrigin | undefined): HookFile[] =>
    user.map((file) => ({ file, command: origin && hookCommand(agent, host, origin), top: host.home }));
  const subfolderHook = (without: string[]): HookOrigin | undefined => {
    const projects = connectedFiles(host).filter((file) =>
      files.some((name) => file.endsWith(path.normalize(name))),
    );
    const isNeeded = projects.some((file) => ![...user, ...without].includes(file) && holdsHook(agent, file));
    return missesSubfolders && isNeeded ? 'subfolders' : undefined;
  };
  if (scope === 'user') return ofUser(isConnecting ? 'user' : subfolderHook([]));

  const avoided = traitsOf(host.platform).isWindows && sharedFile && path.join(root, sharedFile);
  const own = project.map((file) => ({
    file,
    command: isConnecting && file !== avoided ? hookCommand(agent, host) : undefined,
    top: root,
  }));
  const isServed = user.some((file) => project.includes(file) || holdsHook(agent, file));
  if (!missesSubfolders || scope === 'root' || isServed) return own;
  return [...own, ...ofUser(isConnecting ? 'subfolders' : subfolderHook(project))];
}

function launcherEdit(host: Host): FileEdit {
  const file = launcherPath(host);
  return { file, before: contentOf(file), after: launcherScript(host) };
}

/** Reads, and writes nothing. The launcher stays on a disconnect, since other projects may use it. */
export function planConnection(connection: Connection, host = thisHost()): ConnectionPlan {
  const { agent, action } = connection;
  if (!isAgentId(agent))
    throw new UserError(`There is no agent "${agent}". Name one of: ${AGENT_IDS.join(', ')}.`);
  const wanted = wantedFiles(agent, connection, host);
  const planned = wanted.map((each) => planFile(agent, each, host));
  const edits = planned.map(({ edit }) => edit);
  const records = planned.flatMap(({ record }) => record).filter(isChange);
  if (action === 'disconnect') return { edits: edits.filter(isChange), records, notes: [] };
  const hasSubfolderHook = wanted.some(({ command }) => command?.own.includes('--via subfolders'));
  return {
    edits: [...edits, launcherEdit(host)].filter(isChange),
    records,
    notes: [SANDBOX_NOTE, ...AGENT_SETUPS[agent].notes, ...(hasSubfolderHook ? [SUBFOLDER_NOTE] : [])],
  };
}

export function applyConnection({ edits, records }: Omit<ConnectionPlan, 'notes'>): void {
  const kept = records.filter(({ after }) => after !== undefined);
  // The launcher is planned last and written first, so that no hook ever names a missing one.
  applyEdits([...kept, ...edits.toReversed(), ...records.filter((each) => !kept.includes(each))]);
}

/** Points an installed launcher at this copy of Probative, as after an update. */
export function refreshLauncher(host = thisHost()): void {
  try {
    const edit = launcherEdit(host);
    if (edit.before !== undefined && isChange(edit)) applyEdits([edit]);
  } catch {
    // The launcher looks for a newer version by itself.
  }
}
