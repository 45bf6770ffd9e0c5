// A terminal's environment is not ours: nvm, direnv and virtual environments change it from prompt to prompt.
// The one sure source is the command's own process, while it runs.
import { setTimeout as sleep } from 'node:timers/promises';
import { PROCESS_TABLE, type ProcessTable } from '../platform/process-table';
import type { CommandStart } from '../protocol/messages';

const WAITS_MS = [0, 5, 10, 20, 40, 80, 160, 320, 640];
/** These tie a process to one editor window, or make Electron apps start as plain Node.js. */
const EDITOR_ONLY = /^(ELECTRON_RUN_AS_NODE|ELECTRON_NO_ASAR|VSCODE_.*)$/;

/** A command's own process. */
export interface SeenProcess {
  env: NodeJS.ProcessEnv;
  words: string[];
  isPiped: boolean;
}

async function sample(table: ProcessTable, isTask: boolean, owner: number): Promise<SeenProcess | undefined> {
  const pid = isTask ? owner : await table.foreground(owner);
  const line = await table.commandLine(pid);
  // Until a forked shell starts a program, it shows the environment from before its profile ran.
  if (!isTask && line === (await table.commandLine(owner))) return undefined;
  const pairs = (await table.variables(pid))
    .map((entry) => /^([^=]+)=(.*)$/s.exec(entry)?.slice(1))
    .filter((pair) => pair !== undefined);
  const env = Object.fromEntries(pairs) as NodeJS.ProcessEnv;
  if (!env.PATH) return undefined;
  const isPiped = await table.isPiped(pid).catch(() => false);
  return { env: forReplay(env), words: line.split(/[\0 ]/).filter(Boolean), isPiped };
}

/** The process that a command has just started. Returns undefined on Windows, and if it was over too soon. */
export async function readProcess(
  { source, processId }: CommandStart,
  ended: AbortSignal,
): Promise<SeenProcess | undefined> {
  const table = PROCESS_TABLE;
  if (!table || !processId) return undefined;
  for (const wait of WAITS_MS) {
    await sleep(wait, undefined, { signal: ended }).catch(() => undefined);
    if (ended.aborted) break;
    const seen = await sample(table, source === 'task', processId).catch(() => undefined);
    if (seen) return seen;
  }
  return undefined;
}

export function forReplay(env: Record<string, string | null | undefined>): NodeJS.ProcessEnv {
  const kept = Object.entries(env).filter(
    ([name, value]) => typeof value === 'string' && !EDITOR_ONLY.test(name),
  );
  return Object.fromEntries(kept) as NodeJS.ProcessEnv;
}
