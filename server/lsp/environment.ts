// A terminal's environment is not ours: nvm, direnv and virtual environments change it from prompt to prompt.
// The one sure source is the command's own process, while it runs.
import { setTimeout as sleep } from 'node:timers/promises';
import { PROCESS_TABLES, type ProcessTable } from '../platform/process-table';
import type { CommandStart } from '../protocol/messages';

const WAITS_MS = [0, 5, 10, 20, 40, 80, 160, 320, 640];
/** These tie a process to one editor window, or make Electron apps start as plain Node.js. */
const EDITOR_ONLY = /^(ELECTRON_RUN_AS_NODE|ELECTRON_NO_ASAR|VSCODE_.*)$/;

async function sample(
  table: ProcessTable,
  source: CommandStart['source'],
  owner: number,
): Promise<NodeJS.ProcessEnv | undefined> {
  const pid = source === 'task' ? owner : await table.foreground(owner);
  // Until a forked shell starts a program, it shows the environment from before its profile ran.
  if (source !== 'task' && (await table.commandLine(pid)) === (await table.commandLine(owner)))
    return undefined;
  const pairs = (await table.variables(pid))
    .map((entry) => /^([^=]+)=(.*)$/s.exec(entry)?.slice(1))
    .filter((pair) => pair !== undefined);
  const env = Object.fromEntries(pairs) as NodeJS.ProcessEnv;
  return env.PATH ? env : undefined;
}

/** The environment that a command has just started in. Nothing on Windows, or when it was over too soon. */
export async function readEnvironment(
  { source, processId }: CommandStart,
  ended: AbortSignal,
  platform: NodeJS.Platform = process.platform,
): Promise<NodeJS.ProcessEnv | undefined> {
  const table = PROCESS_TABLES[platform];
  for (const wait of table && processId ? WAITS_MS : []) {
    await sleep(wait, undefined, { signal: ended }).catch(() => undefined);
    if (ended.aborted || !table || !processId) break;
    const env = await sample(table, source, processId).catch(() => undefined);
    if (env) return forReplay(env);
  }
  return undefined;
}

export function forReplay(env: Record<string, string | null | undefined>): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(
    ([name, value]) => typeof value === 'string' && !EDITOR_ONLY.test(name),
  );
  return Object.fromEntries(kept) as NodeJS.ProcessEnv;
}
