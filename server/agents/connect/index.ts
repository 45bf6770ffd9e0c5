import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  rmdirSync,
  rmSync,
  statSync,
} from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, UserError } from '../../platform/errors';
import { decodeText, writeAtomically } from '../../platform/files';
import { AGENT_IDS, isAgentId } from '../formats';
import type { AgentId } from '../formats/format';
import { AGENT_SETUPS } from './agents';
import {
  hookCommand,
  isHookCommand,
  launcherPath,
  launcherScript,
  thisHost,
  type Host,
} from './launcher-script';
import { SettingsText } from './settings';

export interface FileEdit {
  /** Absolute. */
  file: string;
  /** Absent for a file that is created. */
  before?: string;
  /** Absent for a file that is deleted. */
  after?: string;
}

export interface ConnectionPlan {
  /** None when all is as it should be. */
  edits: FileEdit[];
  /** To be shown before the edits are made. */
  notes: string[];
}

type ConnectionAction = 'connect' | 'disconnect';

const SANDBOX_NOTE =
  "Replays run outside the agent's own sandbox and permission prompts: the tests that the agent runs are run again, on a copy of the project, with your user's rights.";
const SCRIPT_NOTE = '# Written by "probative init cline", and removed by its --undo.';

/** A file that is there and can't be read must not be taken for an absent one. */
function contentOf(file: string): string | undefined {
  try {
    const bytes = readFileSync(file);
    if (bytes[0] === 0xff || bytes[0] === 0xfe) return decodeText(bytes);
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return undefined;
    const cause = codeOf(error) === 'ENOTDIR' ? 'a file stands where its folder should be' : messageOf(error);
    throw new UserError(`${file} can't be read (${cause}). Nothing was changed.`);
  }
}

/** Cline has one script an event, so a script of the user's own is never replaced. */
function scriptEdit(file: string, command: string, action: ConnectionAction, host: Host): FileEdit {
  const before = contentOf(file);
  const isTheirs = before !== undefined && !before.includes(SCRIPT_NOTE);
  if (action === 'disconnect') return { file, before, after: isTheirs ? before : undefined };
  if (isTheirs && isHookCommand('cline', before)) return { file, before, after: before };
  if (isTheirs) {
    throw new UserError(
      `${file} is a hook of your own, and Cline runs one for each event. Nothing was changed. Move it to Cline's global hooks folder, or have it pass its input to: ${command}`,
    );
  }
  const lines =
    host.platform === 'win32'
      ? [SCRIPT_NOTE, `$input | ${command}`]
      : ['#!/bin/sh', SCRIPT_NOTE, `exec ${command}`];
  return { file, before, after: `${lines.join('\n')}\n` };
}

function projectEdits(agent: AgentId, root: string, action: ConnectionAction, host: Host): FileEdit[] {
  const setup = AGENT_SETUPS[agent];
  const command = hookCommand(agent, host);
  if ('folder' in setup) {
    const ending = host.platform === 'win32' ? '.ps1' : '';
    return setup.scripts.map((name) =>
      scriptEdit(path.join(root, setup.folder, name + ending), command, action, host),
    );
  }
  const file = path.join(root, setup.file);
  const before = contentOf(file);
  const text = new SettingsText(setup.file, before, (line) => isHookCommand(agent, line));
  const settings = setup.settings(command);
  return [
    { file, before, after: action === 'connect' ? text.connected(settings) : text.disconnected(settings) },
  ];
}

function launcherEdit(host: Host): FileEdit {
  const file = launcherPath(host);
  return { file, before: contentOf(file), after: launcherScript(host) };
}

const isChange = ({ before, after }: FileEdit): boolean => before !== after;

/** Reads, and writes nothing. The launcher stays on a disconnect, since other projects may use it. */
export function planConnection(
  { agent, root, action }: { agent: string; root: string; action: ConnectionAction },
  host = thisHost(),
): ConnectionPlan {
  if (!isAgentId(agent))
    throw new UserError(`There is no agent "${agent}". Name one of: ${AGENT_IDS.join(', ')}.`);
  const edits = projectEdits(agent, root, action, host);
  if (action === 'disconnect') return { edits: edits.filter(isChange), notes: [] };
  return {
    edits: [...edits, launcherEdit(host)].filter(isChange),
    notes: [SANDBOX_NOTE, ...AGENT_SETUPS[agent].notes],
  };
}

export function listAgents(root: string): { id: AgentId; label: string; connected: boolean }[] {
  const isConnected = (agent: AgentId): boolean => {
    try {
      return planConnection({ agent, root, action: 'disconnect' }).edits.length > 0;
    } catch (error) {
      if (error instanceof UserError) return false;
      throw error;
    }
  };
  return AGENT_IDS.map((id) => ({ id, label: AGENT_SETUPS[id].label, connected: isConnected(id) }));
}

function deleteWithEmptyFolders(file: string): void {
  rmSync(file);
  try {
    const folder = path.dirname(file);
    rmdirSync(folder);
    if (path.basename(folder) === 'hooks') rmdirSync(path.dirname(folder));
  } catch {
    // The folder holds other files.
  }
}

/** A link stays a link, and a file keeps its permissions. */
function write(file: string, text: string): void {
  const isNew = !existsSync(file);
  const mode = isNew ? (text.startsWith('#!') ? 0o755 : 0o644) : statSync(file).mode & 0o777;
  mkdirSync(path.dirname(file), { recursive: true });
  writeAtomically(isNew ? file : realpathSync.native(file), text, mode);
  if (!isNew) chmodSync(file, mode);
}

export function applyConnection({ edits }: Pick<ConnectionPlan, 'edits'>): void {
  const moved = edits.find(({ file, before }) => contentOf(file) !== before);
  if (moved)
    throw new UserError(`${moved.file} has changed since the preview. Nothing was changed; try again.`);
  // The launcher is planned last and written first, so that no hook ever names a missing one.
  for (const { file, after } of edits.toReversed()) {
    try {
      if (after === undefined) deleteWithEmptyFolders(file);
      else write(file, after);
    } catch (error) {
      throw new UserError(`${file} can't be written (${messageOf(error)}).`);
    }
  }
}

/** Points an installed launcher at this copy of Probative, as after an update. */
export function refreshLauncher(host = thisHost()): void {
  try {
    const edit = launcherEdit(host);
    if (edit.before !== undefined && isChange(edit)) applyConnection({ edits: [edit] });
  } catch {
    // The launcher looks for a newer version by itself.
  }
}
